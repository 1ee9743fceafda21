package operate

import (
	"context"
	"math"
	"net/netip"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/pglatch/pglatch/db"
	"github.com/pglatch/pglatch/internal/store"
)

// Locks returns the locks of a policy, or of all if it is "".
func Locks(ctx context.Context, queries *db.Queries, policy string) ([]db.LatchLockedLogin, error) {
	filter := db.LockedLoginsParams{MaxRows: math.MaxInt32}
	if policy != "" {
		// Check the policy's name through LoginStatus: the view alone would answer a mistyped one with "no locks".
		if _, err := queries.LoginStatus(ctx, db.LoginStatusParams{Policy: policy}); err != nil {
			return nil, err
		}
		filter.Policy = &policy
	}
	return queries.LockedLogins(ctx, filter)
}

// An Unlocker commits each unlock in a transaction of its own, under its note. Together they would take row locks in
// another order than a claim does. Each method returns whether it lifted anything.
type Unlocker struct {
	Pool *pgxpool.Pool
	Note store.Note
}

// Person unlocks a login and its account under every policy.
func (u Unlocker) Person(ctx context.Context, login string) (bool, error) {
	return u.lift(ctx, func(queries *db.Queries) (bool, error) { return queries.UnlockPerson(ctx, login) })
}

// Login unlocks a login under one policy.
func (u Unlocker) Login(ctx context.Context, login, policy string) (bool, error) {
	if policy == "login" || policy == "mail" {
		if account, _, err := FindAccount(ctx, db.New(u.Pool), login); err != nil {
			return false, err
		} else if account != nil {
			login = account.Email
		}
	}
	return u.lift(ctx, func(queries *db.Queries) (bool, error) {
		return queries.UnlockLogin(ctx, db.UnlockLoginParams{Login: login, Policy: policy})
	})
}

// Address lifts an address's rate limits under a policy, or under all if it is "".
func (u Unlocker) Address(ctx context.Context, address netip.Addr, policy string) (anyLifted bool, err error) {
	policies := []string{policy}
	if policy == "" {
		if policies, err = db.New(u.Pool).PolicyNames(ctx); err != nil {
			return false, err
		}
	}
	for _, policy := range policies {
		lifted, err := u.lift(ctx, func(queries *db.Queries) (bool, error) {
			return queries.UnlockAddress(ctx, db.UnlockAddressParams{ClientIP: address, Policy: policy})
		})
		if err != nil {
			return false, err
		}
		anyLifted = anyLifted || lifted
	}
	return anyLifted, nil
}

func (u Unlocker) lift(ctx context.Context, unlock func(*db.Queries) (bool, error)) (lifted bool, err error) {
	err = store.WithNote(ctx, u.Pool, u.Note, func(queries *db.Queries) (err error) {
		lifted, err = unlock(queries)
		return err
	})
	return lifted, err
}
