package store_test

import (
	"database/sql"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/pressly/goose/v3"

	"github.com/pglatch/pglatch/internal/store"
	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/pgtest"
	"github.com/pglatch/pglatch/internal/test/upgrade"
)

const migrationsDir = "../../sql/migrations"

func TestMain(m *testing.M) {
	// What the goose command does with its -table flag.
	goose.SetTableName(store.VersionTable)
	goose.SetLogger(goose.NopLogger())
	pgtest.Main(m)
}

type migrator func(t *testing.T, url string) error

func withLatch(t *testing.T, url string) error {
	_, err := store.Migrate(t.Context(), url)
	return err
}

// withGoose runs what `goose postgres URL up` runs: no Provider and no session lock.
func withGoose(t *testing.T, url string) error {
	db, err := sql.Open("pgx", url)
	if err != nil {
		return err
	}
	_, _ = db.ExecContext(t.Context(), upgrade.BeforeGoose) // Of several at once, one makes the schema.
	return errors.Join(goose.RunContext(t.Context(), "up", db, migrationsDir), db.Close())
}

func withPsql(psql string) migrator {
	return func(t *testing.T, url string) error {
		script, err := store.Script()
		if err != nil {
			return err
		}
		command := exec.CommandContext(t.Context(), psql, "-Xq", url)
		command.Stdin = strings.NewReader(script)
		if out, err := command.CombinedOutput(); err != nil {
			return fmt.Errorf("%w: %s", err, out)
		}
		return nil
	}
}

func migrators(t *testing.T) map[string]migrator {
	return map[string]migrator{"latch": withLatch, "goose": withGoose, "psql": withPsql(pgtest.Need(t, "psql"))}
}

func migrationFiles(t *testing.T) []string {
	t.Helper()
	paths, err := filepath.Glob(migrationsDir + "/*.sql")
	check.NoError(t, err)
	return paths
}

// pg_dump brackets its output with a random key.
var restrictLine = regexp.MustCompile(`(?m)^\\(un)?restrict .*$`)

// When two gooses race to make their version table, PostgreSQL may number the winner's sequence and key.
var numberedName = regexp.MustCompile(`(latch_goose_version_(id_seq|pkey))\d+`)

// describe returns a database's whole schema, its policies and its recorded versions.
func describe(t *testing.T, db *pgtest.DB) []string {
	t.Helper()
	dump, err := exec.Command(pgtest.Need(t, "pg_dump"), "--schema-only", db.URL(pgtest.Owner)).CombinedOutput()
	if err != nil {
		t.Fatalf("pg_dump: %v: %s", err, dump)
	}
	return slices.Concat(
		strings.Split(restrictLine.ReplaceAllString(numberedName.ReplaceAllString(string(dump), "$1"), ""), "\n"),
		pgtest.Values[string](db, pgtest.Owner, "SELECT name FROM latch.policies ORDER BY name"),
		pgtest.Values[string](db, pgtest.Owner, "SELECT DISTINCT (version_id, is_applied)::text FROM "+store.VersionTable+" ORDER BY 1"),
	)
}

func wantSameAsTemplate(t *testing.T, db *pgtest.DB) {
	t.Helper()
	got, want := describe(t, db), describe(t, pgtest.New(t))
	for i := range min(len(got), len(want)) {
		if got[i] != want[i] {
			t.Fatalf("line %d of the schema is %q, want %q", i+1, got[i], want[i])
		}
	}
	if len(got) != len(want) {
		t.Fatalf("the schema has %d lines, want %d", len(got), len(want))
	}
}

func TestEveryWayOfMigratingGivesTheSameSchema(t *testing.T) {
	all := migrators(t)
	for name, migrate := range all {
		t.Run(name, func(t *testing.T) {
			db := pgtest.Empty(t)
			check.NoError(t, migrate(t, db.URL(pgtest.Owner)))
			for _, again := range all {
				check.NoError(t, again(t, db.URL(pgtest.Owner)))
			}
			wantSameAsTemplate(t, db)
			recorded := pgtest.Value[int](db, pgtest.Owner, "SELECT count(*) FROM "+store.VersionTable+" WHERE version_id > 0")
			if want := len(migrationFiles(t)); recorded != want {
				t.Errorf("%d migrations recorded, want %d", recorded, want)
			}
		})
	}
}

func together(t *testing.T, db *pgtest.DB, all ...migrator) []error {
	failures := make([]error, len(all))
	var group sync.WaitGroup
	for i, migrate := range all {
		group.Go(func() { failures[i] = migrate(t, db.URL(pgtest.Owner)) })
	}
	group.Wait()
	return failures
}

func TestMigrationsStartedTogetherAllSucceed(t *testing.T) {
	db, psql := pgtest.Empty(t), withPsql(pgtest.Need(t, "psql"))
	check.NoError(t, errors.Join(together(t, db, withLatch, psql, withLatch, psql)...))
	wantSameAsTemplate(t, db)
	if twice := pgtest.Values[int](db, pgtest.Owner, "SELECT version_id FROM "+store.VersionTable+" GROUP BY 1 HAVING count(*) > 1"); len(twice) > 0 {
		t.Errorf("applied more than once: %v", twice)
	}
}

