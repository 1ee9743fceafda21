package main

import (
	"context"
	"fmt"

	"github.com/pglatch/pglatch/internal/schema"
)

type migrateCommand struct {
	Print bool `help:"Write the migrations as one psql script instead. Needs no database."`
}

func (c *migrateCommand) Run(ctx context.Context, target *target) error {
	if c.Print {
		script, err := schema.Script()
		if err != nil {
			return err
		}
		_, err = fmt.Print(script)
		return err
	}
	return target.withURL(ctx, func(url string) error {
		applied, err := schema.Migrate(ctx, url)
		for _, name := range applied {
			fmt.Println("Applied", name)
		}
		if err == nil {
			fmt.Printf("The database has every migration up to %d.\n", schema.Version())
		}
		return err
	})
}
