package store

import (
	"context"
	dbsql "database/sql"
	"errors"
	"fmt"
	"io/fs"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
	"github.com/pressly/goose/v3/lock"

	"github.com/pglatch/pglatch/sql"
)

// Migrate applies the pending migrations and returns their file names. It first mends a version table that disagrees
// with the schema, where that is safe. It waits up to five minutes for another migration of the same database to end.
func Migrate(ctx context.Context, databaseURL string) (applied []string, err error) {
	return MigrateReporting(ctx, databaseURL, func(string) {})
}

// MigrateReporting is Migrate, and calls report with what it mends or waits for, as that happens.
func MigrateReporting(ctx context.Context, databaseURL string, report func(notice string)) (applied []string, err error) {
	// The pool's parser, so that the server's URL may be used as it is, pool_max_conns and all.
	config, err := pgxpool.ParseConfig(databaseURL)
	if err != nil {
		return nil, errNotAURL
	}
	config.ConnConfig.DefaultQueryExecMode = pgx.QueryExecModeExec
	config.ConnConfig.OnNotice = func(_ *pgconn.PgConn, notice *pgconn.Notice) { report(notice.Message) }
	db := stdlib.OpenDB(*config.ConnConfig)
	defer func() { err = errors.Join(err, db.Close()) }()

	if err = mendVersionTable(ctx, db, report); err == nil {
		applied, err = applyPending(ctx, db)
	}
	// The driver leaves hints out, and a migration's hint is what a DBA must run.
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok && refusal.Hint != "" {
		err = fmt.Errorf("%w\n%s", err, refusal.Hint)
	}
	return applied, err
}

func applyPending(ctx context.Context, db *dbsql.DB) (applied []string, err error) {
	var lockID int64
	if err := db.QueryRowContext(ctx, "SELECT "+lockKey).Scan(&lockID); err != nil {
		return nil, err
	}
	locker, err := lock.NewPostgresSessionLocker(lock.WithLockID(lockID), lock.WithLockTimeout(1, 300))
	if err != nil {
		return nil, err
	}
	files, err := fs.Sub(sql.Migrations, "migrations")
	if err != nil {
		return nil, err
	}
	provider, err := goose.NewProvider(goose.DialectPostgres, db, files,
		goose.WithTableName(VersionTable), goose.WithSessionLocker(locker), goose.WithDisableGlobalRegistry(true))
	if err != nil {
		return nil, err
	}
	results, err := provider.Up(ctx)
	if partial, ok := errors.AsType[*goose.PartialError](err); ok {
		results, err = partial.Applied, fmt.Errorf("%s: %w", partial.Failed.Source.Path, partial.Err)
	}
	for _, result := range results {
		applied = append(applied, result.Source.Path)
	}
	return applied, err
}
