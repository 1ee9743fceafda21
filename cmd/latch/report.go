package main

import (
	"context"
	"fmt"
	"os"

	"github.com/pglatch/pglatch/db"
	"github.com/pglatch/pglatch/internal/cli"
	"github.com/pglatch/pglatch/internal/cli/output"
	"github.com/pglatch/pglatch/internal/operate/report"
)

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
		if err != nil {
			return err
		}
		if c.JSON {
			return output.JSON(os.Stdout, found)
		}
		_, err = fmt.Print(cli.ReportText(found))
		return err
	})
}
