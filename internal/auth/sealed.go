package auth

import (
	"context"
	"fmt"

	"github.com/google/uuid"

	"github.com/pglatch/pglatch/db"
	"github.com/pglatch/pglatch/internal/keyring"
)

// seal encrypts a secret under a label of its factor and account, so that a copy in another row cannot be decrypted.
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

// openClaimed reads and decrypts the factor that a granted attempt may compare: an app's secret, or a PIN's pepper.
// pinHash is nil for an app.
func (s *Service) openClaimed(ctx context.Context, attempt uuid.UUID, factor string, account uuid.UUID) (secret []byte, pinHash *string, err error) {
	stored, err := s.DB.ClaimedFactor(ctx, db.ClaimedFactorParams{Attempt: attempt, Factor: factor})
	if err != nil {
		return nil, nil, orUnknown(err)
	}
	secret, err = s.open(factor, account, stored.Sealed)
	return secret, stored.PINHash, err
}

// checkKey returns an error if the account's factor is encrypted under a key that this server lacks.
func (s *Service) checkKey(ctx context.Context, factor string, account uuid.UUID) error {
	unreadable, err := s.DB.FactorIsUnreadable(ctx, db.FactorIsUnreadableParams{Account: account, Factor: factor, KeyIds: s.Keys.KeyIDs()})
	if err == nil && unreadable {
		return fmt.Errorf("decrypt the %s of account %s: %w", factor, account, keyring.ErrUnknownKey)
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
