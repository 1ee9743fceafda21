package store

import (
	"context"
	dbsql "database/sql"
	"errors"
	"fmt"
	"io/fs"
	"path"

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
//
// A version table that is missing or lacks rows gets the schema's version. One with no schema, as Rails' schema.rb makes,
// means a fresh install. A schema that is older than the table says, or has no functions or no rows, is an error that names the fix.
// A version table in public is moved out of it. The psql script does the same; stock goose does not.
//
// What ALTER DEFAULT PRIVILEGES adds to a new object is taken back. An upgrade keeps every grant on what existed.
// A user with only SELECT on latch.accounts, such as a backup's, also keeps its default SELECT on new tables.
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
	for _, migration := range migrations() {
		name := path.Base(migration.path)
		err := apply(ctx, db, migration)
		if partial, ok := errors.AsType[*goose.PartialError](err); ok {
			err = partial.Err
		}
		if err == nil {
			applied = append(applied, name)
		} else if !errors.Is(err, goose.ErrAlreadyApplied) {
			return applied, fmt.Errorf("%s: %w", name, err)
		}
	}
	return applied, nil
}

// apply holds the migration's own lock, and no other, from seeing that it is pending until it is recorded.
func apply(ctx context.Context, db *dbsql.DB, migration migration) error {
	key := lockKey
	if migration.buildsIndexes() {
		key = buildLockKey
	}
	var lockID int64
	if err := db.QueryRowContext(ctx, "SELECT "+key).Scan(&lockID); err != nil {
		return err
	}
	locker, err := lock.NewPostgresSessionLocker(lock.WithLockID(lockID), lock.WithLockTimeout(1, 300))
	if err != nil {
		return err
	}
	files, err := fs.Sub(sql.Migrations, "migrations")
	if err != nil {
		return err
	}
	provider, err := goose.NewProvider(goose.DialectPostgres, db, files,
		goose.WithTableName(VersionTable), goose.WithSessionLocker(locker), goose.WithDisableGlobalRegistry(true))
	if err != nil {
		return err
	}
	_, err = provider.ApplyVersion(ctx, int64(migration.version), true)
	return err
}
