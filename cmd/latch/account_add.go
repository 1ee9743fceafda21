package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/google/uuid"
	"github.com/jackc/pgerrcode"
	"github.com/jackc/pgx/v5/pgxpool"
	"golang.org/x/term"

	"github.com/pglatch/pglatch/db"
	"github.com/pglatch/pglatch/internal/auth"
	"github.com/pglatch/pglatch/internal/credential/breach"
	"github.com/pglatch/pglatch/internal/credential/password"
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
		secret, err := awaitPassword(ctx)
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
			id, err = queries.AddAccount(ctx, account)
			return err
		})
		switch store.State(err) {
		case pgerrcode.UniqueViolation:
			return fmt.Errorf("%q already has an account", c.Email)
		case pgerrcode.InvalidParameterValue:
			return fmt.Errorf("%q is not an email address", c.Email)
		}
		if err == nil {
			fmt.Printf("Added %q with id %s.\n", c.Email, id)
		}
		return err
	})
	return target.nameRole("latch_admin", err)
}

func awaitPassword(ctx context.Context) (string, error) {
	// A prompt that is interrupted would leave the terminal with its echo off.
	terminal := int(os.Stdin.Fd())
	if state, err := term.GetState(terminal); err == nil {
		defer func() { _ = term.Restore(terminal, state) }()
	}
	return unlessStopped(ctx, readPassword)
}

func readPassword() (string, error) {
	terminal := int(os.Stdin.Fd())
	if !term.IsTerminal(terminal) {
		lines := bufio.NewScanner(io.LimitReader(os.Stdin, web.MaxBody-1))
		if !lines.Scan() {
			return "", errors.Join(errors.New("no password on standard input"), lines.Err())
		}
		return lines.Text(), nil
	}

	var typed [2]string
	for i, prompt := range []string{"Password: ", "Again: "} {
		fmt.Fprint(os.Stderr, prompt)
		line, err := term.ReadPassword(terminal)
		fmt.Fprintln(os.Stderr)
		if err != nil {
			return "", err
		}
		typed[i] = string(line)
	}
	if typed[0] != typed[1] {
		return "", errors.New("the two passwords differ")
	}
	return typed[0], nil
}
