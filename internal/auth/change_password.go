package auth

import (
	"context"
	"errors"

	"github.com/google/uuid"
	"github.com/jackc/pgerrcode"
	"github.com/jackc/pgx/v5"

	"github.com/pglatch/pglatch/db"
	"github.com/pglatch/pglatch/internal/credential/password"
	"github.com/pglatch/pglatch/internal/store"
)

// ChangePassword replaces the password of a signed-in owner who knows the current one, and renews their cookies.
// The current one is not checked for breaches, since it is being replaced.
func (s *Service) ChangePassword(ctx context.Context, visit *Visit, session db.Session, current, chosen string) error {
	// Check the new password before the claim, so that a poor choice costs no attempt.
	if err := s.checkNewPassword(ctx, "newPassword", session.Email, chosen); err != nil {
		return err
	}

	var hash string
	t := s.proofTrial(visit, session, current, func(ctx context.Context, attempt uuid.UUID) error {
		proof, err := s.DB.ProvePassword(ctx, db.ProvePasswordParams{SessionID: session.SessionID, Attempt: attempt})
		if err != nil {
			return err
		}
		if err := unfinished(proof); err != nil {
			return err
		}
		renewed, err := s.DB.ChangePasswordAndRenew(ctx, db.ChangePasswordAndRenewParams{
			SessionID: session.SessionID, NewHash: hash, NewKind: password.LiveKind, PresentedSession: visit.SessionCookie,
		})
		if err != nil {
			return orSignedOut(err)
		}
		s.setCookies(visit, renewed)
		return nil
	})
	t.field = "currentPassword"
	t.whileAdmitted = func() { hash = password.Hash(chosen) }
	return s.try(ctx, visit, t)
}

// proofTrial is a try of the password by someone signed in, who may be told of a lock and meets no siege.
func (s *Service) proofTrial(visit *Visit, session db.Session, typed string, accept func(context.Context, uuid.UUID) error) trial {
	t := s.passwordTrial(visit, session.Email, typed, accept)
	t.locked = AccountLocked
	t.claim = func(ctx context.Context) (db.Claim, error) {
		claim, err := s.DB.ClaimOwnerAttempt(ctx, db.ClaimOwnerAttemptParams{
			SessionID: session.SessionID, ClientIP: visit.Address, DeviceTokens: visit.deviceTokens(),
		})
		if errors.Is(err, pgx.ErrNoRows) {
			err = notSignedIn()
		}
		return claim, err
	}
	return t
}

// orSignedOut turns the error of a change whose session has just ended into a request to sign in.
func orSignedOut(err error) error {
	if store.State(err) == pgerrcode.InvalidAuthorizationSpecification {
		return notSignedIn()
	}
	return err
}
