package main

import (
	"context"
	"fmt"
	"io"
	"net/netip"
	"os"

	"github.com/pglatch/pglatch/db"
	"github.com/pglatch/pglatch/internal/cli"
	"github.com/pglatch/pglatch/internal/cli/output"
	"github.com/pglatch/pglatch/internal/operate"
	"github.com/pglatch/pglatch/internal/operate/report"
)

type jsonFlag struct {
	JSON bool `name:"json" help:"Print JSON, for scripts."`
}

// present writes what was found, as JSON or as the text that it has for people, unless finding it failed.
func present[T any](as jsonFlag, found T, err error, text func(io.Writer, T) error) error {
	if err != nil {
		return err
	} else if as.JSON {
		return output.JSON(os.Stdout, found)
	}
	return text(os.Stdout, found)
}

type policyFlag struct {
	Policy string `default:"login" placeholder:"NAME" help:"The policy. Unset: login."`
}

type statusCommand struct {
	Login      string     `arg:"" help:"What the person signs in with."`
	Address    netip.Addr `placeholder:"IP" help:"Where they are. A refusal at an address that the login has never used shows only with this."`
	policyFlag `embed:""`
	jsonFlag   `embed:""`
}

func (c *statusCommand) Run(ctx context.Context, target *target) error {
	return target.withRole(ctx, "latch_monitor", func(queries *db.Queries) error {
		status, err := operate.ReadStatus(ctx, queries, c.Login, c.Policy, c.Address)
		return present(c.jsonFlag, status, err, cli.PrintStatus)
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

type reportCommand struct {
	Since      report.Moment `placeholder:"WHEN" help:"A time such as 2026-01-31T09:00, in UTC unless it has a zone, or how long ago: 2h, 7d. Unset: a day before --until."`
	Until      report.Moment `placeholder:"WHEN" help:"The same. Unset: now."`
	policyFlag `embed:""`
	jsonFlag   `embed:""`
}

func (c *reportCommand) Run(ctx context.Context, target *target) error {
	request := report.Request{Since: c.Since, Until: c.Until, Policy: c.Policy}
	// A database URL is never repeated, since it may hold a password.
	if target.Dev {
		request.Flags = []string{"--dev"}
		if target.DataDir != ".latch" {
			request.Flags = append(request.Flags, "--data-dir="+target.DataDir)
		}
	}
	return target.withRole(ctx, "latch_monitor", func(queries *db.Queries) error {
		found, err := report.Read(ctx, queries, request)
		return present(c.jsonFlag, found, err, cli.PrintReport)
	})
}
