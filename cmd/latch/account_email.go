package main

import (
	"context"

	"github.com/pglatch/pglatch/db"
	"github.com/pglatch/pglatch/internal/operate"
)

type accountSetEmailCommand struct {
	Old        string `arg:"" help:"The account's email."`
	New        string `arg:"" help:"The email that it is to have."`
	reasonFlag `embed:""`
}

func (c *accountSetEmailCommand) Run(ctx context.Context, target *target) error {
	return emailArgument{c.Old, c.reasonFlag}.change(ctx, target, func(queries *db.Queries) (string, error) {
		return operate.SetEmail(ctx, queries, c.Old, c.New)
	})
}

type accountInviteCommand struct {
	Email      string `arg:"" help:"Whom to invite."`
	reasonFlag `embed:""`
}

func (c *accountInviteCommand) Run(ctx context.Context, target *target) error {
	return emailArgument{c.Email, c.reasonFlag}.change(ctx, target, func(queries *db.Queries) (string, error) {
		return operate.Invite(ctx, queries, c.Email)
	})
}
