package servertest

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"
)

// described is the OpenAPI document, which every server of one build shares.
var described struct {
	mutex    sync.Mutex
	document *openapi3.T
}

func (s *Server) openAPI() (*openapi3.T, error) {
	described.mutex.Lock()
	defer described.mutex.Unlock()
	if described.document != nil {
		return described.document, nil
	}
	response, err := s.client().Get(s.URL + "/openapi.yaml")
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	content, err := io.ReadAll(response.Body)
	if err == nil {
		described.document, err = openapi3.NewLoader().LoadFromData(content)
	}
	return described.document, err
}

func (s *Server) checkAgainstOpenAPI(request *http.Request, reply Reply) error {
	if !strings.Contains(reply.Header.Get("Content-Type"), "json") && reply.Status != http.StatusNoContent {
		return nil
	}
	document, err := s.openAPI()
	if err != nil {
		return err
	}
	problem := document.Components.Responses["Problem"]
	operation := &openapi3.Operation{Responses: openapi3.NewResponses(
		openapi3.WithStatus(http.StatusNotFound, problem), openapi3.WithStatus(http.StatusMethodNotAllowed, problem))}
	if item := document.Paths.Value(request.URL.Path); item != nil && item.Operations()[request.Method] != nil {
		operation = item.Operations()[request.Method]
	}
	input := &openapi3filter.ResponseValidationInput{
		RequestValidationInput: &openapi3filter.RequestValidationInput{
			Request: request, Route: &routers.Route{Spec: document, Operation: operation},
		},
		Status: reply.Status, Header: reply.Header,
		Options: &openapi3filter.Options{IncludeResponseStatus: true},
	}
	if err := openapi3filter.ValidateResponse(request.Context(), input.SetBodyBytes(reply.Body)); err != nil {
		return fmt.Errorf("openapi.yaml does not allow %d %s: %w", reply.Status, reply.Body, err)
	}
	return nil
}
