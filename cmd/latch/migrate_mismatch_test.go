package main

import (
	"database/sql"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/pressly/goose/v3"

	"github.com/pglatch/pglatch/internal/store"
	"github.com/pglatch/pglatch/internal/test/pgtest"
	"github.com/pglatch/pglatch/internal/test/servertest"
	"github.com/pglatch/pglatch/internal/test/upgrade"
)

const (
	versions   = store.VersionTable
	dropSchema = "DROP SCHEMA latch CASCADE;"
	// asRailsLoadsIt is the version table of a schema.rb, which has no rows and no identity.
	asRailsLoadsIt = "DELETE FROM " + versions + "; ALTER TABLE " + versions + " ALTER id DROP IDENTITY;"
)

func init() {
	// What the goose command does with its -table flag.
	goose.SetTableName(versions)
	goose.SetLogger(goose.NopLogger())
}

// stockGoose runs what the goose command runs.
func stockGoose(t *testing.T, db *pgtest.DB, command string, args ...string) error {
	conn, err := sql.Open("pgx", db.URL(pgtest.Owner))
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	return goose.RunContext(t.Context(), command, conn, "../../sql/migrations", args...)
}

// expectEveryVersion checks the rows' order too, since stock goose takes the last for the current version.
func expectEveryVersion(t *testing.T, db *pgtest.DB) {
	t.Helper()
	got := pgtest.Values[int](db, pgtest.Owner, "SELECT version_id FROM "+versions+" ORDER BY id")
	if want := pgtest.Values[int](db, pgtest.Owner, "SELECT generate_series(0, $1::integer)", store.Version()); !slices.Equal(got, want) {
		t.Errorf("the version table has %v, want %v", got, want)
	}
}

// schemaReport returns what doctor prints for its first check. Others fail on a test's server, which has fsync off.
func schemaReport(t *testing.T, db *pgtest.DB, role pgtest.Role) string {
	t.Helper()
	output, _ := run(t, as(t, db, role, "doctor"), "")
	report, _, _ := strings.Cut(output, "\ngrants")
	return report
}

func expectSchemaOK(t *testing.T, db *pgtest.DB) {
	t.Helper()
	expectEveryVersion(t, db)
	if report := schemaReport(t, db, pgtest.Monitor); report != "schema      ok" {
		t.Errorf("doctor says:\n%s", report)
	}
}

func TestGooseDownAndResetRefuse(t *testing.T) {
	t.Parallel()
	db := pgtest.New(t)
	for _, command := range [][]string{{"down"}, {"reset"}, {"redo"}, {"down-to", "0"}} {
		if err := stockGoose(t, db, command[0], command[1:]...); pgtest.SQLState(err) == "" {
			t.Errorf("goose %s was not refused by the migration: %v", command[0], err)
		}
		expectEveryVersion(t, db)
	}
}

func TestDoctorSeesAVersionTableThatDisagreesAndMigrateMendsIt(t *testing.T) {
	t.Parallel()
	gooseOnTheFirstRelease := func(command string) func(*testing.T, *pgtest.DB) {
		return func(t *testing.T, db *pgtest.DB) {
			upgrade.Releases[0].Install(t, db)
			db.Exec(pgtest.Owner, upgrade.BeforeGoose)
			db.Exec(pgtest.Admin, "INSERT INTO latch.policies (name) VALUES ('mine')")
			if err := stockGoose(t, db, command); err != nil {
				t.Fatal(err)
			}
		}
	}
	statements := func(sql string) func(*testing.T, *pgtest.DB) {
		return func(_ *testing.T, db *pgtest.DB) { db.Exec(pgtest.Owner, sql) }
	}
	const noSchema = "without Latch's schema"
	for name, c := range map[string]struct {
		damage  func(*testing.T, *pgtest.DB)
		problem string
	}{
		"down under the first release":  {gooseOnTheFirstRelease("down"), "lacks 3"},
		"reset under the first release": {gooseOnTheFirstRelease("reset"), "lacks 1, 2, 3"},
		"early rows removed":            {statements("DELETE FROM " + versions + " WHERE version_id IN (1, 2, 3)"), "lacks 1, 2, 3"},
		"every row removed":             {statements("DELETE FROM " + versions), "lacks 0, 1, 2, 3"},
		"no version table":              {statements("DROP TABLE " + versions), "is missing"},
		"a full table and no schema":    {statements(dropSchema), noSchema},
		"an empty table and no schema":  {statements(dropSchema + asRailsLoadsIt), noSchema},
		"an empty table and schema":     {statements(dropSchema + asRailsLoadsIt + "CREATE SCHEMA latch"), noSchema},
	} {
		for _, way := range []string{"latch", "psql"} {
			t.Run(name+"/"+way, func(t *testing.T) {
				db := pgtest.New(t)
				db.Exec(pgtest.Admin, "INSERT INTO latch.policies (name) VALUES ('mine')")
				c.damage(t, db)
				refuses(t, as(t, db, pgtest.Owner, "doctor"), "", c.problem)

				migrate, script := as(t, db, pgtest.Owner, "migrate"), ""
				if way == "psql" {
					migrate = exec.Command(pgtest.Need(t, "psql"), "-Xq", db.URL(pgtest.Owner))
					script = succeeds(t, servertest.Command(t, nil, "migrate", "--print"), "")
				}
				if output := succeeds(t, migrate, script); !strings.Contains(output, c.problem) {
					t.Errorf("it did not say what it mended:\n%s", output)
				}
				expectSchemaOK(t, db)
				kept := pgtest.Value[bool](db, pgtest.Monitor, "SELECT EXISTS (SELECT FROM latch.policies WHERE name = 'mine')")
				if kept != (c.problem != noSchema) {
					t.Errorf("the schema's rows were kept: %t", kept)
				}
			})
		}
	}
}

