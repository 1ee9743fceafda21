package main

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/pglatch/pglatch/internal/credential/password"
	"github.com/pglatch/pglatch/internal/test/pgtest"
	"github.com/pglatch/pglatch/internal/test/servertest"
)

const ada = "ada@x.test"

func prints(t *testing.T, db *pgtest.DB, role pgtest.Role, want string, args ...string) string {
	t.Helper()
	output := succeeds(t, as(t, db, role, args...), "")
	if !strings.Contains(output, want) {
		t.Errorf("%q printed no %q:\n%s", args, want, output)
	}
	return output
}

func listed(t *testing.T, db *pgtest.DB, role pgtest.Role, args ...string) (rows []map[string]any) {
	t.Helper()
	if err := json.Unmarshal([]byte(succeeds(t, as(t, db, role, append(args, "--json")...), "")), &rows); err != nil {
		t.Fatal(err)
	}
	return rows
}

func failTimes(db *pgtest.DB, times int, login, policy string) {
	for range times {
		db.Exec(pgtest.App, "SELECT latch.claim_login_attempt($1, '192.0.2.1', NULL, $2)", login, policy)
	}
}

func expectRows(t *testing.T, db *pgtest.DB, want int, sources ...string) {
	t.Helper()
	for _, source := range sources {
		if got := pgtest.Value[int](db, pgtest.Owner, "SELECT count(*) FROM latch."+source); got != want {
			t.Errorf("%s has %d rows, want %d", source, got, want)
		}
	}
}

func giveFactors(db *pgtest.DB) {
	db.Exec(pgtest.Owner, `
		INSERT INTO latch.factors (account_id, kind, sealed, last_step) SELECT id, 'totp', '', 1 FROM latch.accounts;
		INSERT INTO latch.factors (account_id, kind, sealed, pin_hash) SELECT id, 'pin', '', '' FROM latch.accounts;
		INSERT INTO latch.recovery_codes SELECT id, '' FROM latch.accounts;
		INSERT INTO latch.passkeys SELECT uuid_send(id), id, now(), NULL, 0, false, false, true, '', '{}', 'key' FROM latch.accounts;
		UPDATE latch.accounts SET passkey_required = true`)
}

func TestAccountListPagesThroughEveryAccount(t *testing.T) {
	t.Parallel()
	db := pgtest.New(t)
	prints(t, db, pgtest.Admin, "[]\n", "account", "list", "--json")
	db.Exec(pgtest.Owner, "SELECT latch._create_account('User' || n || '@x.test', 'hush-hush', 'kind') FROM generate_series(1, 4000) n")
	var emails []string
	for _, row := range listed(t, db, pgtest.Admin, "account", "list") {
		emails = append(emails, row["email"].(string))
	}
	if !slices.Equal(emails, pgtest.Values[string](db, pgtest.Owner, "SELECT email FROM latch.accounts ORDER BY email_key")) {
		t.Errorf("the %d listed are not the accounts", len(emails))
	}
	table := prints(t, db, pgtest.Admin, "EMAIL", "account", "list")
	for _, line := range strings.Split(strings.TrimSpace(table), "\n")[1:] {
		if strings.Index(line, "User") != strings.Index(table, "EMAIL") || strings.Contains(line, "hush") {
			t.Fatalf("out of line, or with a hash: %s", line)
		}
	}
}

