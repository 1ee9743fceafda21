package main

import (
	"context"
	"fmt"
	"os"

	"github.com/pglatch/pglatch/db"
	"github.com/pglatch/pglatch/internal/cli"
	"github.com/pglatch/pglatch/internal/cli/output"
	"github.com/pglatch/pglatch/internal/operate"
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
		status, err := operate.ReadStatus(ctx, queries, c.Login, c.Policy)
		if err != nil {
			return err
		}
		if c.JSON {
			return output.JSON(os.Stdout, status)
		}
		return cli.PrintStatus(os.Stdout, status)
	})
}

type locksCommand struct {
	Policy   string `placeholder:"NAME" help:"Only this policy. Unset: all."`
	jsonFlag `embed:""`
}

func (c *locksCommand) Run(ctx context.Context, target *target) error {
	return target.withRole(ctx, "latch_monitor", func(queries *db.Queries) error {
		return cli.ListLocks(ctx, queries, c.Policy, os.Stdout, c.JSON)
	})
}

type pruneCommand struct{}

func (pruneCommand) Run(ctx context.Context, target *target) error {
	return target.withRole(ctx, "latch_admin", func(queries *db.Queries) error {
		removed, gateOnly, err := operate.Prune(ctx, queries)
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
