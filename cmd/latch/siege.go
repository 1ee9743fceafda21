package main

import (
	"context"

	"github.com/pglatch/pglatch/db"
	"github.com/pglatch/pglatch/internal/cli"
	"github.com/pglatch/pglatch/internal/operate"
	"github.com/pglatch/pglatch/internal/operate/duration"
)

type siegeBeginCommand struct {
	For        duration.Duration `default:"1h" placeholder:"TIME" help:"How long from now: 30m, 2h, 7d, 1w. Unset: 1h."`
	policyFlag `embed:""`
	reasonFlag `embed:""`
}

func (c *siegeBeginCommand) Run(ctx context.Context, target *target) error {
	return c.act(ctx, target, "latch_admin", func(queries *db.Queries) ([]string, error) {
		if _, err := queries.BeginSiege(ctx, db.BeginSiegeParams{Duration: c.For.Interval(), Policy: c.Policy}); err != nil {
			return nil, err
		}
		status, err := operate.ReadSiegeStatus(ctx, queries, c.Policy)
		return status.State(), err
	})
}

type siegeEndCommand struct {
	policyFlag `embed:""`
	reasonFlag `embed:""`
}

func (c *siegeEndCommand) Run(ctx context.Context, target *target) error {
	return c.act(ctx, target, "latch_admin", func(queries *db.Queries) ([]string, error) {
		end, err := operate.EndSiege(ctx, queries, c.Policy)
		return end.Sentences(), err
	})
}

type siegeStatusCommand struct {
	policyFlag `embed:""`
	jsonFlag   `embed:""`
}

func (c *siegeStatusCommand) Run(ctx context.Context, target *target) error {
	return target.withRole(ctx, "latch_monitor", func(queries *db.Queries) error {
		status, err := operate.ReadSiegeStatus(ctx, queries, c.Policy)
		return present(c.jsonFlag, status, err, cli.PrintSiege)
	})
}
