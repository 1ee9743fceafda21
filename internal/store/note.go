package store

import (
	"context"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/pglatch/pglatch/db"
)

// Note is what admin_log records beside an action. Either part may be empty.
type Note struct {
	Reason string
	// Operator names the person behind a database user that several share.
	Operator string
}

// WithNote runs act in one transaction, whose rows in admin_log all carry the note. A note needs latch_support
// or latch_admin. Nothing has taken effect until it returns nil, so report success after it and not from act.
func WithNote(ctx context.Context, pool *pgxpool.Pool, note Note, act func(*db.Queries) error) error {
	return pgx.BeginFunc(ctx, pool, func(tx pgx.Tx) error {
		queries := db.New(tx)
		if note != (Note{}) {
			if err := queries.AnnotateActions(ctx, db.AnnotateActionsParams(note)); err != nil {
				return err
			}
		}
		return act(queries)
	})
}
