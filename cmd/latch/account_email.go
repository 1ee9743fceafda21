package main

import (
	"context"
	"fmt"

	"github.com/jackc/pgerrcode"

	"github.com/pglatch/pglatch/db"
	"github.com/pglatch/pglatch/internal/cli/admin"
	"github.com/pglatch/pglatch/internal/cli/output"
	"github.com/pglatch/pglatch/internal/store"
)

type accountSetEmailCommand struct {
	Old        string `arg:"" help:"The account's email."`
	New        string `arg:"" help:"The email that it is to have."`
	reasonFlag `embed:""`
}

func (c *accountSetEmailCommand) Run(ctx context.Context, target *target) error {
	return emailArgument{c.Old, c.reasonFlag}.change(ctx, target, func(queries *db.Queries) (string, error) {
		changed, err := queries.SetEmail(ctx, db.SetEmailParams{Email: c.Old, NewEmail: c.New})
		if !changed {
			return "has that email already.", explainUnusable(c.New, err)
		}
		return "is now " + output.Text(c.New) + ". Its links are ended, and a mail to the old address is queued.\n" +
			"Its password, factors and sessions stay. If someone else may have them: latch account force-reset", nil
	})
}

type accountInviteCommand struct {
	Email      string `arg:"" help:"Whom to invite."`
	reasonFlag `embed:""`
}

func (c *accountInviteCommand) Run(ctx context.Context, target *target) error {
	return emailArgument{c.Email, c.reasonFlag}.change(ctx, target, func(queries *db.Queries) (string, error) {
		link, err := queries.InviteAccount(ctx, c.Email)
		return admin.InvitationInWords(link), explainUnusable(c.Email, err)
	})
}

// explainUnusable names the email in an error that says why no account can be given it.
func explainUnusable(email string, err error) error {
	switch store.State(err) {
	case pgerrcode.UniqueViolation:
		return fmt.Errorf("%s already has an account, in this or a similar spelling", output.Text(email))
	case pgerrcode.InvalidParameterValue:
		return fmt.Errorf("%s is not an address that mail can reach: give one such as name@example.com", output.Text(email))
	}
	return err
}
