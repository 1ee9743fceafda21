package api

import (
	"context"
	"net/http"

	"github.com/pglatch/pglatch/db"
	"github.com/pglatch/pglatch/internal/auth"
	"github.com/pglatch/pglatch/internal/web"
)

func (a *API) mailsLink(flow auth.LinkRequest) web.Route {
	return func(r *web.Request) (http.Handler, error) {
		in := fieldsOf(r)
		email, asked := in.text("email"), in.optionalText("return")
		if in.err != nil {
			return nil, in.err
		}
		returnTo := a.edge.LinkReturnAddress(asked)
		if asked != "" && returnTo == "" {
			return nil, &auth.Refusal{
				Code: auth.InvalidRequest, Field: "return",
				Detail: "The field return must be a URL of at most 2,048 bytes, on this origin or an allowed one.",
			}
		}
		detail, err := flow(r.Context(), r.Visit, email, returnTo)
		return reply(http.StatusAccepted, object{"detail": detail}), err
	}
}

// setsPassword is the route of a flow that takes a link's token and a new password.
func setsPassword(flow func(ctx context.Context, visit *auth.Visit, token, password string) error) web.Route {
	return func(r *web.Request) (http.Handler, error) {
		in := fieldsOf(r)
		token, password := in.text("token"), in.text("password")
		if in.err != nil {
			return nil, in.err
		}
		return noContent(flow(r.Context(), r.Visit, token, password))
	}
}

func (a *API) changePassword(r *web.Request, session db.Session) (http.Handler, error) {
	in := fieldsOf(r)
	current, chosen := in.text("currentPassword"), in.text("newPassword")
	if in.err != nil {
		return nil, in.err
	}
	return noContent(a.Auth.ChangePassword(r.Context(), r.Visit, session, current, chosen))
}

// unlock takes a link's token, or else an email and a code.
func (a *API) unlock(r *web.Request) (http.Handler, error) {
	in := fieldsOf(r)
	if in.has("token") || !in.has("email") && !in.has("code") {
		return spendsLink(a.Auth.Unlock)(r)
	}
	email, code := in.text("email"), in.text("code")
	if in.err != nil {
		return nil, in.err
	}
	return noContent(a.Auth.UnlockWithCode(r.Context(), r.Visit, email, code))
}

// spendsLink is the route of a flow that takes nothing but a link's token.
func spendsLink(flow func(context.Context, *auth.Visit, string) error) web.Route {
	return func(r *web.Request) (http.Handler, error) {
		in := fieldsOf(r)
		token := in.text("token")
		if in.err != nil {
			return nil, in.err
		}
		return noContent(flow(r.Context(), r.Visit, token))
	}
}
