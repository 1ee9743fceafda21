package main

import (
	"context"
	"errors"

	"github.com/pglatch/pglatch/db"
	"github.com/pglatch/pglatch/internal/cli/admin"
)

type accountForceResetCommand struct {
	emailArgument `embed:""`
}

func (c *accountForceResetCommand) Run(ctx context.Context, target *target) error {
	return c.changeAs(ctx, target, "latch_support", func(queries *db.Queries) (string, error) {
		reset, err := queries.ForceReset(ctx, c.Email)
		return admin.ForcedResetInWords(reset), err
	})
}

type accountSendResetCommand struct {
	emailArgument `embed:""`
}

func (c *accountSendResetCommand) Run(ctx context.Context, target *target) error {
	return c.changeAs(ctx, target, "latch_support", func(queries *db.Queries) (string, error) {
		link, err := queries.SendResetLink(ctx, c.Email)
		if link == "disabled" {
			return "", errors.New("the account is disabled, so no link would work. First: latch account enable")
		}
		return "is unchanged. " + admin.LinkInWords(link), err
	})
}

type accountResetFactorsCommand struct {
	emailArgument `embed:""`
}

func (c *accountResetFactorsCommand) Run(ctx context.Context, target *target) error {
	return c.change(ctx, target, func(queries *db.Queries) (string, error) {
		if err := queries.ResetFactors(ctx, c.Email); err != nil {
			return "", err
		}
		account, err := queries.AccountStatus(ctx, c.Email)
		return admin.FactorsResetInWords(account), err
	})
}
