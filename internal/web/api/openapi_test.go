package api

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"

	"github.com/pglatch/pglatch/internal/auth"
	"github.com/pglatch/pglatch/internal/keyring"
	"github.com/pglatch/pglatch/internal/keyring/token"
	"github.com/pglatch/pglatch/internal/web"
)

func load(t *testing.T) *openapi3.T {
	t.Helper()
	described, err := openapi3.NewLoader().LoadFromData(openAPI)
	if err != nil {
		t.Fatal(err)
	}
	return described
}

func TestOpenAPIIsValid(t *testing.T) {
	if err := load(t).Validate(t.Context()); err != nil {
		t.Fatal(err)
	}
}

func TestOpenAPIHasExactlyTheRoutes(t *testing.T) {
	keys, err := keyring.Parse(strings.Repeat("s", 32))
	if err != nil {
		t.Fatal(err)
	}
	tokens, err := token.NewIssuer(keys, "http://localhost")
	if err != nil {
		t.Fatal(err)
	}
	// Package forward serves /auth.
	served := slices.AppendSeq([]string{"GET /auth"}, maps.Keys((&API{Auth: &auth.Service{Tokens: tokens}}).Routes()))
	slices.Sort(served)

	var described []string
	for path, item := range load(t).Paths.Map() {
		for method := range item.Operations() {
			described = append(described, method+" "+path)
		}
	}
	if slices.Sort(described); !slices.Equal(described, served) {
		t.Errorf("openapi.yaml has %q\nthe server has %q", described, served)
	}
}

func TestOpenAPIHasExactlyTheCodes(t *testing.T) {
	var described []auth.Code
	for _, code := range load(t).Components.Schemas["Code"].Value.Enum {
		described = append(described, auth.Code(code.(string)))
	}
	served := slices.Sorted(maps.Keys(web.Statuses))
	if slices.Sort(described); !slices.Equal(described, served) {
		t.Errorf("openapi.yaml has %q\nthe server has %q", described, served)
	}
}

func TestOpenAPIExplainsEachCodeBesideItsStatus(t *testing.T) {
	table := load(t).Components.Schemas["Code"].Value.Description
	for code, status := range web.Statuses {
		if !regexp.MustCompile(fmt.Sprintf(`\| %d \|[^|]* %s\b`, status, code)).MatchString(table) {
			t.Errorf("the description of Code has no row for %d %s", status, code)
		}
	}
}
