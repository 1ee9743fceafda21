package auth

import (
	"context"

	"github.com/jackc/pgerrcode"
	"golang.org/x/text/unicode/norm"

	"github.com/pglatch/pglatch/db"
	"github.com/pglatch/pglatch/internal/credential/password"
	"github.com/pglatch/pglatch/internal/store"
)

// ChangePassword replaces the password of a signed-in owner who knows the current one, and renews their cookies.
// The current one is not checked for breaches, since it is being replaced.
func (s *Service) ChangePassword(ctx context.Context, visit *Visit, session db.Session, current, chosen string) (err error) {
	// Check the new password before the claim, so that a poor choice costs no attempt.
	if norm.NFC.String(chosen) == norm.NFC.String(current) {
		return &Refusal{Code: PasswordGuessable, Field: "newPassword", Detail: "The new password is the same as the current one. Choose another."}
	}
	if err := s.checkNewPassword(ctx, visit, "newPassword", session.Email, chosen); err != nil {
		return err
	}

	a := s.newAttempt(visit, ownerPassword, session.Email)
	a.kind.field = "currentPassword"
	defer a.finish(ctx, &err)
	if err := a.checkOwnerPassword(ctx, session, current); err != nil {
		return err
	}
	change := db.ChangePasswordAndRenewParams{SessionID: session.SessionID, NewKind: password.LiveKind, PresentedSession: visit.SessionCookie}
	s.runHash(visit, func() { change.NewHash = password.Hash(chosen) })

	ctx = a.beginClear(ctx)
	proof, err := s.queries(visit).ProvePassword(ctx, db.ProvePasswordParams{SessionID: session.SessionID, Attempt: *a.claim.Attempt})
	if err != nil {
		return err
	}
	if err := unfinished(proof); err != nil {
		return err
	}
	renewed, err := s.queries(visit).ChangePasswordAndRenew(ctx, change)
	if err != nil {
		return orSignedOut(err)
	}
	s.setCookies(visit, renewed)
	return nil
}

// orSignedOut turns the error of a change whose session has just ended into a request to sign in.
func orSignedOut(err error) error {
	if store.State(err) == pgerrcode.InvalidAuthorizationSpecification {
		return notSignedIn()
	}
	return err
}
