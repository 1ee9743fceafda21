package main

import (
	"context"
	"fmt"

	"github.com/pglatch/pglatch/internal/cli"
	"github.com/pglatch/pglatch/internal/operate/doctor"
	"github.com/pglatch/pglatch/internal/store"
)

type doctorCommand struct {
	jsonFlag `embed:""`
	Waive    []doctor.Waiver `placeholder:"CHECK[:WORDS]" help:"Accept a check's findings, or those that begin with the words, as in durability:fsync. Unset: none."`
}

func (c *doctorCommand) Run(ctx context.Context, target *target) error {
	return target.withURL(ctx, func(url string) error {
		// Not withPool, which refuses the old schema that doctor should report.
		pool, err := store.Connect(ctx, url)
		if err != nil {
			return err
		}
		defer pool.Close()
		report, err := doctor.Examine(ctx, pool)
		if err != nil {
			return target.nameRole("latch_monitor", err)
		}
		report.Waive(c.Waive)
		err = present(c.jsonFlag, report, nil, cli.PrintChecks)
		if err == nil && report.Problems() > 0 {
			return fmt.Errorf("problems found: %d", report.Problems())
		}
		return err
	})
}
