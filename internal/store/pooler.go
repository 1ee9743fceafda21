package store

import (
	"context"
	"fmt"

	"github.com/jackc/pgerrcode"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/pglatch/pglatch/db"
)

const poolerFix = "behind a pooler in transaction mode, such as PgBouncer, add default_query_exec_mode=exec to --database-url"

// advise adds the fix to an error that a pooler caused by losing a prepared statement. A check at start could miss
// such a pooler, which loses statements only when it happens to swap connections.
func advise(err error) error {
	if state := State(err); state == pgerrcode.DuplicatePreparedStatement || state == pgerrcode.InvalidSQLStatementName {
		return fmt.Errorf("%w; %s", err, poolerFix)
	}
	return err
}

// WithPoolerAdvice returns conn with the fix added to each error that a pooler causes.
func WithPoolerAdvice(conn db.DBTX) db.DBTX { return advised{conn} }

type advised struct{ conn db.DBTX }

func (a advised) Exec(ctx context.Context, sql string, args ...any) (pgconn.CommandTag, error) {
	tag, err := a.conn.Exec(ctx, sql, args...)
	return tag, advise(err)
}

func (a advised) QueryRow(ctx context.Context, sql string, args ...any) pgx.Row {
	row := a.conn.QueryRow(ctx, sql, args...)
	return scanFunc(func(into ...any) error { return advise(row.Scan(into...)) })
}

func (a advised) Query(ctx context.Context, sql string, args ...any) (pgx.Rows, error) {
	rows, err := a.conn.Query(ctx, sql, args...)
	return advisedRows{rows}, advise(err)
}

type advisedRows struct{ pgx.Rows }

func (r advisedRows) Err() error { return advise(r.Rows.Err()) }
