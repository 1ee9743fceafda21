package auth

import (
	"context"
	"errors"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/pglatch/pglatch/db"
)

// The factors besides the password. Each name is also the policy that its attempts are claimed under.
const (
	factorTOTP     = "totp"
	factorRecovery = "recovery"
	factorPIN      = "pin"
)

// factorTrial starts a trial of a factor for a known account. Attempts are counted by account id, not by device.
// The caller adds compare and accept.
func (s *Service) factorTrial(visit *Visit, factor string, account uuid.UUID, email string) trial {
	return trial{
		secret: factor, email: email, field: "code", wrong: InvalidCode, locked: CodeLocked,
		claim: func(ctx context.Context) (db.Claim, error) {
			return s.DB.ClaimFactorAttempt(ctx, db.ClaimFactorAttemptParams{
				AccountID: account, Factor: factor, ClientIP: visit.Address, DeviceTokens: visit.deviceTokens(),
			})
		},
	}
}

// sealedFactorTrial is factorTrial for a factor that is stored encrypted. If this server lacks the key, it claims
// nothing: no code could be found right, so every attempt would count against the owner.
func (s *Service) sealedFactorTrial(visit *Visit, factor string, account uuid.UUID, email string) trial {
	t := s.factorTrial(visit, factor, account, email)
	claim := t.claim
	t.claim = func(ctx context.Context) (db.Claim, error) {
		if err := s.checkKey(ctx, factor, account); err != nil {
			return db.Claim{}, err
		}
		return claim(ctx)
	}
	return t
}

// stepResult returns why SQL refused a code or a passkey, or nil if it signed the person in.
func stepResult(signIn db.SignIn, err error) error {
	switch {
	case errors.Is(err, pgx.ErrNoRows):
		return errWithdrawn
	case err != nil:
		return err
	}
	switch signIn.Outcome {
	case "wrong", "replayed", "not_offered", "disabled", "other_account", "user_unverified":
		return failure(signIn.Outcome)
	}
	return unfinished(signIn)
}

// orUnknown turns "this account has no such factor" into an ordinary failed attempt.
func orUnknown(err error) error {
	if errors.Is(err, pgx.ErrNoRows) {
		return errUnknown
	}
	return err
}