func TestMigrateNamesTheFixForWhatItCannotSafelyMend(t *testing.T) {
	t.Parallel()
	const dropFunction = "DROP FUNCTION latch.schema_version;"
	for name, c := range map[string]struct{ damage, fix string }{
		"an older schema":               {"INSERT INTO " + versions + " (version_id, is_applied) SELECT generate_series(4, " + strconv.Itoa(store.Version()) + "), true", "DELETE FROM"},
		"no functions":                  {dropFunction, "DROP SCHEMA"},
		"no functions and no rows":      {dropFunction + asRailsLoadsIt, "DROP SCHEMA"},
		"no functions and no table yet": {dropFunction + "DROP TABLE " + versions, "DROP SCHEMA"},
	} {
		t.Run(name, func(t *testing.T) {
			db := pgtest.New(t)
			upgrade.Releases[0].Install(t, db)
			db.Exec(pgtest.Owner, upgrade.BeforeGoose+c.damage)
			refuses(t, as(t, db, pgtest.Owner, "doctor"), "", c.fix)
			output := refuses(t, as(t, db, pgtest.Owner, "migrate"), "", c.fix)
			fix := regexp.MustCompile(`run (.*) and then latch migrate`).FindStringSubmatch(output)
			if fix == nil {
				t.Fatalf("no statement to run in:\n%s", output)
			}
			db.Exec(pgtest.Owner, fix[1])
			succeeds(t, as(t, db, pgtest.Owner, "migrate"), "")
			expectSchemaOK(t, db)
		})
	}
}

// Only a release's last migration can refuse goose's down, so an interrupted one may lose its last row as well.
func TestMigrateFinishesWhatWasInterrupted(t *testing.T) {
	t.Parallel()
	for version := 1; version < store.Version(); version++ {
		for _, down := range []bool{false, true} {
			if down && version < upgrade.Releases[0].Schema {
				continue
			}
			db := pgtest.New(t)
			upgrade.Release{Schema: version}.Install(t, db)
			if report := schemaReport(t, db, pgtest.Owner); strings.Contains(report, "version table") {
				t.Errorf("after migration %d, doctor says:\n%s", version, report)
			}
			if down {
				db.Exec(pgtest.Owner, "DELETE FROM "+upgrade.ReleasedVersionTable+" WHERE version_id = $1", version)
			}
			succeeds(t, as(t, db, pgtest.Owner, "migrate"), "")
			expectSchemaOK(t, db)
		}
	}
}

func TestDoctorAsMonitorComparesTheVersionTableOrSaysThatItCannot(t *testing.T) {
	t.Parallel()
	db := pgtest.New(t)
	for _, step := range []struct{ change, want string }{
		{"DELETE FROM " + versions + " WHERE version_id = 2", "lacks 2"},
		{"REVOKE ALL ON " + versions + " FROM latch_monitor", "note:    this role may not read"},
		{"DROP TABLE " + versions, "is missing"},
	} {
		db.Exec(pgtest.Owner, step.change)
		if report := schemaReport(t, db, pgtest.Monitor); !strings.Contains(report, step.want) {
			t.Errorf("after %s, doctor does not say %q:\n%s", step.change, step.want, report)
		}
	}
}
