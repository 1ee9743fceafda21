package auth

import (
	"context"
	"errors"
	"fmt"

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

func (s *Service) seal(factor string, account uuid.UUID, secret []byte) []byte {
	return s.Keys.Seal(secret, factor+" "+account.String())
}

func (s *Service) open(factor string, account uuid.UUID, sealed []byte) ([]byte, error) {
	secret, err := s.Keys.Open(sealed, factor+" "+account.String())
	if err != nil {
		return nil, fmt.Errorf("decrypt the %s of account %s: %w", factor, account, err)
	}
	return secret, nil
}

// orUnknown makes the lack of a factor a failed attempt.
func orUnknown(err error) error {
	if errors.Is(err, pgx.ErrNoRows) {
		return errUnknown
	}
	return err
}

// Reseal encrypts under the current secret every factor that an older one encrypted, and returns how many.
func (s *Service) Reseal(ctx context.Context) (count int, err error) {
	for retired := s.Keys.RetiredKeyIDs(); len(retired) > 0; {
		batch, err := s.DB.SealedUnder(ctx, retired)
		if err != nil || len(batch) == 0 {
			return count, err
		}
		var unreadable error
		before := count
		for _, factor := range batch {
			secret, err := s.open(factor.Kind, factor.AccountID, factor.Sealed)
			if err != nil {
				unreadable = err
				continue
			}
			if err := s.DB.Reseal(ctx, db.ResealParams{
				Account: factor.AccountID, OldSealed: factor.Sealed, NewSealed: s.seal(factor.Kind, factor.AccountID, secret),
			}); err != nil {
				return count, err
			}
			count++
		}
		if count == before {
			return count, unreadable
		}
	}
	return count, nil
}
