package auth

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"

	"github.com/pglatch/pglatch/db"
	"github.com/pglatch/pglatch/internal/credential/password"
	"github.com/pglatch/pglatch/internal/keyring/link"
)

// FindTakeBack returns the sign-in that a live take-back link would undo. It spends nothing.
func (s *Service) FindTakeBack(ctx context.Context, visit *Visit, token string) (db.TakeBack, error) {
	id, signed := s.verifyLink(visit, token)
	if !signed {
		return db.TakeBack{}, takeBackEnded()
	}
	found, err := s.queries(visit).FindTakeBack(ctx, id)
	if errors.Is(err, pgx.ErrNoRows) {
		return found, takeBackEnded()
	}
	return found, err
}

// PasskeysOfLink lists the passkeys that a reset or take-back link would remove, or else those that it would leave.
func (s *Service) PasskeysOfLink(ctx context.Context, visit *Visit, token string, removed bool) ([]db.Passkey, error) {
	id, signed := s.verifyLink(visit, token)
	if !signed {
		return nil, badLink()
	}
	return s.queries(visit).ListPasskeysOfLink(ctx, db.ListPasskeysOfLinkParams{Link: id, Removed: removed})
}

// TakeBack undoes what followed the link's sign-in, and sets the password. It signs nobody in, and a refused password
// leaves the link good.
func (s *Service) TakeBack(ctx context.Context, visit *Visit, token, chosen string) error {
	found, err := s.FindTakeBack(ctx, visit, token)
	if err != nil {
		return err
	}
	hash, err := s.hashForLink(ctx, visit, found.Email, chosen)
	if err != nil {
		return err
	}
	id, _ := link.Verify(s.Keys, token)
	spent, err := s.queries(visit).TakeAccountBack(ctx, db.TakeAccountBackParams{Link: id, NewHash: hash, NewKind: password.LiveKind})
	if errors.Is(err, pgx.ErrNoRows) {
		return takeBackEnded()
	}
	return s.linkSpent(visit, "account taken back", spent, err)
}

func takeBackEnded() *Refusal {
	return &Refusal{Code: InvalidToken, Detail: "This link is not valid, has been used or has expired. " +
		"If you cannot sign in or reset your password, contact the people who run this service."}
}
