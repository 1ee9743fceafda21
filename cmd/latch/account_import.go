package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"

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
	AllowErased           bool            `group:"Choices" help:"Add accounts from a file that is partly imported already, though accounts have been erased since."`

	EmailColumn        string   `group:"Columns" placeholder:"NAME" help:"The column that holds the email. Unset: email, email_address, mail, user_email or the like."`
	HashColumn         string   `group:"Columns" placeholder:"NAME" help:"The column that holds the password hash, or none. Unset: password_hash, password, encrypted_password, password_digest, hashed_password or the like."`
	DisabledColumn     []string `group:"Columns" placeholder:"NAME" help:"A column that is true, or has a date, for a disabled account."`
	ActiveColumn       []string `group:"Columns" placeholder:"NAME" help:"A column that is false for a disabled account."`
	LockedUntilColumn  []string `group:"Columns" placeholder:"NAME" help:"A column that has a future date for a disabled account. A time without a zone is in UTC."`
	StatusColumn       []string `group:"Columns" placeholder:"NAME" help:"A column of words such as active, banned and pending."`
	ConfirmedColumn    []string `group:"Columns" placeholder:"NAME" help:"A column that is true, or has a date, if the email was confirmed."`
	SecondFactorColumn []string `group:"Columns" placeholder:"NAME" help:"A column that is neither empty nor false if there was a second factor."`
	DisabledIf         []string `group:"Columns" sep:"none" placeholder:"NAME=VALUE" help:"A value that marks a disabled account, alone or in a list, as in role=banned."`
	ResetIf            []string `group:"Columns" sep:"none" placeholder:"NAME=VALUE" help:"The same, for a password that must be changed."`
	UnconfirmedIf      []string `group:"Columns" sep:"none" placeholder:"NAME=VALUE" help:"The same, for an email that was never confirmed."`
	IgnoreColumn       []string `group:"Columns" placeholder:"NAME" help:"A column or JSON object that holds no state."`
	IgnoreOtherColumns bool     `group:"Columns" help:"Ignore every column that Latch does not know and no flag names."`
	Tabs               string   `group:"Columns" enum:"auto,plain,quoted" default:"auto" help:"Whether tab-separated values are plain (mysql, COPY) or quoted (spreadsheets). auto stops where that is in doubt."`

	reasonFlag `embed:""`
}

// Help is the reference that docs/import.md points to.
func (c *accountImportCommand) Help() string {
	return `It needs latch_admin.

The content decides the format. Text is UTF-8, or UTF-16 with a byte-order mark. CSV has commas, semicolons, tabs or
bars, and a header; up to 50 title lines may stand above it. Between commas, an argon2 hash needs double quotes.
Case, spaces and punctuation in names do not matter, and a flag can name a nested JSON key, as in app_metadata.banned.

A column is used, or is plainly harmless (an id, a name, a creation time), or stops the import until a flag names it.
Latch knows such names as is_active, deleted_at, banned_until, LockoutEnd, status, password_reset_required,
two_factor_secret, TwoFactorEnabled, mfaInfo, email_verified and confirmed_at. A ban or lock that has run out disables
nobody. A date such as Devise's locked_at does not say whether it has: ignore it if your locks end by themselves.
A deleted person's row is left out if another row has the email. Over 5,000 such rows wait in a temporary file.

These hashes are read, by how they start:

  bcrypt            $2a$  $2b$  $2y$
  argon2            $argon2id$v=19$  $argon2i$v=19$
  Django            pbkdf2_sha256$  pbkdf2_sha1$  argon2$  bcrypt$  bcrypt_sha256$  scrypt$
  Werkzeug          scrypt:  pbkdf2:
  ASP.NET Identity  A (version 2 or 3, in base64)
  Spring Security   {bcrypt}  {argon2}  {argon2@SpringSecurity_v5_8}

A row is bad if it has no address, repeats an earlier row's email in any spelling, has broken quoting or encoding, or has
an empty, plain-text, unsupported or too costly hash. A hash that starts with ! means no password.

These stop even --skip-invalid: a column or state that is not understood, a choice that was not made, no header, two
candidates for the email or the hash, a quote that is left open or joins two accounts, a row over 1 MiB, a repeated email
that would lose a state, and more than 100 kinds of hash.

A running server looks for new kinds of hash every two seconds, and logs each new length of a failed sign-in as
"response floor". With many kinds to measure, it holds the floor at about four seconds meanwhile.

The import is one transaction, with one row in admin_log if it made an account. It sends no mail, and drops earlier failed
sign-ins under the new emails. Until it ends, a sign-up or a second import of an email in the file can fail.`
}

// conditions lists the gravest first, since the first that a value meets decides.
func (c *accountImportCommand) conditions() ([]accountfile.Condition, error) {
	var conditions []accountfile.Condition
	for _, flag := range []struct {
		name  string
		pairs []string
		state accountfile.State
	}{
		{"--disabled-if", c.DisabledIf, accountfile.Disabled},
		{"--reset-if", c.ResetIf, accountfile.MustReset},
		{"--unconfirmed-if", c.UnconfirmedIf, accountfile.Unconfirmed},
	} {
		for _, pair := range flag.pairs {
			column, value, ok := strings.Cut(pair, "=")
			if !ok {
				return nil, fmt.Errorf("%s takes a column and a value, as in role=banned, not %q", flag.name, pair)
			}
			conditions = append(conditions, accountfile.Condition{Column: column, Value: strings.TrimSpace(value), State: flag.state})
		}
	}
	return conditions, nil
}

func (c *accountImportCommand) Run(ctx context.Context, target *target) error {
	conditions, err := c.conditions()
	if err != nil {
		return err
	}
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
			SecondFactor: c.SecondFactorColumn, Ignored: c.IgnoreColumn, IgnoreOthers: c.IgnoreOtherColumns, Conditions: conditions, Tabs: c.Tabs,
		})
		options := importer.Options{
			SkipInvalid: c.SkipInvalid, DryRun: c.DryRun, Reason: c.Reason, AllowErased: c.AllowErased,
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