// Stock goose decides what is pending before it takes the lock, so one that
// loses the race may fail. It must leave no mark.
func TestGooseStartedTogetherDoesNoHarm(t *testing.T) {
	db := pgtest.Empty(t)
	if failures := together(t, db, withGoose, withGoose, withGoose); !slices.Contains(failures, nil) {
		t.Fatalf("none succeeded: %v", failures)
	}
	wantSameAsTemplate(t, db)
}

func TestMigrateReportsWhatItApplied(t *testing.T) {
	url := pgtest.Empty(t).URL(pgtest.Owner)
	var want []string
	for _, path := range migrationFiles(t) {
		want = append(want, filepath.Base(path))
	}
	for _, want := range [][]string{want, nil} {
		applied, err := store.Migrate(t.Context(), url)
		check.NoError(t, err)
		if !slices.Equal(applied, want) {
			t.Errorf("applied %v, want %v", applied, want)
		}
	}
}

func TestOwnerNeedsNoCreateRoleOnceTheRolesExist(t *testing.T) {
	pgtest.New(t)
	db := pgtest.Empty(t)
	plain := pgtest.Value[string](db, pgtest.Nobody, "SELECT current_user")
	db.Exec(pgtest.Superuser, "ALTER DATABASE "+pgtest.Value[string](db, pgtest.Nobody, "SELECT current_database()")+" OWNER TO "+plain)
	check.NoError(t, withLatch(t, db.URL(pgtest.Nobody)))
	if !pgtest.Value[bool](db, pgtest.App, "SELECT compare FROM latch.claim_login_attempt('ada@example.com')") {
		t.Error("the first attempt was refused")
	}
}

func TestAFailedMigrationLeavesNothingBehind(t *testing.T) {
	for name, migrate := range migrators(t) {
		t.Run(name, func(t *testing.T) {
			db := pgtest.Empty(t)
			db.Exec(pgtest.Owner, "CREATE SCHEMA latch")
			if migrate(t, db.URL(pgtest.Owner)) == nil {
				t.Error("it migrated into somebody else's schema")
			}
			db.Exec(pgtest.Owner, "CREATE TABLE latch.policies ()")
			if migrate(t, db.URL(pgtest.Owner)) == nil {
				t.Error("it migrated over somebody else's table")
			}
			if version := pgtest.Value[int](db, pgtest.Owner, "SELECT coalesce(max(version_id), 0) FROM "+store.VersionTable); version != 0 {
				t.Errorf("version %d was recorded", version)
			}
			db.Exec(pgtest.Owner, "DROP TABLE latch.policies; DROP SCHEMA latch")
		})
	}
}

func TestMigrationsTakeTheLockFirstAndOnlyGoForward(t *testing.T) {
	changesSomething := regexp.MustCompile(`\b(CREATE|ALTER|DROP|INSERT|UPDATE|DELETE|TRUNCATE|GRANT|REVOKE|EXECUTE|PERFORM)\b`)
	pollsFirst := regexp.MustCompile(`\A(\s|--.*)*DO \$\$\sBEGIN\s+WHILE NOT pg_try_advisory_lock\(hashtext\('latch index build'\)\)`)
	locksFirst := regexp.MustCompile(`\A(\s|--.*)*SELECT pg_advisory_xact_lock\(hashtext\('latch migration'\)\);`)
	for _, path := range migrationFiles(t) {
		source, err := os.ReadFile(path)
		check.NoError(t, err)
		if strings.Contains(string(source), "+goose NO TRANSACTION") {
			if !pollsFirst.Match(source) || strings.Contains(string(source), "latch migration") {
				t.Errorf("%s has no transaction, so it must start by polling for the builders' lock, and take no other", path)
			}
		} else if !locksFirst.Match(source) {
			t.Errorf("%s does not start by taking the migration lock", path)
		}
		// psql runs a Down section straight after Up, so it may do nothing but refuse.
		if _, down, found := strings.Cut(string(source), "+goose Down"); found &&
			(!strings.Contains(down, "RAISE feature_not_supported") || changesSomething.MatchString(down)) {
			t.Errorf("the Down section of %s does something other than refuse", path)
		}
	}
}

func TestCheck(t *testing.T) {
	if err := store.Check(t.Context(), pgtest.Empty(t).Pool(pgtest.Owner)); !errors.Is(err, store.ErrOutdated) {
		t.Errorf("an empty database: %v", err)
	}
	db := pgtest.New(t)
	if got := pgtest.Value[int](db, pgtest.Server, "SELECT latch.schema_version()"); got != store.Version() {
		t.Errorf("schema_version() = %d, want %d", got, store.Version())
	}
	if err := store.Check(t.Context(), db.Pool(pgtest.Nobody)); pgtest.SQLState(err) != "42501" {
		t.Errorf("a role without grants: %v", err)
	}
	for ahead, want := range map[int]error{-1: store.ErrOutdated, 0: nil, 1: nil} {
		db.Exec(pgtest.Owner, fmt.Sprint("CREATE OR REPLACE FUNCTION latch.schema_version() RETURNS integer RETURN ", store.Version()+ahead))
		if err := store.Check(t.Context(), db.Pool(pgtest.Server)); !errors.Is(err, want) {
			t.Errorf("a schema %d ahead: %v, want %v", ahead, err, want)
		}
	}
}
