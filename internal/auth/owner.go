package auth

import (
	"context"
	"errors"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/pglatch/pglatch/db"
)

// Security is what protects an account.
type Security struct {
	db.Factors
	Passkeys []db.Passkey
}

// Security lists an account's factors.
func (s *Service) Security(ctx context.Context, visit *Visit, session db.Session) (security Security, err error) {
	if security.Factors, err = s.queries(visit).ListFactors(ctx, session.AccountID); err != nil {
		return security, err
	}
	security.Passkeys, err = s.queries(visit).ListPasskeys(ctx, session.AccountID)
	return security, err
}

// Sessions lists an account's live sessions, newest first.
func (s *Service) Sessions(ctx context.Context, visit *Visit, session db.Session) ([]db.ListedSession, error) {
	return s.queries(visit).ListSessions(ctx, session.AccountID)
}

// RemoveSessions ends the session with this id or, given nil, every session but the caller's.
func (s *Service) RemoveSessions(ctx context.Context, visit *Visit, session db.Session, password string, only *uuid.UUID) error {
	return s.asOwner(ctx, visit, session, password, revokingChange, func(ctx context.Context) error {
		ended, err := s.queries(visit).RemoveSessions(ctx, db.RemoveSessionsParams{SessionID: session.SessionID, OnlySession: only})
		return unless(ended > 0 || only == nil, err, NotFound, "This account has no such session.")
	})
}

func (s *Service) removeFactor(ctx context.Context, visit *Visit, session db.Session, password, factor, ifNone string) error {
	return s.asOwner(ctx, visit, session, password, ordinaryChange, func(ctx context.Context) error {
		done, err := s.queries(visit).RemoveFactor(ctx, db.RemoveFactorParams{SessionID: session.SessionID, Factor: factor})
		return unless(done, err, NotFound, ifNone)
	})
}

// A changeKind says whether an owner's change goes on while the breach source is down.
type changeKind int

const (
	ordinaryChange changeKind = iota
	// A revokingChange only takes a way in away. It goes on, so that an outage cannot stop an owner from removing an intruder.
	revokingChange
)

// asOwner makes one change of factors or sessions, given the password and a recent second step. Without that
// step the refusal has a pending token: the client signs in with it, and asks again.
func (s *Service) asOwner(ctx context.Context, visit *Visit, session db.Session, password string, kind changeKind, change func(context.Context) error) (err error) {
	a := s.newAttempt(visit, ownerPassword, session.Email)
	a.breachCheck = neededBreachCheck
	if kind == revokingChange {
		a.breachCheck = optionalBreachCheck
	}
	defer a.finish(ctx, &err)
	if err := a.checkOwnerPassword(ctx, session, password); err != nil {
		return err
	}
	ctx = a.beginClear(ctx)
	if err := a.proveOwner(ctx, session); err != nil {
		return err
	}
	return orSignedOut(change(ctx))
}

// proveOwner clears the attempt of a right password, which gives the session the right to make one change.
func (a *attempt) proveOwner(ctx context.Context, session db.Session) error {
	checked, err := a.checkBreaches(ctx)
	if err != nil {
		return err
	}
	proof, err := a.queries(a.visit).ProveOwner(ctx, db.ProveOwnerParams{
		SessionID: session.SessionID, Attempt: *a.claim.Attempt, BreachChecked: checked || a.breachCheck == optionalBreachCheck,
	})
	if err != nil {
		return err
	}
	return unfinished(proof)
}

// unless returns a refusal with this code and text if SQL reported that the change was not made.
func unless(done bool, err error, code Code, detail string) error {
	if err == nil && !done {
		return &Refusal{Code: code, Detail: detail}
	}
	return err
}

func orNotFound(err error, detail string) error {
	if errors.Is(err, pgx.ErrNoRows) {
		return &Refusal{Code: NotFound, Detail: detail}
	}
	return err
}
