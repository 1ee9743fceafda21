//go:build plpgsql_check

package store_test

import (
	"testing"

	"github.com/pglatch/pglatch/internal/test/pgtest"
)

// This is a linter, run by `make check`: not every PostgreSQL that the tests run on has the extension.
func TestPlpgsqlCheck(t *testing.T) {
	db := pgtest.New(t)
	if !pgtest.Value[bool](db, pgtest.Superuser, "SELECT EXISTS (SELECT FROM pg_available_extensions WHERE name = 'plpgsql_check')") {
		t.Fatal("the plpgsql_check extension is not installed (Debian: postgresql-<version>-plpgsql-check)")
	}
	db.Exec(pgtest.Superuser, "CREATE EXTENSION plpgsql_check")
	// A trigger's function is checked against each table that fires it; one that no table fires is an error.
	rule{
		name: "plpgsql_check finds nothing",
		offenders: `SELECT format('%s line %s: %s: %s', pg_proc.oid::regprocedure, lineno, level, message)
			FROM pg_proc LEFT JOIN pg_trigger ON tgfoid = pg_proc.oid,
			LATERAL plpgsql_check_function_tb(pg_proc.oid::regprocedure, coalesce(tgrelid, 0)::regclass,
				oldtable => tgoldtable, newtable => tgnewtable, fatal_errors => false, extra_warnings => true)
			WHERE pronamespace = 'latch'::regnamespace AND prolang = (SELECT oid FROM pg_language WHERE lanname = 'plpgsql')`,
		fault: `CREATE FUNCTION latch.fault() RETURNS void LANGUAGE plpgsql AS 'DECLARE unused integer; BEGIN END'`,
	}.enforce(t, db)
}
