// Package exporter writes every account as JSON Lines, which the import reads back and other systems can use.
//
// It reads a private view, so only the schema's owner can run it. That is also why its statements are not in the
// package db, which holds what the roles may call.
package exporter

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/pglatch/pglatch/db"
	"github.com/pglatch/pglatch/internal/cli/output"
	"github.com/pglatch/pglatch/internal/credential/password"
)

// account is one line of the output.
type account struct {
	ID           uuid.UUID `json:"id"`
	Email        string    `json:"email"`
	CreatedAt    time.Time `json:"created_at"`
	HasPassword  bool      `json:"has_password"`
	PasswordHash *string   `json:"password_hash"`
	// Normalization is "NFC" if a password must be put in that form before it is compared.
	Normalization *string `json:"password_normalization"`
	MustReset     bool    `json:"password_reset_required"`
	Disabled      bool    `json:"disabled"`
	SecondFactor  bool    `json:"second_factor"`
}

// Summary counts the accounts that were written, and those of them whose second factor was left behind.
type Summary struct{ Accounts, SecondFactor int }

// Run writes the accounts. They come from one statement, and so from one snapshot, a row at a time.
func Run(ctx context.Context, pool *pgxpool.Pool, to io.Writer, reason string) (Summary, error) {
	// Commit the record first, so that an export that is cut short has one too.
	if err := pgx.BeginFunc(ctx, pool, func(tx pgx.Tx) error { return record(ctx, tx, reason) }); err != nil {
		return Summary{}, err
	}
	rows, err := pool.Query(ctx,
		"SELECT id, email, created_at, password_hash, must_reset, disabled, second_factor FROM latch._exported_accounts")
	if err != nil {
		return Summary{}, err
	}
	var a account
	var summary Summary
	buffer := bufio.NewWriter(to)
	_, err = pgx.ForEachRow(rows, []any{&a.ID, &a.Email, &a.CreatedAt, &a.PasswordHash, &a.MustReset, &a.Disabled, &a.SecondFactor}, func() error {
		summary.Accounts++
		if a.SecondFactor {
			summary.SecondFactor++
		}
		return output.JSON(buffer, portable(a))
	})
	if err == nil {
		err = buffer.Flush()
	}
	if err != nil {
		return Summary{}, fmt.Errorf("the export is incomplete: %w", err)
	}
	return summary, nil
}

func record(ctx context.Context, tx pgx.Tx, reason string) error {
	if reason != "" {
		if err := db.New(tx).AnnotateActions(ctx, db.AnnotateActionsParams{Reason: reason}); err != nil {
			return err
		}
	}
	_, err := tx.Exec(ctx, "INSERT INTO latch.admin_actions (action, policy) VALUES ('export_accounts', 'login')")
	return err
}

// portable turns a stored account into one that says nothing in Latch's private terms.
func portable(a account) account {
	a.CreatedAt = a.CreatedAt.UTC()
	if a.PasswordHash != nil {
		hash, normalised := password.Export(*a.PasswordHash)
		a.HasPassword, a.PasswordHash = true, &hash
		if normalised {
			a.Normalization = new("NFC")
		}
	}
	return a
}
