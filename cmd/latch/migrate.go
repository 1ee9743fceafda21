package main

import (
	"context"
	"fmt"
	"os"

	"github.com/pglatch/pglatch/internal/operate/show"
	"github.com/pglatch/pglatch/internal/store"
)

type migrateCommand struct {
	Print bool `help:"Write the migrations as one script to pipe into psql instead. Needs no database. Stock goose works too, from a clone: run CREATE SCHEMA latch_migrations, and then goose -dir sql/migrations -table latch_migrations.latch_goose_version postgres URL up. Do not leave out -table: sharing your app's would silently skip migrations. All three ways record their work in that table and skip what is applied, so they can be mixed. Each needs a direct connection, as a user who may create schemas."`
}

func (c *migrateCommand) Run(ctx context.Context, target *target) error {
	if c.Print {
		script, err := store.Script()
		if err != nil {
			return err
		}
		_, err = fmt.Print(script)
		return err
	}
	return target.withURL(ctx, func(url string) error {
		applied, err := store.MigrateReporting(ctx, url, printNotice)
		for _, name := range applied {
			fmt.Println("Applied", name)
		}
		if err == nil {
			fmt.Printf("The database has every migration up to %d.\n", store.Version())
		}
		return err
	})
}

// printNotice escapes a migration's notice, which can quote what another connection calls itself.
func printNotice(notice string) { fmt.Fprintln(os.Stderr, show.Text(notice)) }
