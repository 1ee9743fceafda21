package main

import (
	"database/sql"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/pressly/goose/v3"

	"github.com/pglatch/pglatch/internal/store"
	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/pgtest"
	"github.com/pglatch/pglatch/internal/test/upgrade"
)

// These tests check that Latch is a good guest in an app's database.

func expectNothingInPublic(t *testing.T, db *pgtest.DB) {
	t.Helper()
	check.Equal(t, "objects in public", db.Count("pg_depend WHERE refobjid = 'public'::regnamespace"), 0)
	dump := succeeds(t, exec.Command(pgtest.Need(t, "pg_dump"), "-N", "latch*", db.URL(pgtest.Nobody)), "")
	check.Equal(t, "the app's dump mentions Latch", strings.Contains(dump, "latch"), false)
	expectSchemaOK(t, db)
}

func TestLatchKeepsNothingInPublic(t *testing.T) {
	t.Parallel()
	expectNothingInPublic(t, pgtest.New(t))
	for _, release := range upgrade.Releases {
		db := pgtest.New(t)
		release.Install(t, db)
		succeeds(t, as(t, db, pgtest.Owner, "migrate"), "")
		expectNothingInPublic(t, db)
	}
}

func TestTheReleasedGooseCommandWorksUntilMigrateMovesItsTable(t *testing.T) {
	t.Parallel()
	db := pgtest.New(t)
	upgrade.Release{Schema: store.Version()}.Install(t, db)
	check.Contains(t, "doctor", schemaReport(t, db, pgtest.Monitor), "note:    the version table is in public")

	conn, err := sql.Open("pgx", db.URL(pgtest.Owner))
	check.NoError(t, err)
	defer conn.Close()
	released, err := goose.NewProvider(goose.DialectPostgres, conn, os.DirFS("../../sql/migrations"),
		goose.WithTableName(upgrade.ReleasedVersionTable))
	check.NoError(t, err)
	_, err = released.Down(t.Context())
	check.Equal(t, "goose down", pgtest.SQLState(err), "0A000")

	succeeds(t, as(t, db, pgtest.Owner, "migrate"), "")
	expectNothingInPublic(t, db)

	db.Exec(pgtest.Owner, "CREATE TABLE "+upgrade.ReleasedVersionTable+" (LIKE "+versions+")")
	succeeds(t, as(t, db, pgtest.Owner, "migrate"), "")
	expectNothingInPublic(t, db)
}

func TestASchemaOnlyCopyIsNamedWithItsOneFix(t *testing.T) {
	t.Parallel()
	const fix = "DROP SCHEMA latch CASCADE"
	dump := exec.Command(pgtest.Need(t, "pg_dump"), "--schema-only", "--no-privileges", "--no-owner", pgtest.New(t).URL(pgtest.Owner))
	db := pgtest.Empty(t)
	succeeds(t, exec.Command(pgtest.Need(t, "psql"), "-Xq", "-v", "ON_ERROR_STOP=1", db.URL(pgtest.Owner)), succeeds(t, dump, ""))

	check.Contains(t, "migrate", refuses(t, as(t, db, pgtest.Owner, "migrate"), "", "an empty copy"), fix)
	check.Equal(t, "doctor's problems", strings.Count(refuses(t, as(t, db, pgtest.Owner, "doctor"), "", fix), "problem:"), 1)

	db.Exec(pgtest.Owner, fix)
	succeeds(t, as(t, db, pgtest.Owner, "migrate"), "")
	expectSchemaOK(t, db)
	check.Equal(t, "a claim", pgtest.Value[bool](db, pgtest.App, "SELECT compare FROM latch.claim_login_attempt('ada')"), true)
}
