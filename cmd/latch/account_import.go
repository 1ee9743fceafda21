package main

import (
	"context"
	"fmt"
	"io"
	"os"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/pglatch/pglatch/internal/cli"
	"github.com/pglatch/pglatch/internal/cli/accountfile"
	"github.com/pglatch/pglatch/internal/cli/importer"
)

type accountImportCommand struct {
	File        string `arg:"" help:"CSV, tab-separated text, JSON Lines or a JSON array; - for standard input."`
	SkipInvalid bool   `help:"Import the good rows even if some are bad."`
	DryRun      bool   `help:"Check and count, but change nothing."`

	SecondFactor          importer.Choice `group:"Choices" enum:",disable,reset,skip,allow" default:"" placeholder:"CHOICE" help:"What becomes of accounts that had a second factor: disable, reset, skip or allow. Unset: one stops the import."`
	Unconfirmed           importer.Choice `group:"Choices" enum:",disable,reset,skip,allow" default:"" placeholder:"CHOICE" help:"The same, for accounts whose email was never confirmed."`
	AllowEmptyHash        bool            `group:"Choices" help:"Make an account without a password where the hash is empty, missing, NULL or \\N."`
	DropUnsupportedHashes bool            `group:"Choices" help:"Make an account without a password where Latch does not read the hash's format."`

	EmailColumn        string   `group:"Columns" placeholder:"NAME" help:"The column that holds the email. Unset: email, email_address, mail, user_email or the like."`
	HashColumn         string   `group:"Columns" placeholder:"NAME" help:"The column that holds the password hash, or none. Unset: password_hash, password, encrypted_password, password_digest, hashed_password or the like."`
	DisabledColumn     []string `group:"Columns" placeholder:"NAME" help:"A column that is true, or has a date, for a disabled account."`
	ActiveColumn       []string `group:"Columns" placeholder:"NAME" help:"A column that is false for a disabled account."`
	LockedUntilColumn  []string `group:"Columns" placeholder:"NAME" help:"A column that has a future date for a disabled account. A time without a zone is in UTC."`
	StatusColumn       []string `group:"Columns" placeholder:"NAME" help:"A column of words such as active, banned and pending."`
	ConfirmedColumn    []string `group:"Columns" placeholder:"NAME" help:"A column that is true, or has a date, if the email was confirmed."`
	SecondFactorColumn []string `group:"Columns" placeholder:"NAME" help:"A column that is neither empty nor false if there was a second factor."`
	IgnoreColumn       []string `group:"Columns" placeholder:"NAME" help:"A column that is named like a state but holds none."`
	Tabs               string   `group:"Columns" enum:"auto,plain,quoted" default:"auto" help:"Whether tab-separated values are plain (mysql, COPY) or quoted (spreadsheets). auto stops where that is in doubt."`

	reasonFlag `embed:""`
}

// Help is the reference that docs/import.md points to.
func (c *accountImportCommand) Help() string {
	return `It needs latch_admin.

The content decides the format. Text is UTF-8, or UTF-16 with a byte-order mark. CSV has commas, semicolons or tabs,
and a header; up to 50 title lines and a sep= line may stand above it. Between commas, an argon2 hash needs double quotes.
Case, spaces and punctuation in names do not matter, and a flag can name a nested JSON key, as in app_metadata.banned.

A row is bad if it has no address, repeats an earlier row's email in any spelling, has broken quoting or encoding, or has
an empty, plain-text, unsupported or too costly hash. A hash that starts with ! means no password.

These stop even --skip-invalid: a state that cannot be read, a choice that was not made, no header, two candidates for
the email or the hash, a quote that is left open or joins two accounts, a row over 1 MiB, a repeated email that would lose
a state, and more than 100 kinds of hash.

The import is one transaction, with one row in admin_log if it made an account. It sends no mail, and drops earlier failed
sign-ins under the new emails. Until it ends, a sign-up or a second import of an email in the file can fail.`
}

func (c *accountImportCommand) Run(ctx context.Context, target *target) error {
	file, err := cli.OpenInput(ctx, c.File)
	if err != nil {
		return err
	}
	defer file.Close()
	return target.withPool(ctx, func(pool *pgxpool.Pool) error {
		bar := cli.NewProgressBar(file)
		input := cli.UntilStopped(ctx, file)
		defer input.Close()
		export := accountfile.New(io.TeeReader(input, bar), accountfile.Columns{
			Email: c.EmailColumn, Hash: c.HashColumn, Disabled: c.DisabledColumn, Active: c.ActiveColumn,
			LockedUntil: c.LockedUntilColumn, Status: c.StatusColumn, Confirmed: c.ConfirmedColumn,
			SecondFactor: c.SecondFactorColumn, Ignored: c.IgnoreColumn, Tabs: c.Tabs,
		})
		options := importer.Options{
			SkipInvalid: c.SkipInvalid, DryRun: c.DryRun, Reason: c.Reason,
			SecondFactor: c.SecondFactor, Unconfirmed: c.Unconfirmed,
			AllowEmptyHash: c.AllowEmptyHash, DropUnsupportedHashes: c.DropUnsupportedHashes,
			Report: func(line int, fault error) {
				_ = bar.Clear()
				fmt.Fprintf(os.Stderr, "%s: %v\n", export.Place(line), fault)
			},
		}
		summary, err := importer.Run(ctx, pool, export, options)
		_ = bar.Finish()
		if err != nil {
			return target.nameRole("latch_admin", err)
		}
		if summary.Refused {
			return cli.ImportRefusal(summary, options)
		}
		cli.PrintImport(ctx, summary, options, export.Columns())
		return nil
	})
}
