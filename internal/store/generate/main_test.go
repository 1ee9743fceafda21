package main

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/pglatch/pglatch/internal/test/pgtest"
)

const repository = "../../.."

func TestMain(m *testing.M) { pgtest.Main(m) }

// checkout is a copy of the repository's SQL in which everything is released.
type checkout struct {
	*testing.T
	scratch *pgx.Conn
}

func connect(t *testing.T, db *pgtest.DB) *pgx.Conn {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), db.URL(pgtest.Owner))
	if err != nil {
		t.Fatal(err)
	}
	return conn // Dropping the database closes it.
}

func newCheckout(t *testing.T) checkout {
	c, dir := checkout{t, connect(t, pgtest.Empty(t))}, t.TempDir()
	c.must(os.CopyFS(dir+"/sql", os.DirFS(repository+"/sql")))
	t.Chdir(dir)
	c.must(os.MkdirAll(filepath.Dir(grantsFile), 0o755))
	c.must(os.MkdirAll(tablesDir, 0o755))
	c.must(recordRelease())
	return c
}

func (c checkout) must(err error) {
	c.Helper()
	if err != nil {
		c.Fatal(err)
	}
}

func (c checkout) write(path, text string) { c.must(os.WriteFile(path, []byte(text), 0o644)) }

func (c checkout) source(name string) file {
	all, err := readSources()
	c.must(err)
	return all[name]
}

func (c checkout) edit(name, from, to string) {
	c.Helper()
	source := c.source(name)
	if !strings.Contains(source.text, from) {
		c.Fatalf("%s has no %q", name, from)
	}
	c.write(source.path, strings.ReplaceAll(source.text, from, to))
}

// generate returns the unreleased migration, or "" if there is none.
func (c checkout) generate() string {
	c.Helper()
	c.must(run(c.Context(), c.scratch, false))
	past, err := readHistory()
	c.must(err)
	if len(past.drafts) == 0 {
		return ""
	}
	if len(past.drafts) > 2 || len(past.drafts) == 2 && !strings.HasSuffix(past.drafts[0], "_hold_calls.sql") {
		c.Fatalf("several migrations were generated: %v", past.drafts)
	}
	draft, err := readFile(past.drafts[len(past.drafts)-1])
	c.must(err)
	return draft.text
}

var definition = regexp.MustCompile(`CREATE OR REPLACE (?:FUNCTION|VIEW) latch\.(\w+)`)

// wantMigration generates, and checks what the migration defines and that it holds these texts in order.
func (c checkout) wantMigration(defines string, texts ...string) string {
	c.Helper()
	migration := c.generate()
	var names []string
	for _, found := range definition.FindAllStringSubmatch(migration, -1) {
		names = append(names, found[1])
	}
	if got := strings.Join(names, " "); got != defines {
		c.Errorf("the migration defines %q, want %q", got, defines)
	}
	rest := migration
	for _, text := range texts {
		var found bool
		if _, rest, found = strings.Cut(rest, text); !found {
			c.Fatalf("%q is missing or out of order in:\n%s", text, migration)
		}
	}
	return migration
}

const privateFunction = `CREATE OR REPLACE FUNCTION latch._spare() RETURNS integer LANGUAGE sql RETURN 1;
REVOKE ALL ON FUNCTION latch._spare() FROM PUBLIC;`

func TestRepositoryIsGeneratedAndReleasedFilesAreUnchanged(t *testing.T) {
	t.Chdir(repository)
	if err := run(t.Context(), connect(t, pgtest.Empty(t)), true); err != nil {
		t.Fatal(err)
	}
}

// pg_dump brackets its output with a random key.
var restrictLine = regexp.MustCompile(`(?m)^\\(un)?restrict .*$`)

// pg_dump is the judge, since it sees more than the generator's own reading of the catalog.
func TestMigratedCatalogEqualsTheSourceFiles(t *testing.T) {
	t.Chdir(repository)
	migrated, described := pgtest.New(t), pgtest.Empty(t)
	c := checkout{t, connect(t, described)}
	past, err := readHistory()
	c.must(err)
	objects, err := readSources()
	c.must(err)
	version := pgtest.Value[int](migrated, pgtest.App, "SELECT latch.schema_version()")
	c.must(pgx.BeginFunc(t.Context(), c.scratch, func(tx pgx.Tx) error {
		return apply(t.Context(), tx, slices.Concat(past.tables(), objects.at(version)))
	}))

	dump := func(db *pgtest.DB) []string {
		text, err := exec.Command(pgtest.Need(t, "pg_dump"), "--schema-only", "--schema=latch", db.URL(pgtest.Owner)).Output()
		c.must(err)
		return strings.Split(restrictLine.ReplaceAllString(string(text), ""), "\n")
	}
	got, want := dump(migrated), dump(described)
	for i := range min(len(got), len(want)) {
		if got[i] != want[i] {
			t.Fatalf("line %d of the migrated schema is %q, and the source gives %q", i+1, got[i], want[i])
		}
	}
	if len(got) != len(want) || len(got) < len(objects) {
		t.Fatalf("the migrated schema has %d lines, and the source gives %d", len(got), len(want))
	}
}

