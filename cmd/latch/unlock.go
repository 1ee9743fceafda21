package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/netip"

	"github.com/jackc/pgerrcode"
	"github.com/jackc/pgx/v5"

	"github.com/pglatch/pglatch/db"
	"github.com/pglatch/pglatch/internal/cli/output"
	"github.com/pglatch/pglatch/internal/store"
)

type unlockCommand struct {
	Login   string     `arg:"" optional:"" help:"The login to unlock."`
	Address netip.Addr `placeholder:"IP" help:"Lift this address's rate limits."`
	Policy  string     `placeholder:"NAME" help:"The policy. Unset: login for a login, and every policy for an address."`
}

func (c *unlockCommand) Run(ctx context.Context, target *target) error {
	if c.Login == "" && !c.Address.IsValid() {
		return errors.New("name a login to unlock, or an --address")
	}
	return target.withRole(ctx, "latch_support", func(queries *db.Queries) error {
		if c.Login != "" {
			changed, err := c.unlockLogin(ctx, queries)
			if err != nil {
				return err
			}
			reportUnlock(c.Login, changed)
		}
		if !c.Address.IsValid() {
			return nil
		}
		return c.unlockAddress(ctx, queries)
	})
}

func (c *unlockCommand) unlockLogin(ctx context.Context, queries *db.Queries) (bool, error) {
	params := db.UnlockLoginParams{Login: c.Login, Policy: cmp.Or(c.Policy, "login")}
	if params.Policy == "login" || params.Policy == "mail" {
		// An account is counted under its stored email, which may have the other form of an international domain.
		account, err := queries.AccountStatus(ctx, c.Login)
		if err == nil {
			params.Login = account.Email
		} else if !errors.Is(err, pgx.ErrNoRows) && store.State(err) != pgerrcode.InsufficientPrivilege {
			return false, err
		}
	}
	return queries.UnlockLogin(ctx, params)
}

func (c *unlockCommand) unlockAddress(ctx context.Context, queries *db.Queries) (err error) {
	policies, scope := []string{c.Policy}, "the policy "+c.Policy
	if c.Policy == "" {
		scope = "all policies"
		if policies, err = queries.PolicyNames(ctx); err != nil {
			return err
		}
	}
	anyChanged := false
	for _, policy := range policies {
		changed, err := queries.UnlockAddress(ctx, db.UnlockAddressParams{ClientIP: c.Address, Policy: policy})
		if err != nil {
			return err
		}
		anyChanged = anyChanged || changed
	}
	reportUnlock(c.Address.String()+" under "+scope, anyChanged)
	return nil
}

func reportUnlock(what string, changed bool) {
	if changed {
		fmt.Printf("Unlocked %s.\n", output.Text(what))
	} else {
		fmt.Printf("Nothing was counted against %s.\n", output.Text(what))
	}
}
