package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/netip"
	"strings"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/pglatch/pglatch/db"
	"github.com/pglatch/pglatch/internal/cli"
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
		var loginLifted, addressLifted bool
		var err error
		if c.Login != "" && c.AllPolicies {
			loginLifted, err = unlock.Person(ctx, c.Login)
		} else if c.Login != "" {
			loginLifted, err = unlock.Login(ctx, c.Login, cmp.Or(c.Policy, "login"))
		}
		if err == nil && c.Address.IsValid() {
			addressLifted, err = unlock.Address(ctx, c.Address, c.Policy)
		}
		if err != nil {
			return err
		}
		after, err := operate.Diagnose(ctx, db.New(pool), c.Login, c.Address)
		if err != nil {
			return fmt.Errorf("the unlock is done, but what still stands could not be read: %w", err)
		}
		c.print(loginLifted, addressLifted, after.Unsettled())
		return nil
	}))
}

// print says what was lifted, and what still stands.
func (c *unlockCommand) print(loginLifted, addressLifted bool, stands operate.Diagnosis) {
	say := func(what string, lifted bool) {
		words := "Nothing was counted against"
		switch {
		case lifted && stands.Unlocked():
			words = "Unlocked"
		case lifted:
			words = "Dropped what was counted against"
		case c.AllPolicies:
			words = "Nothing was lifted for"
		}
		fmt.Printf("%s %s.\n", words, show.Text(what))
	}
	if c.Login != "" {
		say(c.Login, loginLifted)
	}
	if c.Address.IsValid() && c.Policy == "" {
		say(c.Address.String()+" under all policies", addressLifted)
	} else if c.Address.IsValid() {
		say(c.Address.String()+" under the policy "+c.Policy, addressLifted)
	}
	if len(stands) > 0 {
		fmt.Printf("This remains:\n%s\n", strings.Join(cli.CauseLines(stands), "\n"))
	}
}