func TestOneEditedFunctionMakesAMigrationOfThatFunction(t *testing.T) {
	c := newCheckout(t)
	c.wantMigration("")
	c.edit("end_session", "'1s'", "'2s'")
	if err := run(t.Context(), c.scratch, true); err == nil {
		t.Error("the check missed an edited function")
	}
	if migration := c.wantMigration("end_session schema_version"); strings.Contains(migration, "EXCLUSIVE") {
		t.Error("replacing a function needs no lock on a table")
	}
	c.must(run(t.Context(), c.scratch, true))

	version := c.source(versionFunction)
	c.edit("end_session", "'2s'", "'1s'")
	if c.wantMigration(""); c.source(versionFunction) == version {
		t.Error("the version stayed raised after the edit was undone")
	}
}

func TestATableAndItsFunctionsChangeInOneMigration(t *testing.T) {
	c := newCheckout(t)
	c.write(tablesDir+"/900_more.sql", "ALTER TABLE latch.claim_result ADD COLUMN more integer;")
	c.edit("claim_login_attempt", "'1s'", "'2s'")
	c.wantMigration("claim_login_attempt schema_version", "ACCESS EXCLUSIVE", "ADD COLUMN more", "latch.claim_login_attempt")

	c.must(recordRelease())
	c.wantMigration("")
	c.write(tablesDir+"/900_more.sql", "ALTER TABLE latch.claim_result ADD COLUMN more text;")
	if _, err := readHistory(); err == nil {
		t.Error("an edit to a released table change was accepted")
	}
}

func TestAReleasedMigrationCannotBeEdited(t *testing.T) {
	c := newCheckout(t)
	c.write(migrationsDir+"/00002_accounts.sql", "")
	if err := run(t.Context(), c.scratch, false); err == nil || !strings.Contains(err.Error(), "00002_accounts.sql was released") {
		t.Errorf("got %v", err)
	}
}

func TestAHandWrittenMigrationGoesBeforeTheGeneratedOne(t *testing.T) {
	c := newCheckout(t)
	c.edit("end_session", "'1s'", "'2s'")
	c.generate()
	past, err := readHistory()
	c.must(err)
	c.write(strings.Replace(past.drafts[0], "release", "index", 1), "CREATE INDEX CONCURRENTLY ON latch.mail (kind);")
	c.wantMigration("end_session schema_version")
	if _, err := os.Stat(past.drafts[0]); !os.IsNotExist(err) {
		t.Errorf("%s still has the number of the hand-written migration", past.drafts[0])
	}
}

func TestAPrivateFunctionMayChangeShapeAndGo(t *testing.T) {
	c := newCheckout(t)
	const path = "sql/functions/_spare.sql"
	c.write(path, privateFunction)
	c.wantMigration("_spare schema_version")
	c.must(recordRelease())

	c.edit("_spare", "integer", "bigint")
	c.wantMigration("_spare schema_version", "DROP FUNCTION\n  latch._spare();", "RETURNS bigint")
	c.must(os.Remove(path))
	c.wantMigration("schema_version", "DROP FUNCTION\n  latch._spare();")
}

func TestANarrowedGrantIsRevoked(t *testing.T) {
	c := newCheckout(t)
	c.edit("unlock_login", "latch_support, ", "")
	c.edit("mail_queue", "latch_monitor, ", "")
	c.wantMigration("mail_queue schema_version unlock_login",
		"REVOKE ALL ON TABLE latch.mail_queue FROM latch_monitor;",
		"REVOKE ALL ON FUNCTION latch.unlock_login(text,text) FROM latch_support;")
}

func TestMovingFilesMakesNoMigration(t *testing.T) {
	c := newCheckout(t)
	all, err := readSources()
	c.must(err)
	c.must(os.MkdirAll("sql/functions/far/away", fs.ModePerm))
	for _, source := range all {
		c.must(os.Rename(source.path, "sql/functions/far/away/"+filepath.Base(source.path)))
	}
	c.wantMigration("")
}

func TestWhatIsGrantedCannotBeRemovedOrChanged(t *testing.T) {
	for name, change := range map[string]func(c checkout){
		"a deleted function": func(c checkout) { c.must(os.Remove(c.source("end_session").path)) },
		"a deleted view":     func(c checkout) { c.must(os.Remove(c.source("mail_queue").path)) },
		"no grant left":      func(c checkout) { c.edit("end_session", "GRANT ", "-- ") },
		"a renamed argument": func(c checkout) { c.edit("end_session", "session_id", "session") },
		"another default":    func(c checkout) { c.edit("unlock_login", "DEFAULT 'login'", "DEFAULT 'pin'") },
		"another result":     func(c checkout) { c.edit("end_session", "RETURNS void", "RETURNS boolean") },
		"a view's column":    func(c checkout) { c.edit("mail_queue", "next_try_at", "due") },
		"an added argument with no default": func(c checkout) {
			c.edit("end_session", "(session_id uuid)", "(session_id uuid, why text)")
			c.edit("end_session", "(uuid)", "(uuid, text)")
		},
		"a result's column": func(c checkout) {
			c.write(tablesDir+"/900_less.sql", "ALTER TABLE latch.claim_result DROP COLUMN latched;")
		},
	} {
		t.Run(name, func(t *testing.T) {
			c := newCheckout(t)
			change(c)
			if err := run(t.Context(), c.scratch, false); err == nil || !strings.Contains(err.Error(), "is released, so it") {
				t.Errorf("got %v", err)
			}
		})
	}
}
