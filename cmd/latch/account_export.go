package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/jackc/pgerrcode"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/pglatch/pglatch/internal/cli/exporter"
	"github.com/pglatch/pglatch/internal/store"
)

type accountExportCommand struct {
	reasonFlag `embed:""`
}

// Help is the reference that docs/import.md points to.
func (c *accountExportCommand) Help() string {
	return `It needs the owner, who ran latch migrate: no latch_ role is enough.

Each line on standard output has id, email, created_at, has_password, password_hash, password_normalization,
password_reset_required, disabled and second_factor. Where password_normalization is NFC, put a password in that Unicode
form before comparing it. second_factor marks an account that has TOTP or requires a passkey; neither is exported.

The accounts come from one snapshot, in no order. The export is recorded in admin_log, so it needs the primary.`
}

func (c *accountExportCommand) Run(ctx context.Context, target *target) error {
	return target.withPool(ctx, func(pool *pgxpool.Pool) error {
		summary, err := exporter.Run(ctx, pool, os.Stdout, c.Reason)
		if store.State(err) == pgerrcode.InsufficientPrivilege {
			return errors.New("an export holds every password hash, so no Latch role may make one: connect as the owner, who ran latch migrate")
		} else if err != nil {
			return err
		}
		fmt.Fprintf(os.Stderr, "Accounts exported: %d (%d with a second factor, which does not travel)\n", summary.Accounts, summary.SecondFactor)
		return nil
	})
}
