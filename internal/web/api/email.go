package api

import (
	"net/http"

	"github.com/pglatch/pglatch/db"
	"github.com/pglatch/pglatch/internal/web"
)

func (a *API) changeEmail(r *web.Request, session db.Session) (http.Handler, error) {
	in := fieldsOf(r)
	password, email := in.text("password"), in.text("email")
	if in.err != nil {
		return nil, in.err
	}
	detail, err := a.Auth.RequestEmailChange(r.Context(), r.Visit, session, password, email)
	return reply(http.StatusAccepted, object{"detail": detail}), err
}
