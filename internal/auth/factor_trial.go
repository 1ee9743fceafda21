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

// factorTrial is a try of a factor by someone already identified: keyed by account id, with no device budgets.
// The caller adds compare and accept.
func (s *Service) factorTrial(visit *Visit, factor string, account uuid.UUID, email string) trial {
	return trial{
		secret: factor, email: email, field: "code", wrong: InvalidCode, locked: CodeLocked,
		claim: func(ctx context.Context) (db.Claim, error) {
			return s.DB.ClaimLoginAttempt(ctx, db.ClaimLoginAttemptParams{Login: account.String(), ClientIP: &visit.Address, Policy: factor})
		},
	}
}

// orUnknown makes the lack of a factor a failed attempt.
func orUnknown(err error) error {
	if errors.Is(err, pgx.ErrNoRows) {
		return errUnknown
	}
	return err
}
