package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/google/uuid"
	"github.com/jackc/pgerrcode"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/pglatch/pglatch/db"
	"github.com/pglatch/pglatch/internal/auth"
	"github.com/pglatch/pglatch/internal/cli"
	"github.com/pglatch/pglatch/internal/credential/breach"
	"github.com/pglatch/pglatch/internal/credential/password"
	"github.com/pglatch/pglatch/internal/operate"
	"github.com/pglatch/pglatch/internal/store"
	"github.com/pglatch/pglatch/internal/web"
)

type accountAddCommand struct {
	Email        string `arg:"" help:"The account's email."`
	BreachSource string `placeholder:"SOURCE" help:"As for serve."`
	reasonFlag   `embed:""`
}

func (c *accountAddCommand) Run(ctx context.Context, target *target) error {
	source, err := target.breachSource(c.BreachSource)
	if err != nil {
		return err
	}
	breaches, err := breach.Open(source)
	if err != nil {
		return err
	}
	defer breaches.Close()

	err = target.withPool(ctx, func(pool *pgxpool.Pool) error {
		secret, err := cli.AwaitPassword(ctx, web.MaxBody-1)
		if err != nil {
			return err
		}
		if err := errors.Join(web.CheckText("email", c.Email), web.CheckText("password", secret)); err != nil {
			return err
		}
		if err := (auth.PasswordRules{Breaches: breaches}).Check(ctx, "password", c.Email, secret); err != nil {
			return err
		}
		account := db.AddAccountParams{Email: c.Email, PasswordHash: password.Hash(secret), HashKind: password.LiveKind}
		var id uuid.UUID
		err = c.noted(ctx, pool, func(queries *db.Queries) (err error) {
			if id, err = queries.AddAccount(ctx, account); err != nil {
				return err
			}
			return operate.WaiveCode(ctx, queries, c.Email)
		})
		switch store.State(err) {
		case pgerrcode.UniqueViolation:
			return fmt.Errorf("%q already has an account", c.Email)
		case pgerrcode.InvalidParameterValue:
			return fmt.Errorf("%q is not an email address", c.Email)
		}
		if err == nil {
			fmt.Printf("Added %q with id %s. Its first sign-in within a day needs no mailed code.\n", c.Email, id)
		}
		return err
	})
	return target.nameRole("latch_admin", err)
}
