package store

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
)

const (
	connectTimeout = 5 * time.Second
	// pingTimeout lets a request move on from an idle connection that has died in silence.
	pingTimeout = time.Second
)

// cores follows a container's CPU limit, which runtime.NumCPU does not. It is read before the server adds threads.
var cores = runtime.GOMAXPROCS(0)

// errNotAURL stands in for the parser's error, which can quote the password.
var errNotAURL = errors.New("--database-url is not a PostgreSQL URL such as postgres://user:password@host/database")

// Connect returns a pool without contacting the database.
func Connect(ctx context.Context, url string) (*pgxpool.Pool, error) {
	config, err := pgxpool.ParseConfig(url)
	if err != nil {
		return nil, errNotAURL
	}
	if !strings.Contains(url, "pool_max_conns") {
		// One for each hash in flight, and room for the requests that need none.
		config.MaxConns = int32(cores + 8)
	}
	if config.ConnConfig.ConnectTimeout == 0 {
		config.ConnConfig.ConnectTimeout = connectTimeout
	}
	if config.PingTimeout == 0 {
		config.PingTimeout = pingTimeout
	}
	config.ConnConfig.OnNotice = noteCancelledWait
	finder := new(primaryFinder)
	finder.attach(&config.ConnConfig.Config)
	pool, err := pgxpool.NewWithConfig(ctx, config)
	finder.pool.Store(pool)
	return pool, err
}

// Open returns a pool on a database whose schema is new enough for this program.
func Open(ctx context.Context, url string) (*pgxpool.Pool, error) {
	pool, err := Connect(ctx, url)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, 2*connectTimeout)
	defer cancel()
	if err = pool.Ping(ctx); err != nil {
		err = fmt.Errorf("cannot reach the database; check --database-url: %w", err)
	} else {
		err = Check(ctx, pool)
	}
	if err != nil {
		pool.Close()
		return nil, err
	}
	return pool, nil
}

// State returns the SQLSTATE of an error from PostgreSQL, or "".
func State(err error) string {
	if failure, ok := errors.AsType[*pgconn.PgError](err); ok {
		return failure.Code
	}
	return ""
}
