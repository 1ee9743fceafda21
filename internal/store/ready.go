package store

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgerrcode"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/pglatch/pglatch/db"
)

const readyTimeout = 2 * time.Second

// Ready returns nil, within two seconds, if the schema is current and a claim could be committed.
func Ready(ctx context.Context, pool *pgxpool.Pool) error {
	ctx, cancel := context.WithTimeout(ctx, readyTimeout)
	defer cancel()
	if err := Check(ctx, pool); err != nil {
		return err
	}
	return RehearseClaim(ctx, pool)
}

// RehearseClaim returns nil if a claim could be committed now. A missing synchronous standby makes it wait until ctx
// ends. The pool must come from Connect or Open.
func RehearseClaim(ctx context.Context, pool *pgxpool.Pool) error {
	queries := db.New(WithPoolerAdvice(Replicated{pool}))
	_, err := queries.RehearseClaim(ctx)
	if State(err) == pgerrcode.ReadOnlySQLTransaction {
		// That refusal sent the pool to look for a primary.
		_, err = queries.RehearseClaim(ctx)
	}
	switch {
	case err == nil:
		return nil
	case errors.Is(err, ErrReadOnly):
		err = ErrReadOnly
	case errors.Is(err, context.DeadlineExceeded):
		err = fmt.Errorf("no answer in time, as when a synchronous standby is missing: %w", err)
	}
	return fmt.Errorf("a claim cannot be committed: %w", err)
}
