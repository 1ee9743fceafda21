// Package store connects to PostgreSQL, installs Latch's SQL, checks that it is there, and prunes expired rows.
//
// Migrations only go forward. Migrate, the stock goose command and the psql
// script all record them in one table and queue behind the same advisory locks, so a
// database may be migrated by any mix of the three.
package store

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"

	"github.com/jackc/pgerrcode"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/pressly/goose/v3"

	"github.com/pglatch/pglatch/sql"
)

// VersionTable has a schema of its own, so that Latch keeps nothing among the app's tables. It cannot be in the schema
// latch, because goose makes it before the first migration creates that.
const VersionTable = "latch_migrations.latch_goose_version"

// lockKey is the advisory lock that every migration takes first.
const lockKey = "hashtext('latch migration')"

// buildLockKey takes its place in a migration that builds indexes concurrently. It is polled for, never queued for:
// a build waits for every older statement, so it would deadlock with one that waited for the builder's lock.
const buildLockKey = "hashtext('latch index build')"

// ErrOutdated means that the database lacks migrations that this program needs.
var ErrOutdated = errors.New("the database needs `latch migrate`")

// Version returns the number of the newest embedded migration.
func Version() int {
	all := migrations()
	return all[len(all)-1].version
}

// Check returns an error that names the fix unless the database's schema is at
// least as new as this program's. It changes nothing.
func Check(ctx context.Context, pool *pgxpool.Pool) error {
	var installed int
	err := WithPoolerAdvice(pool).QueryRow(ctx, "SELECT latch.schema_version()").Scan(&installed)
	if _, atConnect := errors.AsType[*pgconn.ConnectError](err); atConnect {
		return fmt.Errorf("cannot reach the database: %w", err)
	}
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		switch refusal.Code {
		case pgerrcode.InvalidSchemaName, pgerrcode.UndefinedFunction:
			return fmt.Errorf("%w: Latch's schema is not installed", ErrOutdated)
		case pgerrcode.InsufficientPrivilege:
			advice := GrantAdvice("latch_server", pool.Config().ConnConfig.User)
			return fmt.Errorf("this database role needs one of Latch's; for a server, %s: %w", advice, err)
		}
	}
	if err != nil {
		return fmt.Errorf("read the schema's version: %w", err)
	}
	if installed < Version() {
		return fmt.Errorf("%w: its schema is version %d and this program needs %d", ErrOutdated, installed, Version())
	}
	return nil
}

type migration struct {
	path    string
	version int
	body    string
}

// buildsIndexes reports whether the migration runs outside a transaction, as a concurrent build must.
func (m migration) buildsIndexes() bool { return strings.Contains(m.body, "-- +goose NO TRANSACTION") }

// migrations lists the embedded files, oldest first.
func migrations() []migration {
	paths, _ := fs.Glob(sql.Migrations, "migrations/*.sql") // The pattern is well formed.
	all := make([]migration, len(paths))
	for i, file := range paths {
		version, err := goose.NumericComponent(path.Base(file))
		if err != nil {
			panic(fmt.Sprintf("embedded migration %s: %v", file, err))
		}
		body, _ := sql.Migrations.ReadFile(file) // It has just been listed.
		all[i] = migration{path: file, version: int(version), body: string(body)}
	}
	return all
}
