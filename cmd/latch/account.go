package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/jackc/pgerrcode"
	"golang.org/x/term"

	"github.com/pglatch/pglatch/db"
	"github.com/pglatch/pglatch/internal/cli"
	"github.com/pglatch/pglatch/internal/operate"
	"github.com/pglatch/pglatch/internal/operate/report"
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

type accountUninviteCommand struct {
	Email      string `arg:"" help:"Who was invited."`
	reasonFlag `embed:""`
}

func (c *accountUninviteCommand) Run(ctx context.Context, target *target) error {
	return emailArgument{c.Email, c.reasonFlag}.change(ctx, target, func(queries *db.Queries) (string, error) {
		return operate.WithdrawInvitation(ctx, queries, c.Email)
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

type accountForceResetCommand struct {
	emailArgument `embed:""`
	UndoSince     report.Moment `placeholder:"TIME" help:"Also restore the email of that time, and remove the factors added since: 2h, 7d, or a time such as 2026-01-31T09:00 (UTC)."`
	KeepEmail     bool          `help:"The account's present email is right, though it was changed."`
	CheckEmail    bool          `help:"The email that you give may be an intruder's, so stop if --undo-since would leave a recent change in place. latch report adds this when its role may not see accounts."`
}

func (c *accountForceResetCommand) Run(ctx context.Context, target *target) error {
	return c.changeAs(ctx, target, "latch_support", func(queries *db.Queries) (string, error) {
		email, since := c.Email, c.UndoSince.Time(time.Now())
		if c.CheckEmail {
			// force_reset trusts a former email that it is given, so give it the present one.
			if account, _, err := operate.FindAccount(ctx, queries, email); err != nil {
				return "", err
			} else if account != nil {
				email = account.Email
			}
		}
		reset, err := operate.ForceReset(ctx, queries, db.ForceResetAndUndoParams{Email: email, UndoSince: since, KeepEmail: c.KeepEmail})
		if err != nil {
			return "", err
		}
		account, err := queries.AccountStatus(ctx, c.Email)
		return operate.ForcedResetInWords(reset, since, account.Email), err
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

type accountWaiveCodeCommand struct {
	emailArgument `embed:""`
}

// Validate is called by the parser. Without a reason, admin_log would take a superuser's waiver for an app's and omit it.
func (c *accountWaiveCodeCommand) Validate() error {
	if strings.TrimSpace(c.Reason) == "" {
		return errors.New("give a --reason that says how you checked who is asking")
	}
	return nil
}

func (c *accountWaiveCodeCommand) Run(ctx context.Context, target *target) error {
	return c.changeAs(ctx, target, "latch_support", func(queries *db.Queries) (string, error) {
		return "may sign in once without a mailed code, within a day.\n" + operate.WaiverWarning, operate.WaiveCode(ctx, queries, c.Email)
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
