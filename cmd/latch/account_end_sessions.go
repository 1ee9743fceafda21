package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/pglatch/pglatch/db"
)

type accountEndSessionsCommand struct {
	Email *string `arg:"" optional:"" help:"The account's email."`
	All   bool    `help:"End the sessions of every account."`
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
		return emailArgument{*c.Email}.change(ctx, target, func(queries *db.Queries) (string, error) {
			return "is signed out everywhere.", queries.EndAccountSessions(ctx, *c.Email)
		})
	}
	return target.withRole(ctx, "latch_admin", func(queries *db.Queries) error {
		if err := queries.EndAllSessions(ctx); err != nil {
			return err
		}
		fmt.Println("Every account is signed out everywhere.")
		return nil
	})
}
