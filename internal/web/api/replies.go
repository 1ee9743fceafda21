package api

import (
	"encoding/json"
	"net/http"
	"time"

	"github.com/pglatch/pglatch/internal/auth"
	"github.com/pglatch/pglatch/internal/keyring/token"
	"github.com/pglatch/pglatch/internal/web"
)

type object = map[string]any

func reply(status int, body any) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { writeJSON(w, status, "application/json", body) })
}

func writeJSON(w http.ResponseWriter, status int, contentType string, body any) {
	w.Header().Set("Content-Type", contentType)
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // Only a client that has gone makes this fail.
}

func noContent(err error) (http.Handler, error) {
	return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusNoContent) }), err
}

func tokenReply(access token.Access, err error) (http.Handler, error) {
	return reply(http.StatusOK, object{
		"accessToken": access.Token,
		"tokenType":   "Bearer",
		"expiresIn":   int(time.Until(access.ExpiresAt) / time.Second),
		"expiresAt":   access.ExpiresAt.UTC().Format(time.RFC3339),
	}), err
}

// document serves something public that changes only with a restart.
func document(contentType string, content []byte) web.Route {
	return func(*web.Request) (http.Handler, error) {
		return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", contentType)
			w.Header().Set("Cache-Control", "public, max-age=300")
			_, _ = w.Write(content)
		}), nil
	}
}

// problem renders a refusal as RFC 9457 JSON. Nothing in it varies by request, so a client cannot tell two failures
// with the same code apart.
func problem(_ *web.Request, refusal *auth.Refusal, status int) http.Handler {
	body := object{
		"type": "about:blank", "title": http.StatusText(status), "status": status,
		"code": refusal.Code, "detail": refusal.Detail,
	}
	if !refusal.LockedUntil.IsZero() {
		body["retryAfterSeconds"] = refusal.RetryAfter
		body["lockedUntil"] = refusal.LockedUntil.UTC().Format(time.RFC3339Nano)
	}
	if refusal.PendingToken != "" {
		body["pendingToken"], body["methods"] = refusal.PendingToken, refusal.Methods
	}
	return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if status == http.StatusUnauthorized {
			w.Header().Set("WWW-Authenticate", "Bearer")
		}
		writeJSON(w, status, "application/problem+json", body)
	})
}
