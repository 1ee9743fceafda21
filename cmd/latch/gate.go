package main

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"os"
	"strings"

	"github.com/pglatch/pglatch/db"
	"github.com/pglatch/pglatch/internal/cli/admin"
	"github.com/pglatch/pglatch/internal/cli/output"
)

type jsonFlag struct {
	JSON bool `name:"json" help:"Print JSON, for scripts."`
}

type policyFlag struct {
	Policy string `default:"login" placeholder:"NAME" help:"The policy. Unset: login."`
}

type statusCommand struct {
	Login      string `arg:"" help:"What the person signs in with."`
	policyFlag `embed:""`
	jsonFlag   `embed:""`
}

func (c *statusCommand) Run(ctx context.Context, target *target) error {
	return target.withRole(ctx, "latch_monitor", func(queries *db.Queries) error {
		status, err := admin.ReadStatus(ctx, queries, c.Login, c.Policy)
		if err != nil {
			return err
		}
		if c.JSON {
			return output.JSON(os.Stdout, status)
		}
		_, err = fmt.Println(strings.Join(status.Sentences(), "\n"))
		return err
	})
}

type locksCommand struct {
	Policy   string `placeholder:"NAME" help:"Only this policy. Unset: all."`
	jsonFlag `embed:""`
}

func (c *locksCommand) Run(ctx context.Context, target *target) error {
	return target.withRole(ctx, "latch_monitor", func(queries *db.Queries) error {
		return admin.ListLocks(ctx, queries, c.Policy, os.Stdout, c.JSON)
	})
}

type unlockCommand struct {
	Login      string     `arg:"" optional:"" help:"The login to unlock."`
	Address    netip.Addr `placeholder:"IP" help:"Lift this address's rate limits."`
	policyFlag `embed:""`
}

func (c *unlockCommand) Run(ctx context.Context, target *target) error {
	if c.Login == "" && !c.Address.IsValid() {
		return errors.New("name a login to unlock, or an --address")
	}
	report := func(what string, changed bool, err error) error {
		if err == nil && changed {
			fmt.Printf("Unlocked %s.\n", output.Text(what))
		} else if err == nil {
			fmt.Printf("Nothing was counted against %s.\n", output.Text(what))
		}
		return err
	}
	return target.withRole(ctx, "latch_support", func(queries *db.Queries) error {
		if c.Login != "" {
			changed, err := queries.UnlockLogin(ctx, db.UnlockLoginParams{Login: c.Login, Policy: c.Policy})
			if err := report(c.Login, changed, err); err != nil || !c.Address.IsValid() {
				return err
			}
		}
		changed, err := queries.UnlockAddress(ctx, db.UnlockAddressParams{ClientIP: c.Address, Policy: c.Policy})
		return report(c.Address.String(), changed, err)
	})
}

type pruneCommand struct{}

func (pruneCommand) Run(ctx context.Context, target *target) error {
	return target.withRole(ctx, "latch_admin", func(queries *db.Queries) error {
		removed, gateOnly, err := admin.Prune(ctx, queries)
		if err != nil {
			return err
		}
		fmt.Printf("Expired rows removed: %d.\n", removed)
		if gateOnly {
			fmt.Println("Only the gate was pruned. Sessions and mail take latch_admin, or a running server.")
		}
		return nil
	})
}
