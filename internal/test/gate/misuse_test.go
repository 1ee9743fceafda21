package gate

import (
	"slices"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/pglatch/pglatch/db"
	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/pgtest"
)

func TestClearingInTheClaimsTransactionRaises(t *testing.T) {
	t.Parallel()
	g := newGate(t)
	for _, savepoint := range []bool{false, true} {
		tx := g.begin(pgtest.App, pgx.ReadCommitted)
		inner := tx
		if savepoint {
			var err error
			inner, err = tx.Begin(t.Context())
			check.NoError(t, err)
		}
		claim, err := db.New(inner).ClaimLoginAttempt(t.Context(), try{login: bob}.params())
		check.NoError(t, err)
		if savepoint {
			check.NoError(t, inner.Commit(t.Context()))
		}
		_, err = db.New(tx).ClearLoginAttempt(t.Context(), *claim.Attempt)
		wantMisuse(t, "in one transaction", err, "25001")
		check.NoError(t, tx.Rollback(t.Context()))
	}

	const both = "SELECT latch.clear_login_attempt(attempt) FROM latch.claim_login_attempt('bob')"
	_, err := g.Pool(pgtest.App).Exec(t.Context(), both)
	wantMisuse(t, "in one statement", err, "25001")
	g.SetLoginPolicy("allow_open_transaction = true")
	check.Equal(t, "when allowed", pgtest.Value[bool](g.DB, pgtest.App, both), true)
}

func TestNullLoginAndUnknownPolicyRaise(t *testing.T) {
	t.Parallel()
	g := newGate(t)
	for function, role := range map[string]pgtest.Role{
		"claim_login_attempt(": pgtest.App, "remember_device(": pgtest.App, "reset_login(": pgtest.App,
		"login_status(": pgtest.Monitor, "unlock_login(": pgtest.Support, "forget_login(": pgtest.Admin,
		"set_lockout_enabled(enabled => false, ": pgtest.Admin, "offer_device(": pgtest.App, "adopt_session(": pgtest.App,
	} {
		for _, arguments := range []string{"login => NULL)", "login => 'bob', policy => 'LOGIN')", "login => 'bob', policy => NULL)"} {
			_, err := g.Pool(role).Exec(t.Context(), "SELECT latch."+function+arguments)
			wantMisuse(t, function+arguments, err, "22023")
		}
	}
	for _, call := range []string{"unlock_address(NULL)", "unlock_address('::1', 'none')", "set_lockout_enabled('bob', NULL)"} {
		_, err := g.Pool(pgtest.Admin).Exec(t.Context(), "SELECT latch."+call)
		wantMisuse(t, call, err, "22023")
	}
}

func TestExpandingTheResultCountsOnce(t *testing.T) {
	t.Parallel()
	g := newGate(t)
	g.Exec(pgtest.App, "SELECT (latch.claim_login_attempt($1)).*", bob)
	check.Equal(t, "failures", g.status(bob).Failures, 1)
}

func TestClaimRaisesSynchronousCommitOnlyFromOff(t *testing.T) {
	t.Parallel()
	g := newGate(t)
	for setting, want := range map[string]string{"off": "on", "local": "local", "remote_apply": "remote_apply"} {
		tx := g.begin(pgtest.App, pgx.ReadCommitted)
		_, err := tx.Exec(t.Context(), "SET LOCAL synchronous_commit = "+setting)
		check.NoError(t, err)
		_, err = db.New(tx).ClaimLoginAttempt(t.Context(), try{login: bob}.params())
		check.NoError(t, err)
		var got, timeout string
		check.NoError(t, tx.QueryRow(t.Context(), "SELECT current_setting('synchronous_commit'), current_setting('lock_timeout')").Scan(&got, &timeout))
		check.Equal(t, "from "+setting, got, want)
		check.Equal(t, "the caller's lock_timeout", timeout, "0")
		check.NoError(t, tx.Rollback(t.Context()))
	}
}

func TestWhatEachRoleMayDo(t *testing.T) {
	t.Parallel()
	g := newGate(t)
	app := []pgtest.Role{pgtest.App, pgtest.Server}
	admin := []pgtest.Role{pgtest.Admin}
	support := []pgtest.Role{pgtest.Support, pgtest.Admin}
	monitor := []pgtest.Role{pgtest.Monitor, pgtest.Support, pgtest.Admin}
	all := slices.Concat(app, monitor)
	for statement, allowed := range map[string][]pgtest.Role{
		"SELECT latch.claim_login_attempt('bob')":          app,
		"SELECT latch.clear_login_attempt(NULL)":           app,
		"SELECT latch.remember_device('bob')":              app,
		"SELECT latch.reset_login('bob')":                  slices.Concat(app, admin),
		"SELECT latch.diagnose_address('192.0.2.1')":       monitor,
		"SELECT latch.siege_codes()":                       monitor,
		"SELECT latch.recent_actions('bob')":               monitor,
		"SELECT latch.diagnose_login('bob')":               monitor,
		"SELECT latch.unlock_person('bob')":                support,
		"SELECT latch.prune()":                             slices.Concat(app, admin),
		"SELECT latch.schema_version()":                    all,
		"SELECT latch.login_status('bob')":                 monitor,
		"SELECT latch.unlock_login('bob')":                 support,
		"SELECT latch.unlock_address('::1')":               support,
		"SELECT latch.set_lockout_enabled('bob', true)":    admin,
		"SELECT latch.forget_login('bob')":                 admin,
		"SELECT * FROM latch.policies":                     monitor,
		"SELECT * FROM latch.attempts":                     monitor,
		"SELECT * FROM latch.admin_log":                    monitor,
		"INSERT INTO latch.policies (name) VALUES ('new')": admin,
		"UPDATE latch.policies SET enforced = true":        admin,
		"DELETE FROM latch.policies WHERE name = 'new'":    admin,
		"SELECT latch._drop_budgets('login', 'bob')":       nil,
		"SELECT latch._log_action('a', 'b', 'c', NULL)":    nil,
		"SELECT * FROM latch.devices":                      nil,
		"SELECT * FROM latch.attempt_log":                  nil,
		"DELETE FROM latch.budgets":                        nil,
		"DELETE FROM latch.admin_log":                      nil,
	} {
		for _, role := range slices.Concat(all, []pgtest.Role{pgtest.Nobody}) {
			_, err := g.Pool(role).Exec(t.Context(), statement)
			if slices.Contains(allowed, role) {
				check.Equal(t, string(role)+": "+statement, err, nil)
			} else {
				check.Equal(t, string(role)+": "+statement, pgtest.SQLState(err), "42501")
			}
		}
	}
}

func TestSchemaVersionIsTheNewestMigration(t *testing.T) {
	t.Parallel()
	g := newGate(t)
	version, err := g.as(pgtest.App).SchemaVersion(t.Context())
	check.NoError(t, err)
	check.Equal(t, "version", version, pgtest.Value[int32](g.DB, pgtest.Owner, "SELECT max(version_id) FROM latch_migrations.latch_goose_version"))
}
