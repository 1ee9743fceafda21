// Package upgrade tests that a database made by each earlier release can be migrated while it is in use, and that
// the release's programs go on working afterwards. The tests build those programs from git's history.
//
// The benchmarks share its list of releases and its stream of calls.
package upgrade

import (
	"database/sql"
	"io/fs"
	"testing"

	"github.com/pressly/goose/v3"

	"github.com/pglatch/pglatch/internal/store"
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
}

// Install replaces the database's schema, and all that it holds, with the release's.
// It needs no history, since released migrations never change.
func (r Release) Install(t testing.TB, db *pgtest.DB) {
	t.Helper()
	db.Exec(pgtest.Owner, "DROP SCHEMA IF EXISTS latch CASCADE; DROP TABLE IF EXISTS "+store.VersionTable)
	files, err := fs.Sub(latchsql.Migrations, "migrations")
	check.NoError(t, err)
	conn, err := sql.Open("pgx", db.URL(pgtest.Owner))
	check.NoError(t, err)
	defer conn.Close()
	provider, err := goose.NewProvider(goose.DialectPostgres, conn, files, goose.WithTableName(store.VersionTable))
	check.NoError(t, err)
	_, err = provider.UpTo(t.Context(), int64(r.Schema))
	check.NoError(t, err)
}
