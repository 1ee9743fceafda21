// Package upgrade tests that a database made by each earlier release can be migrated while it is in use, and that
// what it stored and the apps that call its gate go on working. So must the last release's server, throughout. An
// older server is stopped for the upgrade. The tests build the releases' programs from git's history.
//
// The benchmarks share its list of releases and its stream of calls.
package upgrade

import (
	"database/sql"
	"io/fs"
	"testing"

	"github.com/pressly/goose/v3"

	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/pgtest"
	latchsql "github.com/pglatch/pglatch/sql"
)

// Release is a published version of Latch.
type Release struct {
	Commit string
	// Schema is the number of its last migration.
	Schema int
}

// Releases lists the releases to upgrade from, oldest first. A commit cannot name itself, so each is added once it is published.
var Releases = []Release{
	{Commit: "a0c2e36", Schema: 3},
	{Commit: "5eb3d02", Schema: 6},
}

const (
	// ReleasedVersionTable is where those releases record their migrations.
	ReleasedVersionTable = "public.latch_goose_version"
	// BeforeGoose is what docs/changelog.md has a user of stock goose run first.
	BeforeGoose = `CREATE SCHEMA IF NOT EXISTS latch_migrations;
ALTER TABLE IF EXISTS public.latch_goose_version SET SCHEMA latch_migrations;`
	// Uninstall removes Latch, of whichever release.
	Uninstall = "DROP SCHEMA IF EXISTS latch, latch_migrations CASCADE; DROP TABLE IF EXISTS " + ReleasedVersionTable
)

// Install replaces the database's schema, and all that it holds, with the release's.
// It needs no history, since released migrations never change.
func (r Release) Install(t testing.TB, db *pgtest.DB) {
	t.Helper()
	db.Exec(pgtest.Owner, Uninstall)
	files, err := fs.Sub(latchsql.Migrations, "migrations")
	check.NoError(t, err)
	conn, err := sql.Open("pgx", db.URL(pgtest.Owner))
	check.NoError(t, err)
	defer conn.Close()
	provider, err := goose.NewProvider(goose.DialectPostgres, conn, files, goose.WithTableName(ReleasedVersionTable))
	check.NoError(t, err)
	_, err = provider.UpTo(t.Context(), int64(r.Schema))
	check.NoError(t, err)
}
