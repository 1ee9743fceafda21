package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/jackc/pgerrcode"
	"golang.org/x/term"

	"github.com/pglatch/pglatch/db"
	"github.com/pglatch/pglatch/internal/cli"
	"github.com/pglatch/pglatch/internal/operate/show"
	"github.com/pglatch/pglatch/internal/store"
)

type accountListCommand struct {
	jsonFlag `embed:""`
}

func (c *accountListCommand) Run(ctx context.Context, target *target) error {
	return target.withRole(ctx, "latch_admin", func(queries *db.Queries) error {
		return cli.ListAccounts(ctx, queries, os.Stdout, c.JSON)
	})
}

type emailArgument struct {
	Email      string `arg:"" help:"The account's email."`
	reasonFlag `embed:""`
}

// change makes an admin's change to the account, and prints what became of it.
func (a emailArgument) change(ctx context.Context, target *target, do func(*db.Queries) (string, error)) error {
	return a.changeAs(ctx, target, "latch_admin", do)
}

func (a emailArgument) changeAs(ctx context.Context, target *target, role string, do func(*db.Queries) (string, error)) error {
	return a.act(ctx, target, role, func(queries *db.Queries) ([]string, error) {
		result, err := do(queries)
		if store.State(err) == pgerrcode.NoDataFound {
			return nil, fmt.Errorf("no account has the email %s", show.Text(a.Email))
		}
		return []string{show.Text(a.Email) + " " + result}, err
	})
}

type accountDisableCommand struct {
	emailArgument `embed:""`
}

func (c *accountDisableCommand) Run(ctx context.Context, target *target) error {
	return c.change(ctx, target, func(queries *db.Queries) (string, error) {
		if changed, err := queries.DisableAccount(ctx, c.Email); !changed {
			return "was already disabled.", err
		}
		return "is disabled, and signed out everywhere.", nil
	})
}

type accountEnableCommand struct {
	emailArgument `embed:""`
}

func (c *accountEnableCommand) Run(ctx context.Context, target *target) error {
	return c.change(ctx, target, func(queries *db.Queries) (string, error) {
		if changed, err := queries.EnableAccount(ctx, c.Email); !changed {
			return "was not disabled.", err
		}
		return "is enabled.", nil
	})
}

type accountRemoveCommand struct {
	emailArgument `embed:""`
	Yes           bool `help:"Do not ask first. Only a terminal is ever asked."`
}

func (c *accountRemoveCommand) Run(ctx context.Context, target *target) error {
	if !c.Yes && term.IsTerminal(int(os.Stdin.Fd())) {
		fmt.Fprintf(os.Stderr, "Erase %s for good? Type yes: ", show.Text(c.Email))
		answer, _ := bufio.NewReader(os.Stdin).ReadString('\n') // A failed read counts as "no".
		if strings.TrimSpace(answer) != "yes" {
			return errors.New("nothing was removed")
		}
	}
	return c.change(ctx, target, func(queries *db.Queries) (string, error) {
		return "is erased.", queries.RemoveAccount(ctx, c.Email)
	})
}
