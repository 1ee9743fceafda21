package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/netip"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/pglatch/pglatch/internal/operate"
	"github.com/pglatch/pglatch/internal/operate/show"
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
	return target.nameRole("latch_support", target.withPool(ctx, func(pool *pgxpool.Pool) error {
		unlock := operate.Unlocker{Pool: pool, Note: store.Note{Reason: c.Reason}}
		if c.Login != "" {
			if err := c.unlockLogin(ctx, unlock); err != nil {
				return err
			}
		}
		if !c.Address.IsValid() {
			return nil
		}
		scope := " under the policy " + c.Policy
		if c.Policy == "" {
			scope = " under all policies"
		}
		lifted, err := unlock.Address(ctx, c.Address, c.Policy)
		return printUnlock(c.Address.String()+scope, "Nothing was counted against", lifted, err)
	}))
}

func (c *unlockCommand) unlockLogin(ctx context.Context, unlock operate.Unlocker) error {
	if !c.AllPolicies {
		lifted, err := unlock.Login(ctx, c.Login, cmp.Or(c.Policy, "login"))
		return printUnlock(c.Login, "Nothing was counted against", lifted, err)
	}
	lifted, err := unlock.Person(ctx, c.Login)
	if err = printUnlock(c.Login, "Nothing was lifted for", lifted, err); err == nil {
		fmt.Println("A blocked second step or a limited address would remain. To check: latch status")
	}
	return err
}

// printUnlock says how an unlock went, unless it failed.
func printUnlock(what, otherwise string, lifted bool, err error) error {
	if err == nil && lifted {
		fmt.Printf("Unlocked %s.\n", show.Text(what))
	} else if err == nil {
		fmt.Printf("%s %s.\n", otherwise, show.Text(what))
	}
	return err
}
