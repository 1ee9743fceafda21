package main

import (
	"regexp"
	"testing"
	"time"

	"github.com/pglatch/pglatch/internal/test/pgtest"
	"github.com/pglatch/pglatch/internal/test/servertest"
)

var sqlFix = regexp.MustCompile(`(?m)fix: +(?:.*then: )?([A-Z]{5,} .*;)$`)

func TestDoctorFindsEachFaultAndItsFixMendsIt(t *testing.T) {
	t.Parallel()
	db := pgtest.Durable(t).DB
	healthy := func() { t.Helper(); prints(t, db, pgtest.Monitor, "backlogs    ok", "doctor") }
	finds := func(naming string) string {
		t.Helper()
		return refuses(t, as(t, db, pgtest.Monitor, "doctor"), "", naming)
	}
	healthy()
	if checks := listed(t, db, pgtest.Monitor, "doctor"); len(checks) != 5 {
		t.Errorf("the checks are %v", checks)
	}
	db.Exec(pgtest.Admin, `INSERT INTO latch.policies (name, delays, restarts, exempt_networks)
		VALUES ('backoff', '{0,0,2 s,8 s,30 s,120 s}', false, '{192.0.2.0/24,2001:db8::/48}')`)
	healthy()

	set := func(settings string) string { return "UPDATE latch.policies SET " + settings + " WHERE name = 'login'" }
	const mail = "INSERT INTO latch.mail (kind, recipient, email_key, state, due_at) VALUES ('reset', 'a@x.test', 'a@x.test', "
	for _, c := range [][2]string{
		{"GRANT EXECUTE ON FUNCTION latch.prune() TO PUBLIC", "PUBLIC has EXECUTE"},
		{"GRANT SELECT (password_hash) ON latch.accounts TO latch_monitor", "has SELECT on latch.accounts"},
		{"GRANT UPDATE ON latch.policies TO latch_app", "has UPDATE on latch.policies"},
		{"GRANT DELETE ON latch.attempts TO latch_app", "has DELETE"},
		{"GRANT CREATE ON SCHEMA latch TO latch_app", "has CREATE"},
		{"GRANT EXECUTE ON FUNCTION latch.unlock_login TO latch_app", "latch_app has EXECUTE"},
		{"REVOKE EXECUTE ON FUNCTION latch.claim_login_attempt FROM latch_app", "latch_app lacks EXECUTE"},
		{"REVOKE USAGE ON SCHEMA latch FROM latch_app", "lacks USAGE"},
		{"ALTER FUNCTION latch.prune() RESET search_path", "search_path"},
		{"ALTER TABLE latch.budgets SET UNLOGGED", "unlogged"},
		{"ALTER TABLE latch.quotas SET (autovacuum_enabled = off)", "autovacuum is off for"},
		{"DO $$ BEGIN EXECUTE format('ALTER DATABASE %I SET synchronous_commit = off', current_database()); END $$", "synchronous_commit"},
		{set("enforced = false"), "dry run"},
		{set("allow_open_transaction = true"), "open transaction"},
		{set("delays = '{0}'"), "never pauses"},
		{set("delays = '{0,0,1 s}'"), "pauses so little"},
		{set("delays = '{1 hour,0}', restarts = false"), "pauses so little"},
		{set("forget_after = '1 s'"), "forgets so soon"},
		{set("pair_limit = NULL"), "pair_limit off"},
		{set("address_limit = 5000"), "address_limit off"},
		{set("rate_window = '1 s'"), "pair_limit off"},
		{set("exempt_networks = '{0.0.0.0/0,::/0}'"), "very wide"},
		{"UPDATE latch.policies SET max_failures = NULL", "max_failures"},
		{"DELETE FROM latch.policies", "'totp' is missing"},
		{mail + "'dead', now())", "dead mail"},
	} {
		db.Exec(pgtest.Owner, c[0])
		for _, fix := range sqlFix.FindAllStringSubmatch(finds(c[1]), -1) {
			db.Exec(pgtest.Owner, fix[1])
		}
		healthy()
	}

	db.Elapse(time.Hour)
	finds("mail overdue")
	db.Exec(pgtest.Owner, "DELETE FROM latch.mail")
	failTimes(db, 1, "bob@x.test", "login")
	db.Exec(pgtest.App, "SELECT latch.remember_device($1)", ada)
	servertest.AddAccount(db, ada, passphrase)
	db.Exec(pgtest.Owner, "INSERT INTO latch.sessions (account_id, expires_at, token_hash, methods, user_agent) SELECT id, now(), '', '{}', '' FROM latch.accounts")
	healthy()
	db.Elapse(200 * 24 * time.Hour)
	for _, table := range []string{"attempt_log", "budgets", "devices", "quotas", "sessions"} {
		finds(table + " holds rows")
	}
	prints(t, db, pgtest.Admin, "removed", "prune")
	healthy()

	for _, setting := range []string{"fsync", "full_page_writes", "autovacuum"} {
		for _, value := range []string{"off", "on"} {
			db.Exec(pgtest.Superuser, "ALTER SYSTEM SET "+setting+" = "+value)
			db.Exec(pgtest.Superuser, "SELECT pg_reload_conf()")
			servertest.Eventually(t, "a reload", func() bool { return pgtest.Value[string](db, pgtest.Superuser, "SHOW "+setting) == value })
			if value == "off" {
				finds(setting + " is off")
			}
		}
	}
	healthy()
	db.Exec(pgtest.Owner, "DROP FUNCTION latch.unlock_address")
	finds("unlock_address(inet, text) is missing")
}

func TestDoctorRestoresMissingPoliciesAsShipped(t *testing.T) {
	t.Parallel()
	db := pgtest.New(t)
	const policies = "SELECT string_agg(p::text, E'\\n' ORDER BY name) FROM latch.policies p"
	shipped := pgtest.Value[string](db, pgtest.Monitor, policies)
	db.Exec(pgtest.Admin, "DELETE FROM latch.policies")
	for _, fix := range pgtest.Values[string](db, pgtest.Monitor, "SELECT fix FROM latch.check_policies()") {
		db.Exec(pgtest.Admin, fix)
	}
	if restored := pgtest.Value[string](db, pgtest.Monitor, policies); restored != shipped {
		t.Errorf("got\n%s\nwant\n%s", restored, shipped)
	}
}

func TestDoctorKnowsAnAbsentOlderAndNewerSchema(t *testing.T) {
	t.Parallel()
	refuses(t, as(t, pgtest.Empty(t), pgtest.Nobody, "doctor"), "", "not installed")
	db := pgtest.New(t)
	for version, fix := range map[string]string{"1": "Run latch migrate", "9999": "Upgrade the latch command"} {
		db.Exec(pgtest.Owner, "CREATE OR REPLACE FUNCTION latch.schema_version() RETURNS integer RETURN "+version)
		refuses(t, as(t, db, pgtest.Monitor, "doctor"), "", fix)
	}
}
