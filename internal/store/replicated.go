package store

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
)

// When a commit's wait for a synchronous standby is cancelled, PostgreSQL reports success and only warns. A failover
// would give such a claim back, so it must not pay for a comparison.

var errNotReplicated = errors.New("the commit's wait for a synchronous standby was cancelled")

const notReplicated = "latch: not replicated"

func noteCancelledWait(conn *pgconn.PgConn, notice *pgconn.Notice) {
	// The warning has no SQLSTATE of its own, and its text is translated.
	if notice.Routine == "SyncRepWaitForLSN" {
		conn.CustomData()[notReplicated] = true
	}
}

// Replicated is a pool from Connect or Open on which a one-row query, as every claim is, fails after such a warning.
type Replicated struct{ *pgxpool.Pool }

// QueryRow runs the query when its row is scanned.
func (r Replicated) QueryRow(ctx context.Context, sql string, args ...any) pgx.Row {
	return scanFunc(func(into ...any) error {
		return r.AcquireFunc(ctx, func(conn *pgxpool.Conn) error {
			notes := conn.Conn().PgConn().CustomData()
			delete(notes, notReplicated)
			err := conn.QueryRow(ctx, sql, args...).Scan(into...)
			if notes[notReplicated] != nil {
				return errNotReplicated
			}
			return err
		})
	})
}

type scanFunc func(into ...any) error

func (scan scanFunc) Scan(into ...any) error { return scan(into...) }
