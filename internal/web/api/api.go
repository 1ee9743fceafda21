// Package api serves the JSON routes. Each decodes its fields, runs one flow and shapes the answer.
// openapi.yaml describes them, and a test keeps the two in step.
package api

import (
	"context"
	_ "embed"
	"net/http"
	"strings"

	"github.com/pglatch/pglatch/db"
	"github.com/pglatch/pglatch/internal/auth"
	"github.com/pglatch/pglatch/internal/web"
)

//go:embed openapi.yaml
var openAPI []byte

// API serves the JSON routes.
type API struct {
	Auth *auth.Service
	// Ready reports whether the database can be used.
	Ready func(context.Context) error

	edge *web.Edge
}

// Routes maps each ServeMux pattern to its route.
func (a *API) Routes() map[string]web.Route {
	return map[string]web.Route{
		"POST /login":  a.login,
		"POST /token":  a.token,
		"POST /logout": a.logout,
		"GET /me":      a.signedIn(a.me),

		"POST /register":        a.mailsLink(a.Auth.SignUp),
		"POST /password/reset":  a.mailsLink(a.Auth.RequestReset),
		"POST /password/set":    setsPassword(a.Auth.SetPassword),
		"POST /password/change": a.signedIn(a.changePassword),
		"POST /unlock/request":  a.mailsLink(a.Auth.RequestUnlock),
		"POST /unlock":          a.unlock,

		"POST /account/take-back": setsPassword(a.Auth.TakeBack),
		"POST /email/change":      a.signedIn(a.changeEmail),
		"POST /email/confirm":     spendsLink(a.Auth.ConfirmEmailChange),

		"POST /login/mail":        secondStep(a.Auth.SignInWithMailCode),
		"POST /login/mail/resend": a.resendCode,

		"POST /login/totp":      secondStep(a.Auth.SignInWithTOTP),
		"POST /login/recovery":  secondStep(a.Auth.SignInWithRecoveryCode),
		"POST /totp/enroll":     a.signedIn(a.enrolTOTP),
		"POST /totp/confirm":    a.signedIn(givesRecoveryCodes("code", a.Auth.ConfirmTOTP)),
		"POST /totp/remove":     a.signedIn(removal(a.Auth.RemoveTOTP)),
		"POST /recovery-codes":  a.signedIn(givesRecoveryCodes("password", a.Auth.ReplaceRecoveryCodes)),
		"POST /pin":             a.signedIn(a.setPIN),
		"POST /pin/verify":      a.signedIn(a.verifyPIN),
		"POST /pin/remove":      a.signedIn(removal(a.Auth.RemovePIN)),
		"GET /factors":          a.signedIn(a.factors),
		"GET /sessions":         a.signedIn(a.sessions),
		"POST /sessions/remove": a.signedIn(a.removeSessions),

		"GET /webauthn/login/options":     a.passkeyOptions,
		"POST /webauthn/login/options":    a.pendingPasskeyOptions,
		"POST /webauthn/login/verify":     a.loginWithPasskey,
		"POST /webauthn/register/options": a.signedIn(a.beginPasskey),
		"POST /webauthn/register/verify":  a.signedIn(a.finishPasskey),
		"POST /webauthn/remove":           a.signedIn(a.removePasskey),
		"POST /webauthn/require":          a.signedIn(a.requirePasskey),

		"GET /.well-known/jwks.json": document("application/json", a.Auth.Tokens.JWKS()),
		"GET /openapi.yaml":          document("application/yaml", openAPI),
		"GET /healthz":               a.healthz,
		"GET /readyz":                a.readyz,
	}
}

// Register adds the routes to mux, and answers every request that nothing on it matches.
func (a *API) Register(mux *http.ServeMux, e *web.Edge) {
	a.edge = e
	for pattern, route := range a.Routes() {
		mux.Handle(pattern, e.Share(e.Handle(route, problem)))
	}
	mux.Handle("/", e.Share(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		refusal := &auth.Refusal{Code: auth.NotFound, Detail: "There is no such route."}
		if allowed := allowedMethods(mux, r); allowed != "" {
			w.Header().Set("Allow", allowed)
			refusal = &auth.Refusal{Code: web.MethodNotAllowed, Detail: "This route takes " + allowed + "."}
		}
		problem(nil, refusal, web.Statuses[refusal.Code]).ServeHTTP(w, r)
	})))
}

func allowedMethods(mux *http.ServeMux, r *http.Request) string {
	var allowed []string
	probe := *r
	for _, probe.Method = range []string{http.MethodGet, http.MethodPost} {
		if _, pattern := mux.Handler(&probe); pattern != "/" {
			allowed = append(allowed, probe.Method)
		}
	}
	return strings.Join(allowed, ", ")
}

type sessionRoute func(*web.Request, db.Session) (http.Handler, error)

func (a *API) signedIn(route sessionRoute) web.Route {
	return func(r *web.Request) (http.Handler, error) {
		session, err := a.Auth.Session(r.Context(), r.Visit)
		if err != nil {
			return nil, err
		}
		return route(r, session)
	}
}

func (a *API) healthz(*web.Request) (http.Handler, error) {
	return reply(http.StatusOK, object{"status": "ok"}), nil
}

func (a *API) readyz(r *web.Request) (http.Handler, error) {
	if a.Ready(r.Context()) != nil {
		return nil, auth.NotAvailable() // The check logs its cause once, however many ask.
	}
	return reply(http.StatusOK, object{"status": "ok"}), nil
}