func TestDisablingEndsAccessAndEnablingRevivesNone(t *testing.T) {
	t.Parallel()
	db := pgtest.New(t)
	servertest.AddAccount(db, ada, passphrase)
	browser := servertest.Start(t, db).Browser()
	browser.Login(ada, passphrase).Expect(200, "")
	db.Exec(pgtest.Server, "SELECT latch.ask_for_link($1, 'reset', NULL, '{}')", ada)
	db.Exec(pgtest.Owner, "INSERT INTO latch.pending_sign_ins SELECT '', id, 'infinity' FROM latch.accounts")
	earned := []string{"sessions", "links", "devices", "pending_sign_ins"}
	expectRows(t, db, 1, earned...)

	prints(t, db, pgtest.Admin, "is disabled", "account", "disable", "ADA@x.test")
	expectRows(t, db, 0, earned...)
	prints(t, db, pgtest.Admin, "already", "account", "disable", ada)
	prints(t, db, pgtest.Support, "account is disabled", "status", ada)
	prints(t, db, pgtest.Monitor, "takes latch_support", "status", ada)
	browser.Login(ada, passphrase).Expect(401, "INVALID_CREDENTIALS")

	prints(t, db, pgtest.Admin, "is enabled", "account", "enable", ada)
	browser.Get("/me").Expect(401, "UNAUTHENTICATED")
	browser.Login(ada, passphrase).Expect(200, "")
	expectRows(t, db, 2, "admin_log WHERE action = 'disable_account'")
	expectRows(t, db, 1, "admin_log WHERE action = 'enable_account'")
}

func TestRemovingLeavesNoTraceAndSparesOthers(t *testing.T) {
	t.Parallel()
	db := pgtest.New(t)
	db.Exec(pgtest.Server, "SELECT latch.ask_for_link($1, 'sign_up', NULL, '{}')", ada)
	id := servertest.AddAccount(db, ada, passphrase).String()
	servertest.AddAccount(db, "bob@x.test", passphrase)
	giveFactors(db)
	db.Exec(pgtest.Admin, "INSERT INTO latch.policies (name) VALUES ('shop')")
	failTimes(db, 5, "ADA@x.test", "shop")
	failTimes(db, 1, id, "pin")
	prints(t, db, pgtest.Admin, "is erased", "account", "remove", ada)
	for _, table := range pgtest.Values[string](db, pgtest.Owner, "SELECT tablename::text FROM pg_tables WHERE schemaname = 'latch'") {
		expectRows(t, db, 0, table+" r WHERE r::text ~* '"+ada+"|"+id+"'")
	}
	expectRows(t, db, 1, "accounts", "passkeys", "admin_log WHERE action = 'remove_account'")
}

func TestResettingFactorsLeavesThePasswordAndTellsTheOwner(t *testing.T) {
	t.Parallel()
	db := pgtest.New(t)
	id := servertest.AddAccount(db, ada, passphrase).String()
	browser := servertest.Start(t, db).Browser()
	browser.Login(ada, passphrase).Expect(200, "")
	giveFactors(db)
	for _, policy := range []string{"totp", "recovery", "pin"} {
		failTimes(db, 5, id, policy)
		prints(t, db, pgtest.Support, policy+" factor is locked", "status", ada)
	}
	prints(t, db, pgtest.Admin, "only its password", "account", "reset-factors", ada)
	expectRows(t, db, 0, "factors", "passkeys", "recovery_codes", "locked_logins", "sessions")
	expectRows(t, db, 1, "mail WHERE kind = 'factors_reset'", "admin_log WHERE action = 'reset_factors'")
	browser.Login(ada, passphrase).Expect(200, "")
}

func TestTheSupportCall(t *testing.T) {
	t.Parallel()
	db := pgtest.New(t)
	prints(t, db, pgtest.Monitor, "[]\n", "locks", "--json")
	failTimes(db, 10, ada, "login")
	prints(t, db, pgtest.Monitor, "locked until", "status", ada)
	prints(t, db, pgtest.Monitor, "192.0.2.1/32", "status", ada)
	prints(t, db, pgtest.Monitor, `"state":"locked"`, "status", ada, "--json")
	prints(t, db, pgtest.Monitor, "not locked", "status", ada, "--policy=mail")
	prints(t, db, pgtest.Monitor, ada, "locks")
	prints(t, db, pgtest.Monitor, "[]\n", "locks", "--json", "--policy=pin")

	prints(t, db, pgtest.Support, "Unlocked 192.0.2.1", "unlock", "--address=192.0.2.1")
	expectRows(t, db, 0, "quotas")
	prints(t, db, pgtest.Support, "Unlocked "+ada, "unlock", ada)
	prints(t, db, pgtest.Support, "Nothing was counted", "unlock", ada)
	prints(t, db, pgtest.Support, "not locked", "status", ada)
}

