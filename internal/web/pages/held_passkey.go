package pages

import (
	"encoding/json"
	"net/http"

	"github.com/pglatch/pglatch/internal/auth"
	"github.com/pglatch/pglatch/internal/web"
)

const heldPasskeyPath = addPasskeyPath + "/options"

// heldPasskeyOptions is /webauthn/register/options for a held change, whose password the script cannot read.
func (s *site) heldPasskeyOptions(r *web.Request) (_ http.Handler, err error) {
	c := &call{Request: r}
	if c.session, err = s.auth.Session(c.Context(), c.Visit); err != nil {
		return nil, err
	}
	if c.input = s.heldChange(c, addPasskeyPath, c.URL.Query().Get(carryOnParameter)); c.input == nil {
		return nil, heldChangeExpired()
	}
	options, err := s.auth.BeginPasskey(c.Context(), c.Visit, c.session, c.password())
	return answerScript(http.StatusOK, options), err
}

func refuseScript(_ *web.Request, refusal *auth.Refusal, status int) http.Handler {
	return answerScript(status, map[string]any{"code": refusal.Code, "detail": refusal.Detail})
}

func answerScript(status int, body any) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(status)
		_ = json.NewEncoder(w).Encode(body) // Only a client that has gone makes this fail.
	})
}
