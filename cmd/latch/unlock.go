package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/netip"

	"github.com/pglatch/pglatch/db"
	"github.com/pglatch/pglatch/internal/cli/output"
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
			changed, err := queries.UnlockLogin(ctx, db.UnlockLoginParams{Login: c.Login, Policy: cmp.Or(c.Policy, "login")})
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
