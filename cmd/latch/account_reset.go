package main

import (
	"context"

	"github.com/pglatch/pglatch/db"
	"github.com/pglatch/pglatch/internal/operate"
)

type accountForceResetCommand struct {
	emailArgument `embed:""`
}

func (c *accountForceResetCommand) Run(ctx context.Context, target *target) error {
	return c.changeAs(ctx, target, "latch_support", func(queries *db.Queries) (string, error) {
		reset, err := queries.ForceReset(ctx, c.Email)
		return operate.ForcedResetInWords(reset), err
	})
}

type accountSendResetCommand struct {
	emailArgument `embed:""`
}

func (c *accountSendResetCommand) Run(ctx context.Context, target *target) error {
	return c.changeAs(ctx, target, "latch_support", func(queries *db.Queries) (string, error) {
		return operate.SendResetLink(ctx, queries, c.Email)
	})
}

type accountResetFactorsCommand struct {
	emailArgument `embed:""`
}

func (c *accountResetFactorsCommand) Run(ctx context.Context, target *target) error {
	return c.change(ctx, target, func(queries *db.Queries) (string, error) {
		return operate.ResetFactors(ctx, queries, c.Email)
	})
}
