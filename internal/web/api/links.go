package api

import (
	"context"
	"net/http"

	"github.com/pglatch/pglatch/db"
	"github.com/pglatch/pglatch/internal/auth"
	"github.com/pglatch/pglatch/internal/web"
)

func mailsLink(flow func(ctx context.Context, visit *auth.Visit, email string) (string, error)) web.Route {
	return func(r *web.Request) (http.Handler, error) {
		in := fieldsOf(r)
		email := in.text("email")
		if in.err != nil {
			return nil, in.err
		}
		detail, err := flow(r.Context(), r.Visit, email)
		return reply(http.StatusAccepted, object{"detail": detail}), err
	}
}

func (a *API) setPassword(r *web.Request) (http.Handler, error) {
	in := fieldsOf(r)
	token, password := in.text("token"), in.text("password")
	if in.err != nil {
		return nil, in.err
	}
	return noContent(a.Auth.SetPassword(r.Context(), r.Visit, token, password))
}

func (a *API) changePassword(r *web.Request, session db.Session) (http.Handler, error) {
	in := fieldsOf(r)
	current, chosen := in.text("currentPassword"), in.text("newPassword")
	if in.err != nil {
		return nil, in.err
	}
	return noContent(a.Auth.ChangePassword(r.Context(), r.Visit, session, current, chosen))
}

func (a *API) unlock(r *web.Request) (http.Handler, error) {
	in := fieldsOf(r)
	token := in.text("token")
	if in.err != nil {
		return nil, in.err
	}
	return noContent(a.Auth.Unlock(r.Context(), r.Visit, token))
}
