package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/pgtest"
	"github.com/pglatch/pglatch/internal/test/servertest"
)

func userOf(db *pgtest.DB, role pgtest.Role) string {
	return pgtest.Value[string](db, role, "SELECT current_user")
}

// advice returns the fixes of the notes that hold these words.
func advice(db *pgtest.DB, words string) []string {
	return pgtest.Values[string](db, pgtest.Monitor, "SELECT fix FROM latch.check_notes() WHERE strpos(problem, $1) > 0", words)
}

func TestDoctorNamesWhoCanComeFromAnotherDatabase(t *testing.T) {
	t.Parallel()
	db := pgtest.Durable(t).DB
	stranger, database := userOf(db, pgtest.Server), pgtest.Value[string](db, pgtest.Owner, "SELECT current_database()")
	prints(t, db, pgtest.Monitor, "latch_server can be used here by users with no CONNECT of their own: "+stranger+"\n", "doctor")
	check.Equal(t, "notes on PUBLIC", len(advice(db, "PUBLIC may connect")), 1)

	db.Exec(pgtest.Owner, fmt.Sprintf("GRANT CONNECT ON DATABASE %[1]s TO %[2]s; REVOKE CONNECT ON DATABASE %[1]s FROM PUBLIC",
		database, userOf(db, pgtest.Monitor)))
	db.Exec(pgtest.Owner, "UPDATE latch.policies SET site_limit = 100 WHERE name = 'login'")
	check.Equal(t, "notes after the install steps", len(advice(db, "")), 0)
	_, err := pgx.Connect(t.Context(), db.URL(pgtest.Server))
	check.Equal(t, "the stranger's connection", pgtest.SQLState(err), "42501")
	refuses(t, as(t, db, pgtest.Support, "locks"), "", "GRANT CONNECT")
	refuses(t, as(t, db, pgtest.Support, "doctor"), "", "GRANT CONNECT")

	db.Exec(pgtest.Owner, "GRANT CONNECT ON DATABASE "+database+" TO latch_server")
	check.Equal(t, "notes once the role itself may connect", len(advice(db, stranger)), 1)
}

func TestGrantsThatTheFirstReleaseAcceptedAreNotes(t *testing.T) {
	t.Parallel()
	db := pgtest.Durable(t).DB
	const words = "which Latch did not grant"
	check.Equal(t, "notes at first", len(advice(db, words)), 0)
	nobody := userOf(db, pgtest.Nobody)
	for _, grant := range []string{
		"EXECUTE ON ALL FUNCTIONS IN SCHEMA latch TO " + nobody,
		"USAGE ON SCHEMA latch TO " + nobody,
		"SELECT ON latch.attempts, latch.policies TO latch_app",
		"ALL ON " + versions + " TO latch_monitor",
		"INSERT ON " + versions + " TO PUBLIC",
		"ALL ON ALL SEQUENCES IN SCHEMA latch_migrations TO " + nobody,
	} {
		db.Exec(pgtest.Owner, "GRANT "+grant)
		prints(t, db, pgtest.Monitor, words, "doctor")
		for _, fix := range advice(db, words) {
			db.Exec(pgtest.Owner, fix)
		}
		check.Equal(t, "notes after the fix for "+grant, len(advice(db, words)), 0)
	}

	db.Exec(pgtest.Superuser, "ALTER ROLE "+userOf(db, pgtest.Monitor)+" SET default_transaction_read_only = on")
	prints(t, db, pgtest.Monitor, "note:    this user is read-only", "doctor")
}

func TestDoctorNamesTheFixForRolesThatSomeoneElseMade(t *testing.T) {
	t.Parallel()
	db := pgtest.Durable(t).DB
	owner, grant := userOf(db, pgtest.Owner), "GRANT latch_app TO "+userOf(db, pgtest.Nobody)
	check.Equal(t, "notes for the roles' maker", len(advice(db, "may not grant")), 0)
	refuses(t, as(t, db, pgtest.Nobody, "locks"), "", "ADMIN OPTION")

	if pgtest.Value[int](db, pgtest.Owner, "SELECT current_setting('server_version_num')::int") >= 160000 {
		db.Exec(pgtest.Superuser, "REVOKE latch_app FROM "+owner)
	} else {
		db.Exec(pgtest.Superuser, "ALTER ROLE "+owner+" NOCREATEROLE")
	}
	_, err := db.Pool(pgtest.Owner).Exec(t.Context(), grant)
	check.Equal(t, "the README's grant", pgtest.SQLState(err), "42501")
	_, fix, _ := strings.Cut(strings.Join(advice(db, "may not grant latch_app"), ""), "run: ")
	db.Exec(pgtest.Superuser, fix)
	db.Exec(pgtest.Owner, grant)
	check.Equal(t, "notes after the fix", len(advice(db, "may not grant")), 0)
}

func TestDoctorShowsWhatIsWaivedAndPasses(t *testing.T) {
	t.Parallel()
	db := pgtest.Durable(t).DB
	db.Exec(pgtest.Superuser, "ALTER SYSTEM SET fsync = off")
	db.Exec(pgtest.Superuser, "SELECT pg_reload_conf()")
	servertest.Eventually(t, "a reload", func() bool { return pgtest.Value[string](db, pgtest.Superuser, "SHOW fsync") == "off" })
	prints(t, db, pgtest.Monitor, "durability  waived:  fsync is off", "doctor", "--waive=durability:fsync")
	for waiver, naming := range map[string]string{
		"durability:fs": "problem: fsync", "policies:fsync": "problem: fsync", "fsync": "is not a check", "durability:": "first words",
	} {
		refuses(t, as(t, db, pgtest.Monitor, "doctor", "--waive="+waiver), "", naming)
	}

	db.Exec(pgtest.Owner, "ALTER TABLE latch.budgets SET UNLOGGED")
	db.SetLoginPolicy("enforced = false")
	refuses(t, as(t, db, pgtest.Monitor, "doctor", "--waive=durability:fsync,policies"), "", "problems found: 1")
	command := as(t, db, pgtest.Monitor, "doctor", "--json")
	command.Env = append(command.Env, "LATCH_WAIVE=durability,policies:policy 'login' is a dry run,grants:PUBLIC may connect")
	output := succeeds(t, command, "")
	for _, want := range []string{`"check":"durability","findings":[],"notes":[],"waived":[{"problem":"fsync`, `"waived":[{"problem":"PUBLIC may`} {
		if !strings.Contains(output, want) {
			t.Errorf("no %s in %s", want, output)
		}
	}
}

func TestDoctorNamesAProxyThatEveryoneComesFrom(t *testing.T) {
	t.Parallel()
	const words, typos = "came from 10.0.0.5", `SELECT FROM generate_series(1, $1::integer) n,
		latch.claim_login_attempt('person' || n, inet '10.0.0.5' + n * $2::integer)`
	db := pgtest.New(t)
	db.Exec(pgtest.App, typos, 100, 0)
	check.Contains(t, "the fix", strings.Join(advice(db, words), ""), "LATCH_TRUSTED_PROXIES")
	db.Exec(pgtest.App, typos, 30, 1)
	check.Equal(t, "notes once addresses differ", len(advice(db, words)), 0)
}
