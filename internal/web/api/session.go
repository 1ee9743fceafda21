package api

import (
	"net/http"

	"github.com/pglatch/pglatch/db"
	"github.com/pglatch/pglatch/internal/web"
)

func (a *API) login(r *web.Request) (http.Handler, error) {
	in := fieldsOf(r)
	email, password := in.text("email"), in.text("password")
	if in.err != nil {
		return nil, in.err
	}
	return tokenReply(a.Auth.SignIn(r.Context(), r.Visit, email, password))
}

func (a *API) resendCode(r *web.Request) (http.Handler, error) {
	in := fieldsOf(r)
	pendingToken := in.text("pendingToken")
	if in.err != nil {
		return nil, in.err
	}
	sent, err := a.Auth.ResendSignInCode(r.Context(), r.Visit, pendingToken)
	detail := "We have emailed you another code."
	if !sent {
		detail = "We have already emailed you several codes. Any of them will work."
	}
	return reply(http.StatusAccepted, object{"sent": sent, "detail": detail}), err
}

func (a *API) token(r *web.Request) (http.Handler, error) {
	return tokenReply(a.Auth.Refresh(r.Context(), r.Visit))
}

func (a *API) logout(r *web.Request) (http.Handler, error) {
	return noContent(a.Auth.SignOut(r.Context(), r.Visit))
}

func (a *API) me(_ *web.Request, session db.Session) (http.Handler, error) {
	return reply(http.StatusOK, object{"id": session.AccountID, "email": session.Email}), nil
}
