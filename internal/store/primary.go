package store

import (
	"context"
	"errors"
	"sync/atomic"

	"github.com/jackc/pgerrcode"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
)

// ErrReadOnly means that a pool, which has had a write refused, found no server that takes writes.
var ErrReadOnly = errors.New("the database is a standby or is read-only")

// primaryFinder moves a pool off a server that cannot write. A pool that only reads may stay on a standby. Once a
// write is refused, the pool drops its connections and accepts only servers that take writes.
type primaryFinder struct {
	pool       atomic.Pointer[pgxpool.Pool]
	needsWrite atomic.Bool
}

func (f *primaryFinder) attach(config *pgconn.Config) {
	staysOpen, validateAsURLSays := config.OnPgError, config.ValidateConnect
	config.OnPgError = func(conn *pgconn.PgConn, failure *pgconn.PgError) bool {
		if failure.Code == pgerrcode.ReadOnlySQLTransaction || failure.Code == pgerrcode.DiskFull {
			f.needsWrite.Store(true)
			if pool := f.pool.Load(); pool != nil {
				pool.Reset() // Connections in use are closed as they are given back.
			}
		}
		return staysOpen(conn, failure)
	}
	config.ValidateConnect = func(ctx context.Context, conn *pgconn.PgConn) error {
		if f.needsWrite.Load() {
			if err := refuseReadOnly(ctx, conn); err != nil {
				return err
			}
		}
		if validateAsURLSays != nil {
			return validateAsURLSays(ctx, conn)
		}
		return nil
	}
}

// refuseReadOnly makes pgx close a connection that cannot write and try the URL's next host or address.
//
// It leaves that connection's transaction open. PgBouncer then discards its own connection to the server too, where
// it would otherwise hand the same one to the next client.
func refuseReadOnly(ctx context.Context, conn *pgconn.PgConn) error {
	results, err := conn.Exec(ctx, "BEGIN; SHOW transaction_read_only").ReadAll()
	if err != nil {
		return err
	}
	if string(results[1].Rows[0][0]) == "on" {
		return ErrReadOnly
	}
	return conn.Exec(ctx, "ROLLBACK").Close()
}
