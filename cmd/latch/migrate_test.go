package main

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/pglatch/pglatch/internal/store"
	"github.com/pglatch/pglatch/internal/test/pgtest"
	"github.com/pglatch/pglatch/internal/test/servertest"
)

func expectMigrated(t *testing.T, db *pgtest.DB) {
	t.Helper()
	if err := store.Check(t.Context(), db.Pool(pgtest.Owner)); err != nil {
		t.Error(err)
	}
	if output := succeeds(t, as(t, db, pgtest.Owner, "migrate"), ""); strings.Contains(output, "Applied") {
		t.Errorf("there was more to do:\n%s", output)
	}
}

func TestMigrateInstallsOnce(t *testing.T) {
	t.Parallel()
	db := pgtest.Empty(t)
	output := succeeds(t, as(t, db, pgtest.Owner, "migrate"), "")
	if strings.Count(output, "Applied") != store.Version() {
		t.Errorf("want %d migrations named:\n%s", store.Version(), output)
	}
	expectMigrated(t, db)
}

func TestThePrintedScriptInstallsThroughPsql(t *testing.T) {
	t.Parallel()
	psql, db := pgtest.Need(t, "psql"), pgtest.Empty(t)
	script := succeeds(t, servertest.Command(t, nil, "migrate", "--print"), "")
	succeeds(t, exec.Command(psql, "-X", "-v", "ON_ERROR_STOP=1", db.URL(pgtest.Owner)), script)
	expectMigrated(t, db)
}

func TestMigrateWithoutADatabaseNamesTheSetting(t *testing.T) {
	t.Parallel()
	refuses(t, servertest.Command(t, nil, "migrate"), "", "DATABASE_URL")
}
