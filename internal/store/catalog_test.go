package store_test

import (
	"strings"
	"testing"

	"github.com/pglatch/pglatch/internal/test/pgtest"
)

// A rule is a query that lists what breaks it, and a fault that it must notice.
type rule struct{ name, offenders, fault string }

func (r rule) enforce(t *testing.T, db *pgtest.DB) {
	t.Helper()
	before := pgtest.Values[string](db, pgtest.Superuser, r.offenders)
	if len(before) > 0 {
		t.Errorf("%s, but:\n%s", r.name, strings.Join(before, "\n"))
	}
	db.Exec(pgtest.Owner, r.fault)
	if after := pgtest.Values[string](db, pgtest.Superuser, r.offenders); len(after) <= len(before) {
		t.Errorf("the rule did not notice: %s", r.fault)
	}
}

// grants lists every privilege on anything in the schema, implicit ones included.
const grants = `
WITH objects (kind, name, acl) AS (
    SELECT 'schema', nspname::text, coalesce(nspacl, acldefault('n', nspowner))
    FROM pg_namespace WHERE nspname = 'latch'
    UNION ALL
    SELECT 'function', oid::regprocedure::text, coalesce(proacl, acldefault('f', proowner))
    FROM pg_proc WHERE pronamespace = 'latch'::regnamespace
    UNION ALL
    SELECT CASE relkind WHEN 'v' THEN 'view' ELSE 'table' END, pg_class.oid::regclass::text, acl
    FROM pg_class, LATERAL (SELECT relacl UNION ALL SELECT attacl FROM pg_attribute WHERE attrelid = pg_class.oid) AS acls (acl)
    WHERE relnamespace = 'latch'::regnamespace
)
SELECT DISTINCT format('%s on %s to %s', privilege_type, name, coalesce(rolname, 'PUBLIC'))
FROM objects, aclexplode(acl) LEFT JOIN pg_roles ON pg_roles.oid = grantee
WHERE `

var rules = []rule{
	{
		name: "definer functions pin search_path with pg_temp last",
		offenders: `SELECT oid::regprocedure::text FROM pg_proc
			WHERE pronamespace = 'latch'::regnamespace AND prosecdef AND NOT EXISTS (
				SELECT FROM unnest(proconfig) AS setting WHERE setting ~ '^search_path=((pg_catalog|latch), )*pg_temp$')`,
		fault: `CREATE FUNCTION latch.fault() RETURNS integer SECURITY DEFINER SET search_path = pg_temp, latch RETURN 1`,
	},
	{
		name:      "PUBLIC has nothing",
		offenders: grants + `grantee = 0`,
		fault:     `CREATE FUNCTION latch.fault() RETURNS integer RETURN 1`,
	},
	{
		name:      "no role touches a table other than policies and session_rules",
		offenders: grants + `starts_with(rolname, 'latch_') AND kind = 'table' AND name NOT IN ('latch.policies', 'latch.session_rules')`,
		fault:     `GRANT SELECT (spellings) ON latch.budgets TO latch_admin`,
	},
	{
		name:      "no role writes through a view or creates in the schema",
		offenders: grants + `starts_with(rolname, 'latch_') AND (kind = 'view' AND privilege_type <> 'SELECT' OR privilege_type = 'CREATE')`,
		fault:     `GRANT CREATE ON SCHEMA latch TO latch_app`,
	},
	{
		name: "a function or view is granted if and only if its name does not start with _",
		offenders: `SELECT name::text FROM (
				SELECT proname, proacl, proowner FROM pg_proc WHERE pronamespace = 'latch'::regnamespace
				UNION ALL
				SELECT relname, relacl, relowner FROM pg_class WHERE relnamespace = 'latch'::regnamespace AND relkind = 'v'
			) AS objects (name, acl, owner)
			WHERE starts_with(name, '_') = EXISTS (SELECT FROM aclexplode(acl) WHERE grantee <> owner)`,
		fault: `GRANT EXECUTE ON FUNCTION latch._login_key TO latch_app`,
	},
	{
		name: "tables that hold rows have a primary key, without which a published table refuses updates",
		offenders: `SELECT oid::regclass::text FROM pg_class
			WHERE relnamespace = 'latch'::regnamespace AND relkind = 'r' AND NOT EXISTS (
				SELECT FROM pg_constraint WHERE conrelid = pg_class.oid AND (contype = 'p' OR conname = 'holds_no_rows'))`,
		fault: `CREATE TABLE latch.fault ()`,
	},
	{
		name: "functions have comments",
		offenders: `SELECT oid::regprocedure::text FROM pg_proc
			WHERE pronamespace = 'latch'::regnamespace AND obj_description(oid, 'pg_proc') IS NULL`,
		fault: `COMMENT ON FUNCTION latch.schema_version IS NULL`,
	},
	{
		name: "tables and views have comments",
		offenders: `SELECT oid::regclass::text FROM pg_class
			WHERE relnamespace = 'latch'::regnamespace AND relkind IN ('r', 'p', 'v', 'm') AND obj_description(oid, 'pg_class') IS NULL`,
		fault: `COMMENT ON TABLE latch.policies IS NULL`,
	},
	{
		name: "types have comments",
		offenders: `SELECT pg_type.oid::regtype::text FROM pg_type LEFT JOIN pg_class ON pg_class.oid = typrelid
			WHERE typnamespace = 'latch'::regnamespace AND (typtype IN ('d', 'e', 'r') OR relkind = 'c')
			  AND obj_description(pg_type.oid, 'pg_type') IS NULL`,
		fault: `CREATE TYPE latch.fault AS (a integer)`,
	},
	{
		name: "columns of public views have comments",
		offenders: `SELECT format('%s.%s', attrelid::regclass, attname) FROM pg_attribute JOIN pg_class ON pg_class.oid = attrelid
			WHERE relnamespace = 'latch'::regnamespace AND relkind = 'v' AND NOT starts_with(relname, '_')
			  AND col_description(attrelid, attnum) IS NULL`,
		fault: `CREATE VIEW latch.fault AS SELECT 1 AS a`,
	},
}

func TestCatalog(t *testing.T) {
	for _, rule := range rules {
		t.Run(rule.name, func(t *testing.T) { rule.enforce(t, pgtest.New(t)) })
	}
}

// The migration defers checking bodies, and plpgsql_check reads only plpgsql.
func TestEveryFunctionCompiles(t *testing.T) {
	db := pgtest.New(t)
	for _, definition := range pgtest.Values[string](db, pgtest.Owner,
		"SELECT pg_get_functiondef(oid) FROM pg_proc WHERE pronamespace = 'latch'::regnamespace AND prokind <> 'a'") {
		db.Exec(pgtest.Owner, "SET check_function_bodies = on; "+definition)
	}
}
