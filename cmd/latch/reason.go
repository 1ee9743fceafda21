package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/pglatch/pglatch/db"
	"github.com/pglatch/pglatch/internal/store"
)

type reasonFlag struct {
	Reason string `placeholder:"TEXT" help:"Why, for latch.admin_log."`
}

// noted makes a change in one transaction, under the reason.
func (f reasonFlag) noted(ctx context.Context, pool *pgxpool.Pool, change func(*db.Queries) error) error {
	return store.WithNote(ctx, pool, store.Note{Reason: f.Reason}, change)
}

// act makes a change under the reason, and prints the lines that it returns once it is committed.
func (f reasonFlag) act(ctx context.Context, target *target, role string, change func(*db.Queries) ([]string, error)) error {
	var lines []string
	err := target.withPool(ctx, func(pool *pgxpool.Pool) error {
		return f.noted(ctx, pool, func(queries *db.Queries) (err error) {
			lines, err = change(queries)
			return err
		})
	})
	if err != nil {
		return target.nameRole(role, err)
	}
	_, err = fmt.Println(strings.Join(lines, "\n"))
	return err
}
