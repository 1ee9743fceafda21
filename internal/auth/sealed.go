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

// checkKey returns an error if the account's factor is encrypted under a key that this server lacks.
func (s *Service) checkKey(ctx context.Context, visit *Visit, factor string, account uuid.UUID) error {
	ctx, cancel := stepContext(ctx, stepTimeout)
	defer cancel()
	unreadable, err := s.queries(visit).FactorIsUnreadable(ctx, db.FactorIsUnreadableParams{Account: account, Factor: factor, KeyIds: s.Keys.KeyIDs()})
	if err == nil && unreadable {
		return fmt.Errorf("decrypt the %s of account %s: %w", factor, account, keyring.ErrUnknownKey)
	}
	return err
}

// Reseal encrypts under the current secret every factor that an older one encrypted, and returns how many.
func (s *Service) Reseal(ctx context.Context) (count int, err error) {
	queries := db.New(s.Pool) // A background job does not queue.
	for retired := s.Keys.RetiredKeyIDs(); len(retired) > 0; {
		batch, err := queries.SealedUnder(ctx, retired)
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
			if err := queries.Reseal(ctx, db.ResealParams{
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