func TestLocksNameTheAccountOfASecondStep(t *testing.T) {
	t.Parallel()
	db := pgtest.New(t)
	servertest.AddAccount(db, ada, passphrase)
	id := pgtest.Value[string](db, pgtest.Support, "SELECT id::text FROM latch.account_status($1)", ada)
	failTimes(db, 5, id, "totp")
	prints(t, db, pgtest.Support, id+" ("+ada+")", "locks")
	prints(t, db, pgtest.Monitor, id+"\n", "locks")
}

func TestALoginCannotDriveTheTerminal(t *testing.T) {
	t.Parallel()
	const active = "\x1b\r\t\x7f\u009b\u202e\u2066\U000e0041"
	// Folding drops bidi marks, so locks shows them only in a login too long to fold.
	login := "a" + active + "\n" + strings.Repeat("z", 300)
	db := pgtest.New(t)
	failTimes(db, 5, login, "login")
	if rows := listed(t, db, pgtest.Monitor, "locks"); len(rows) != 1 || rows[0]["login"] != login {
		t.Errorf("JSON changed the login: %q", rows)
	}
	for _, args := range [][]string{{"locks"}, {"locks", "--json"}, {"status", login}, {"status", login, "--json"}, {"unlock", login}} {
		if output := prints(t, db, pgtest.Support, `\u202e`, args...); strings.ContainsAny(output, active) || strings.Contains(output, "\nz") {
			t.Errorf("%q printed %q", args, output)
		}
	}
}

func TestPruneDoesWhatTheRoleMay(t *testing.T) {
	t.Parallel()
	db := pgtest.New(t)
	servertest.AddAccount(db, ada, passphrase)
	db.Exec(pgtest.Owner, "INSERT INTO latch.pending_sign_ins SELECT '', id, now() FROM latch.accounts")
	failTimes(db, 1, ada, "login")
	db.Elapse(40 * 24 * time.Hour)
	prints(t, db, pgtest.App, "Only the gate", "prune")
	expectRows(t, db, 0, "attempt_log", "budgets", "quotas")
	prints(t, db, pgtest.Admin, "removed: 1.", "prune")
}

func TestAdminRefusalsNameTheCause(t *testing.T) {
	t.Parallel()
	db := pgtest.New(t)
	for _, verb := range []string{"disable", "enable", "remove", "reset-factors"} {
		refuses(t, as(t, db, pgtest.Admin, "account", verb, ada), "", "no account has the email "+ada)
		refuses(t, as(t, db, pgtest.Support, "account", verb, ada), "", "GRANT latch_admin")
	}
	refuses(t, as(t, db, pgtest.Support, "account", "add", ada), passphrase, "GRANT latch_admin")
	refuses(t, as(t, db, pgtest.Support, "account", "import", "-"), "email,password_hash\n"+ada+`,"`+password.Hash(passphrase)+`"`, "GRANT latch_admin")
	for _, c := range []struct {
		role         pgtest.Role
		line, naming string
	}{
		{pgtest.Support, "account list", "GRANT latch_admin"},
		{pgtest.Monitor, "prune", "GRANT latch_admin"},
		{pgtest.Monitor, "unlock ada", "GRANT latch_support"},
		{pgtest.App, "status ada", "GRANT latch_monitor"},
		{pgtest.App, "doctor", "GRANT latch_monitor"},
		{pgtest.Nobody, "locks", "GRANT latch_monitor"},
		{pgtest.Support, "unlock", "name a login"},
		{pgtest.Support, "unlock --address=office", "--address"},
		{pgtest.Support, "unlock ada --policy=shop", "no policy named"},
		{pgtest.Support, "status ada --policy=shop", "no policy named"},
		{pgtest.Support, "locks --policy=shop", "no policy named"},
	} {
		refuses(t, as(t, db, c.role, strings.Fields(c.line)...), "", c.naming)
	}
}
