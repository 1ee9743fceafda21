package main

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/pgtest"
	"github.com/pglatch/pglatch/internal/test/servertest"
)

const greeting = `CREATE OR REPLACE FUNCTION latch.greet(who text) RETURNS SETOF latch.greeting_result
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET lock_timeout = '1s' AS $$
DECLARE
  v_result latch.greeting_result;
BEGIN
  PERFORM FROM latch.budgets;
  v_result.words := who || latch._spare();
  RETURN NEXT v_result;
END
$$;
REVOKE ALL ON FUNCTION latch.greet(text) FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.greet(text) TO latch_app, latch_server;`

// One migration drops a private function, appends a result column and adds an argument, while a call waits for it.
func TestACallInFlightAndADBAsGrantsSurviveAFunctionThatGrows(t *testing.T) {
	c, db := newCheckout(t), pgtest.New(t)
	const table = "CREATE TABLE latch.greeting_result (words text, CONSTRAINT holds_no_rows CHECK (false));"
	c.write(tablesDir+"/900_greeting.sql", table)
	c.write("sql/functions/_spare.sql", privateFunction)
	c.write("sql/functions/greet.sql", greeting)
	c.generate()
	owner := connect(t, db)
	drafts := func() (files []file) {
		past, err := readHistory()
		c.must(err)
		for _, path := range past.drafts {
			draft, err := readFile(path)
			c.must(err)
			files = append(files, draft)
		}
		return files
	}
	commit := func(files []file) {
		c.must(pgx.BeginFunc(t.Context(), owner, func(tx pgx.Tx) error { return apply(t.Context(), tx, files) }))
	}
	commit(drafts())
	c.must(recordRelease())
	db.Exec(pgtest.Owner, `GRANT EXECUTE ON FUNCTION latch.greet TO latch_support WITH GRANT OPTION;
		ALTER DEFAULT PRIVILEGES GRANT EXECUTE ON FUNCTIONS TO latch_monitor`)

	c.write(tablesDir+"/901_more.sql", "ALTER TABLE latch.greeting_result ADD COLUMN more integer;")
	c.must(os.Remove("sql/functions/_spare.sql"))
	c.edit("greet", "(who text)", "(who text, mark text DEFAULT '!')")
	c.edit("greet", "(text)", "(text, text)")
	c.edit("greet", "latch._spare()", "mark")
	c.edit("greet", ", latch_server", "")
	c.generate()
	migrations := drafts()
	commit(migrations[:1])

	caller, err := pgx.Connect(t.Context(), db.URL(pgtest.App))
	c.must(err)
	greet := func() (words string) {
		if err := caller.QueryRow(t.Context(), "SELECT words FROM latch.greet($1)", "ada").Scan(&words); err != nil {
			return err.Error()
		}
		return words
	}
	check.Equal(t, "between the two migrations", greet(), "ada1")

	tx, err := owner.Begin(t.Context())
	c.must(err)
	c.must(apply(t.Context(), tx, migrations[1:]))
	answer := make(chan string, 1)
	go func() { answer <- greet() }()
	servertest.Eventually(t, "the call to wait", func() bool {
		return pgtest.Value[bool](db, pgtest.Owner, "SELECT pg_blocking_pids($1) <> '{}'", int(caller.PgConn().PID()))
	})
	c.must(tx.Commit(t.Context()))
	check.Equal(t, "the call in flight", <-answer, "ada!")
	check.Equal(t, "the next call", greet(), "ada!")

	grants := pgtest.Values[string](db, pgtest.Owner, `SELECT grantee::regrole || ' ' || is_grantable
		FROM pg_proc, aclexplode(proacl) WHERE oid = 'latch.greet'::regproc AND grantee <> proowner ORDER BY 1`)
	check.Equal(t, "grants", strings.Join(grants, ", "), "latch_app false, latch_support true")
}

func TestWhatUsesAReshapedFunctionIsMadeAgain(t *testing.T) {
	c := newCheckout(t)
	c.write("sql/functions/_spare.sql", privateFunction)
	c.write("sql/functions/_user.sql", `CREATE OR REPLACE FUNCTION latch._user() RETURNS text LANGUAGE sql RETURN latch._spare()::text;
		REVOKE ALL ON FUNCTION latch._user() FROM PUBLIC;`)
	c.generate()
	c.must(recordRelease())
	c.edit("_spare", "integer", "bigint")
	c.wantMigration("_spare _user schema_version", "DROP FUNCTION\n  latch._spare(),\n  latch._user();")
}

func TestAGrantedFunctionGoesOnlyIfItIsListed(t *testing.T) {
	c := newCheckout(t)
	c.write(removedFile, "# A comment.\nend_session remove_sessions\n")
	if err := run(t.Context(), c.scratch, false); err == nil || !strings.Contains(err.Error(), "still granted") {
		t.Errorf("got %v", err)
	}
	c.must(os.Remove(c.source("end_session").path))
	c.wantMigration("schema_version", "DROP FUNCTION\n  latch.end_session(uuid);")
}

func TestTheSchemaFilePlacesANewTableAndBuildsTheSameTables(t *testing.T) {
	c := newCheckout(t)
	c.write(tablesDir+"/900_more.sql", "CREATE TABLE latch.more (id integer PRIMARY KEY);")
	c.write("sql/functions/gate/_spare.sql", strings.Replace(privateFunction, "RETURN 1", "RETURN (SELECT id FROM latch.more)", 1))
	c.generate()
	schema, err := readFile(schemaFile)
	c.must(err)
	gate, _, _ := strings.Cut(schema.text, "-- ACCOUNTS")
	check.Equal(t, "the new table is the gate's", strings.Contains(gate, "CREATE TABLE latch.more ("), true)
	check.Equal(t, "a result is among the gate's tables", strings.Contains(gate, "_result ("), false)

	past, err := readHistory()
	c.must(err)
	build := func(files ...file) map[string]relation {
		relations, err := queryAfter[relation](t.Context(), c.scratch, schemaQuery, files)
		c.must(err)
		byName := map[string]relation{}
		for _, r := range relations {
			byName[r.Name] = r
		}
		return byName
	}
	// Most comments in the file are not statements.
	ignored := regexp.MustCompile(`(?m)^ *-- .*\n`)
	rebuilt := build(schema)
	for name, want := range build(past.tables()...) {
		check.Equal(t, name, ignored.ReplaceAllString(rebuilt[name].render(), ""), ignored.ReplaceAllString(want.render(), ""))
	}
}
