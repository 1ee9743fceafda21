package api

import (
	"context"
	"encoding/base64"
	"net/http"

	"github.com/google/uuid"

	"github.com/pglatch/pglatch/db"
	"github.com/pglatch/pglatch/internal/auth"
	"github.com/pglatch/pglatch/internal/keyring/token"
	"github.com/pglatch/pglatch/internal/web"
)

func secondStep(flow func(ctx context.Context, visit *auth.Visit, pendingToken, code string) (token.Access, error)) web.Route {
	return func(r *web.Request) (http.Handler, error) {
		in := fieldsOf(r)
		pendingToken, code := in.text("pendingToken"), in.text("code")
		if in.err != nil {
			return nil, in.err
		}
		return tokenReply(flow(r.Context(), r.Visit, pendingToken, code))
	}
}

func removal(flow func(ctx context.Context, visit *auth.Visit, session db.Session, password string) error) sessionRoute {
	return func(r *web.Request, session db.Session) (http.Handler, error) {
		in := fieldsOf(r)
		password := in.text("password")
		if in.err != nil {
			return nil, in.err
		}
		return noContent(flow(r.Context(), r.Visit, session, password))
	}
}

func givesRecoveryCodes(field string, flow func(context.Context, *auth.Visit, db.Session, string) ([]string, error)) sessionRoute {
	return func(r *web.Request, session db.Session) (http.Handler, error) {
		in := fieldsOf(r)
		proof := in.text(field)
		if in.err != nil {
			return nil, in.err
		}
		codes, err := flow(r.Context(), r.Visit, session, proof)
		return reply(http.StatusOK, object{"recoveryCodes": codes}), err
	}
}

func (a *API) enrolTOTP(r *web.Request, session db.Session) (http.Handler, error) {
	in := fieldsOf(r)
	password := in.text("password")
	if in.err != nil {
		return nil, in.err
	}
	enrolment, err := a.Auth.EnrolTOTP(r.Context(), r.Visit, session, password)
	return reply(http.StatusOK, object{
		"secret": enrolment.Secret, "uri": enrolment.URI,
		"qrCode": "data:image/png;base64," + base64.StdEncoding.EncodeToString(enrolment.QR),
	}), err
}

func (a *API) setPIN(r *web.Request, session db.Session) (http.Handler, error) {
	in := fieldsOf(r)
	flow, proofField := a.Auth.SetFirstPIN, "password"
	if in.has("currentPin") {
		flow, proofField = a.Auth.ChangePIN, "currentPin"
	}
	pin, proof := in.text("pin"), in.text(proofField)
	if in.err != nil {
		return nil, in.err
	}
	return noContent(flow(r.Context(), r.Visit, session, proof, pin))
}

func (a *API) verifyPIN(r *web.Request, session db.Session) (http.Handler, error) {
	in := fieldsOf(r)
	pin := in.text("pin")
	if in.err != nil {
		return nil, in.err
	}
	return tokenReply(a.Auth.VerifyPIN(r.Context(), r.Visit, session, pin))
}

func (a *API) factors(r *web.Request, session db.Session) (http.Handler, error) {
	security, err := a.Auth.Security(r.Context(), r.Visit, session)
	passkeys := []object{}
	for _, passkey := range security.Passkeys {
		passkeys = append(passkeys, passkeyObject(passkey))
	}
	return reply(http.StatusOK, object{
		"totp": security.TOTP, "pin": security.PIN, "recoveryCodesLeft": security.RecoveryCodesLeft,
		"passkeyRequired": security.PasskeyRequired, "passkeys": passkeys,
	}), err
}

func (a *API) sessions(r *web.Request, session db.Session) (http.Handler, error) {
	listed, err := a.Auth.Sessions(r.Context(), r.Visit, session)
	sessions := []object{}
	for _, s := range listed {
		if s.LastUsedAt != nil {
			s.LastUsedAt = new(s.LastUsedAt.UTC())
		}
		sessions = append(sessions, object{
			"id": s.ID, "current": s.ID == session.SessionID, "createdAt": s.CreatedAt.UTC(),
			"methods": s.Methods, "address": s.ClientIP, "userAgent": s.UserAgent, "lastUsedAt": s.LastUsedAt,
		})
	}
	return reply(http.StatusOK, object{"sessions": sessions}), err
}

func (a *API) removeSessions(r *web.Request, session db.Session) (http.Handler, error) {
	in := fieldsOf(r)
	password := in.text("password")
	var only *uuid.UUID
	if in.has("id") || in.values["allOthers"] != true {
		id, err := uuid.Parse(in.text("id"))
		in.require(err == nil, "id", "a session's id")
		only = &id
	}
	if in.err != nil {
		return nil, in.err
	}
	return noContent(a.Auth.RemoveSessions(r.Context(), r.Visit, session, password, only))
}
