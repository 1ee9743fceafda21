package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/netip"

	"github.com/jackc/pgerrcode"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/pglatch/pglatch/db"
	"github.com/pglatch/pglatch/internal/cli/output"
	"github.com/pglatch/pglatch/internal/store"
)

type unlockCommand struct {
	Login       string     `arg:"" optional:"" help:"The login to unlock."`
	Address     netip.Addr `placeholder:"IP" help:"Lift this address's rate limits."`
	Policy      string     `xor:"policy" placeholder:"NAME" help:"The policy. Unset: login for a login, and every policy for an address."`
	AllPolicies bool       `xor:"policy" help:"Unlock the login and its account under every policy. A blocked second step stays blocked."`
	reasonFlag  `embed:""`
}

func (c *unlockCommand) Run(ctx context.Context, target *target) error {
	if c.Login == "" && !c.Address.IsValid() {
		return errors.New("name a login to unlock, or an --address")
	}
	// Each unlock is a transaction of its own. Together they would take row locks in another order than a claim does.
	err := target.withPool(ctx, func(pool *pgxpool.Pool) error {
		if c.Login != "" {
			changed, err := c.unlockLogin(ctx, pool)
			if err != nil {
				return err
			}
			if c.AllPolicies {
				reportPersonUnlock(c.Login, changed)
			} else {
				reportUnlock(c.Login, changed)
			}
		}
		if !c.Address.IsValid() {
			return nil
		}
		return c.unlockAddress(ctx, pool)
	})
	return target.nameRole("latch_support", err)
}

func (c *unlockCommand) unlockLogin(ctx context.Context, pool *pgxpool.Pool) (bool, error) {
	if c.AllPolicies {
		return c.lift(ctx, pool, func(queries *db.Queries) (bool, error) { return queries.UnlockPerson(ctx, c.Login) })
	}
	params := db.UnlockLoginParams{Login: c.Login, Policy: cmp.Or(c.Policy, "login")}
	if params.Policy == "login" || params.Policy == "mail" {
		// An account is counted under its stored email, which may have the other form of an international domain.
		account, err := db.New(pool).AccountStatus(ctx, c.Login)
		if err == nil {
			params.Login = account.Email
		} else if !errors.Is(err, pgx.ErrNoRows) && store.State(err) != pgerrcode.InsufficientPrivilege {
			return false, err
		}
	}
	return c.lift(ctx, pool, func(queries *db.Queries) (bool, error) { return queries.UnlockLogin(ctx, params) })
}

func (c *unlockCommand) unlockAddress(ctx context.Context, pool *pgxpool.Pool) (err error) {
	policies, scope := []string{c.Policy}, "the policy "+c.Policy
	if c.Policy == "" {
		scope = "all policies"
		if policies, err = db.New(pool).PolicyNames(ctx); err != nil {
			return err
		}
	}
	anyChanged := false
	for _, policy := range policies {
		changed, err := c.lift(ctx, pool, func(queries *db.Queries) (bool, error) {
			return queries.UnlockAddress(ctx, db.UnlockAddressParams{ClientIP: c.Address, Policy: policy})
		})
		if err != nil {
			return err
		}
		anyChanged = anyChanged || changed
	}
	reportUnlock(c.Address.String()+" under "+scope, anyChanged)
	return nil
}

// lift commits one unlock under the reason, and returns whether it changed anything.
func (c *unlockCommand) lift(ctx context.Context, pool *pgxpool.Pool, unlock func(*db.Queries) (bool, error)) (changed bool, err error) {
	err = c.noted(ctx, pool, func(queries *db.Queries) (err error) {
		changed, err = unlock(queries)
		return err
	})
	return changed, err
}

func reportPersonUnlock(login string, changed bool) {
	if changed {
		fmt.Printf("Unlocked %s.\n", output.Text(login))
	} else {
		fmt.Printf("Nothing was lifted for %s.\n", output.Text(login))
	}
	fmt.Println("A blocked second step or a limited address would remain. To check: latch status")
}

func reportUnlock(what string, changed bool) {
	if changed {
		fmt.Printf("Unlocked %s.\n", output.Text(what))
	} else {
		fmt.Printf("Nothing was counted against %s.\n", output.Text(what))
	}
}
