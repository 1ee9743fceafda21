package api

import (
	"encoding/base64"
	"net/http"

	"github.com/pglatch/pglatch/db"
	"github.com/pglatch/pglatch/internal/web"
)

// maxPasskeyID is WebAuthn's limit, in bytes.
const maxPasskeyID = 1023

func (a *API) passkeyOptions(r *web.Request) (http.Handler, error) {
	options, err := a.Auth.PasskeyOptions(r.Context(), r.Visit, "")
	return reply(http.StatusOK, options), err
}

func (a *API) pendingPasskeyOptions(r *web.Request) (http.Handler, error) {
	in := fieldsOf(r)
	pendingToken := in.text("pendingToken")
	if in.err != nil {
		return nil, in.err
	}
	options, err := a.Auth.PasskeyOptions(r.Context(), r.Visit, pendingToken)
	return reply(http.StatusOK, options), err
}

func (a *API) loginWithPasskey(r *web.Request) (http.Handler, error) {
	in := fieldsOf(r)
	pendingToken := in.optionalText("pendingToken")
	if in.err != nil {
		return nil, in.err
	}
	return tokenReply(a.Auth.SignInWithPasskey(r.Context(), r.Visit, pendingToken, r.Content))
}

func (a *API) beginPasskey(r *web.Request, session db.Session) (http.Handler, error) {
	in := fieldsOf(r)
	password := in.text("password")
	if in.err != nil {
		return nil, in.err
	}
	options, err := a.Auth.BeginPasskey(r.Context(), r.Visit, session, password)
	return reply(http.StatusOK, options), err
}

func (a *API) finishPasskey(r *web.Request, session db.Session) (http.Handler, error) {
	in := fieldsOf(r)
	name := in.optionalText("name")
	if in.err != nil {
		return nil, in.err
	}
	passkey, err := a.Auth.FinishPasskey(r.Context(), r.Visit, session, name, r.Content)
	return reply(http.StatusCreated, passkeyObject(passkey)), err
}

func (a *API) removePasskey(r *web.Request, session db.Session) (http.Handler, error) {
	in := fieldsOf(r)
	password := in.text("password")
	// Read the id directly: the longest ids exceed the length that in.text allows.
	encoded, _ := in.values["id"].(string)
	id, err := base64.RawURLEncoding.DecodeString(encoded)
	in.require(err == nil && len(id) > 0 && len(id) <= maxPasskeyID, "id", "a passkey's id")
	if in.err != nil {
		return nil, in.err
	}
	return noContent(a.Auth.RemovePasskey(r.Context(), r.Visit, session, password, id))
}

func (a *API) requirePasskey(r *web.Request, session db.Session) (http.Handler, error) {
	in := fieldsOf(r)
	password := in.text("password")
	required, given := in.values["required"].(bool)
	in.require(given, "required", "true or false")
	if in.err != nil {
		return nil, in.err
	}
	codes, err := a.Auth.RequirePasskey(r.Context(), r.Visit, session, password, required)
	return reply(http.StatusOK, object{"recoveryCodes": codes}), err
}

func passkeyObject(passkey db.Passkey) object {
	return object{
		"id": base64.RawURLEncoding.EncodeToString(passkey.ID), "name": passkey.Name, "backedUp": passkey.BackedUp,
		"createdAt": passkey.CreatedAt, "lastUsedAt": passkey.LastUsedAt,
		"address": passkey.ClientIP, "userAgent": passkey.UserAgent,
	}
}
