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
			return s.DB.ClaimLoginAttempt(ctx, db.ClaimLoginAttemptParams{Login: account.String(), ClientIP: &visit.Address, Policy: factor})
		},
	}
}

// orUnknown turns "this account has no such factor" into an ordinary failed attempt.
func orUnknown(err error) error {
	if errors.Is(err, pgx.ErrNoRows) {
		return errUnknown
	}
	return err
}
