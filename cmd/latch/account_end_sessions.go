package main

import (
	"context"
	"errors"

	"github.com/pglatch/pglatch/db"
)

type accountEndSessionsCommand struct {
	Email      *string `arg:"" optional:"" help:"The account's email."`
	All        bool    `help:"End the sessions of every account."`
	reasonFlag `embed:""`
}

// Validate is called by the parser. It keeps a forgotten email from meaning everyone.
func (c *accountEndSessionsCommand) Validate() error {
	if c.All == (c.Email != nil) {
		return errors.New("give either an email or --all")
	}
	return nil
}

func (c *accountEndSessionsCommand) Run(ctx context.Context, target *target) error {
	if !c.All {
		return emailArgument{*c.Email, c.reasonFlag}.change(ctx, target, func(queries *db.Queries) (string, error) {
			return "is signed out everywhere.", queries.EndAccountSessions(ctx, *c.Email)
		})
	}
	return c.act(ctx, target, "latch_admin", func(queries *db.Queries) ([]string, error) {
		return []string{"Every account is signed out everywhere."}, queries.EndAllSessions(ctx)
	})
}
