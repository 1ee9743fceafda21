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
	if security.Factors, err = s.DB.ListFactors(ctx, session.AccountID); err != nil {
		return security, err
	}
	security.Passkeys, err = s.DB.ListPasskeys(ctx, session.AccountID)
	return security, err
}

// Sessions lists an account's live sessions, newest first.
func (s *Service) Sessions(ctx context.Context, visit *Visit, session db.Session) ([]db.ListedSession, error) {
	return s.DB.ListSessions(ctx, session.AccountID)
}

// RemoveSessions ends the session with this id or, given nil, every session but the caller's.
func (s *Service) RemoveSessions(ctx context.Context, visit *Visit, session db.Session, password string, only *uuid.UUID) error {
	return s.try(ctx, visit, s.revokingTrial(visit, session, password, func(ctx context.Context) error {
		ended, err := s.DB.RemoveSessions(ctx, db.RemoveSessionsParams{SessionID: session.SessionID, OnlySession: only})
		return unless(ended > 0 || only == nil, err, NotFound, "This account has no such session.")
	}))
}

func (s *Service) removeFactor(ctx context.Context, visit *Visit, session db.Session, password, factor, ifNone string) error {
	return s.try(ctx, visit, s.ownerTrial(visit, session, password, func(ctx context.Context) error {
		done, err := s.DB.RemoveFactor(ctx, db.RemoveFactorParams{SessionID: session.SessionID, Factor: factor})
		return unless(done, err, NotFound, ifNone)
	}))
}

// ownerTrial makes one change of factors or sessions, given the password and a recent second step. Without that
// step the refusal has a pending token: the client signs in with it, and asks again.
func (s *Service) ownerTrial(visit *Visit, session db.Session, password string, change func(context.Context) error) trial {
	return s.proofTrial(visit, session, password, func(ctx context.Context, attempt uuid.UUID) error {
		checked, err := s.screen(ctx, attempt, password)
		if err != nil {
			return err
		}
		return s.proveAndChange(ctx, session, attempt, checked, change)
	})
}

// revokingTrial is ownerTrial for a change that only takes a way in away. It goes on when the breach source is down,
// so that an outage cannot stop an owner from removing an intruder.
func (s *Service) revokingTrial(visit *Visit, session db.Session, password string, change func(context.Context) error) trial {
	return s.proofTrial(visit, session, password, func(ctx context.Context, attempt uuid.UUID) error {
		if _, err := s.screen(ctx, attempt, password); err != nil {
			return err
		}
		return s.proveAndChange(ctx, session, attempt, true, change)
	})
}

func (s *Service) proveAndChange(ctx context.Context, session db.Session, attempt uuid.UUID, screened bool, change func(context.Context) error) error {
	proof, err := s.DB.ProveOwner(ctx, db.ProveOwnerParams{SessionID: session.SessionID, Attempt: attempt, BreachChecked: screened})
	if err != nil {
		return err
	}
	if err := unfinished(proof); err != nil {
		return err
	}
	return orSignedOut(change(ctx))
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
