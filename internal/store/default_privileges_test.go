package store_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/pglatch/pglatch/internal/store"
	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/pgtest"
	"github.com/pglatch/pglatch/internal/test/upgrade"
)

// privileges lists what anyone but the owner holds on anything of Latch's.
func privileges(db *pgtest.DB) []string {
	return pgtest.Values[string](db, pgtest.Owner, `
		SELECT format('%s: %s to %s%s', name, privilege_type, grantee::regrole, CASE WHEN is_grantable THEN '*' END)
		FROM (
			SELECT nspname::text, nspowner, nspacl FROM pg_namespace WHERE nspname LIKE 'latch%'
			UNION ALL SELECT proname, proowner, coalesce(proacl, acldefault('f', proowner)) FROM pg_proc WHERE pronamespace = 'latch'::regnamespace
			UNION ALL SELECT 'type ' || typname, typowner, coalesce(typacl, acldefault('T', typowner)) FROM pg_type WHERE typnamespace = 'latch'::regnamespace
			UNION ALL SELECT relname, relowner, relacl FROM pg_class WHERE relnamespace::regnamespace::text ~ '^(latch|public)'
		) objects (name, owner, acl), aclexplode(acl) WHERE grantee <> owner ORDER BY 1`)
}

func without(all, some []string) []string {
	return slices.DeleteFunc(slices.Clone(all), func(each string) bool { return slices.Contains(some, each) })
}

func userOf(db *pgtest.DB, role pgtest.Role) string {
	return pgtest.Value[string](db, role, "SELECT current_user")
}

func grantEverythingByDefault(db *pgtest.DB) {
	for _, kind := range []string{"FUNCTIONS", "TABLES", "SEQUENCES", "TYPES", "SCHEMAS"} {
		db.Exec(pgtest.Owner, fmt.Sprintf(`ALTER DEFAULT PRIVILEGES GRANT ALL ON %[1]s TO PUBLIC, %[2]s;
			ALTER DEFAULT PRIVILEGES GRANT ALL ON %[1]s TO latch_app, latch_monitor WITH GRANT OPTION`, kind, userOf(db, pgtest.Nobody)))
	}
	db.Exec(pgtest.Owner, "ALTER DEFAULT PRIVILEGES IN SCHEMA public GRANT ALL ON TABLES TO latch_support")
}

func wantShippedPrivileges(t *testing.T, db *pgtest.DB, shipped []string) {
	t.Helper()
	held := privileges(db)
	check.Equal(t, "extra privileges", strings.Join(without(held, shipped), "\n"), "")
	check.Equal(t, "missing privileges", strings.Join(without(shipped, held), "\n"), "")
}

func TestAFreshInstallKeepsNoDefaultPrivilege(t *testing.T) {
	shipped := privileges(pgtest.New(t))
	ways := migrators(t)
	ways["interrupted"] = nil
	for name, migrate := range ways {
		t.Run(name, func(t *testing.T) {
			db := pgtest.Empty(t)
			grantEverythingByDefault(db)
			if migrate == nil {
				upgrade.Releases[0].Install(t, db)
				migrate = withLatch
			}
			check.NoError(t, migrate(t, db.URL(pgtest.Owner)))
			wantShippedPrivileges(t, db, shipped)
		})
	}
}

func TestAMendedVersionTableKeepsNoDefaultPrivilege(t *testing.T) {
	db := pgtest.New(t)
	shipped := privileges(db)
	grantEverythingByDefault(db)
	db.Exec(pgtest.Owner, "DROP TABLE "+store.VersionTable)
	check.NoError(t, withLatch(t, db.URL(pgtest.Owner)))
	wantShippedPrivileges(t, db, shipped)
}

func TestAnUpgradeKeepsWhatWasGrantedAndLeaksNothingNew(t *testing.T) {
	shipped := privileges(pgtest.New(t))
	for name, install := range map[string]func(*testing.T, *pgtest.DB){
		"used once, and since emptied": func(t *testing.T, db *pgtest.DB) {
			grantEverythingByDefault(db)
			upgrade.Releases[0].Install(t, db)
			db.Exec(pgtest.App, "SELECT latch.claim_login_attempt('ada@example.com')")
			db.Exec(pgtest.Owner, "DELETE FROM latch.budgets; DELETE FROM latch.attempt_log")
			db.Exec(pgtest.Owner, "VACUUM latch.budgets, latch.attempt_log")
		},
		"never used, with grants made by hand": func(t *testing.T, db *pgtest.DB) {
			upgrade.Releases[0].Install(t, db)
			db.Exec(pgtest.Owner, fmt.Sprintf(`GRANT USAGE ON SCHEMA latch TO %[1]s; GRANT SELECT ON latch.attempts TO %[1]s;
				GRANT EXECUTE ON FUNCTION latch.unlock_login TO %[1]s`, userOf(db, pgtest.Nobody)))
			grantEverythingByDefault(db)
		},
	} {
		t.Run(name, func(t *testing.T) {
			db := pgtest.Empty(t)
			install(t, db)
			before := privileges(db)
			check.NoError(t, withLatch(t, db.URL(pgtest.Owner)))
			check.Equal(t, "leaked", strings.Join(without(without(privileges(db), shipped), before), "\n"), "")
			db.Exec(pgtest.Nobody, "SELECT latch.unlock_login('ada@example.com') FROM (SELECT count(*) FROM latch.attempts) seen")
		})
	}
}

// pg_dump fails on the first table or sequence that it cannot read.
func TestAnUpgradeLeavesABackupUserAbleToReadEverything(t *testing.T) {
	db := pgtest.New(t)
	backup := userOf(db, pgtest.Nobody)
	db.Exec(pgtest.Owner, fmt.Sprintf(`ALTER DEFAULT PRIVILEGES GRANT SELECT ON TABLES TO %[1]s;
		ALTER DEFAULT PRIVILEGES GRANT SELECT ON SEQUENCES TO %[1]s; ALTER DEFAULT PRIVILEGES GRANT USAGE ON SCHEMAS TO %[1]s`, backup))
	upgrade.Releases[0].Install(t, db)
	db.Exec(pgtest.App, "SELECT latch.claim_login_attempt('ada@example.com')")
	check.NoError(t, withLatch(t, db.URL(pgtest.Owner)))
	check.Equal(t, "unreadable", strings.Join(pgtest.Values[string](db, pgtest.Owner, `
		SELECT relname::text FROM pg_class WHERE relnamespace::regnamespace::text LIKE 'latch%' AND relkind IN ('r', 'S')
		  AND NOT (has_table_privilege($1::name, oid, 'SELECT') AND has_schema_privilege($1::name, relnamespace, 'USAGE'))`, backup), " "), "")
}
