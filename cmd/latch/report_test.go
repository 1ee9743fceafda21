package main

import (
	"encoding/json"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/pglatch/pglatch/internal/operate/report"
	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/pgtest"
	"github.com/pglatch/pglatch/internal/test/servertest"
)

// stuff fails once at each of so many logins, from the 20 addresses that begin at first.
func stuff(db *pgtest.DB, logins int, first string) {
	db.Exec(pgtest.App, `SELECT count(*) FROM generate_series(1, $1::integer) n,
		latch.claim_login_attempt($2::text || '-' || n, $2::text::inet + n % 20)`, logins, first)
}

func signInFrom(db *pgtest.DB, login, address string) {
	attempt := pgtest.Value[string](db, pgtest.App, "SELECT attempt::text FROM latch.claim_login_attempt($1, $2::text::inet)", login, address)
	db.Exec(pgtest.App, "SELECT latch.clear_login_attempt($1::text::uuid)", attempt)
}

func reported(t *testing.T, db *pgtest.DB, args ...string) (found report.Report) {
	t.Helper()
	printed := succeeds(t, as(t, db, pgtest.Monitor, append([]string{"report", "--json"}, args...)...), "")
	check.NoError(t, json.Unmarshal([]byte(printed), &found))
	return found
}

func suggested(found report.Report, start string) (commands []string) {
	for _, step := range found.Next {
		commands = append(commands, step.Commands...)
	}
	return slices.DeleteFunc(commands, func(command string) bool { return !strings.HasPrefix(command, start) })
}

func TestReportOnAQuietDay(t *testing.T) {
	t.Parallel()
	db := pgtest.New(t)
	prints(t, db, pgtest.Monitor, "No attempts.", "report")
	prints(t, db, pgtest.Monitor, "No prune has run", "report")
	db.Exec(pgtest.App, "SELECT latch.prune()")
	db.Elapse(2 * time.Hour)
	prints(t, db, pgtest.Monitor, "The summaries are stale", "report")
	db.Exec(pgtest.App, "SELECT latch.prune()")
	prints(t, db, pgtest.Monitor, "A slow attack cannot be told yet", "report")
	if printed := prints(t, db, pgtest.Monitor, `"next":[]`, "report", "--json"); strings.Count(printed, "[]") != 8 {
		t.Errorf("want eight empty lists: %s", printed)
	}
	db.SetLoginPolicy("guessing_failures = NULL")
	prints(t, db, pgtest.Monitor, "Guessing is not looked for", "report")
	failTimes(db, 1, ada, "login")
	signInFrom(db, ada, "192.0.2.1")
	prints(t, db, pgtest.Monitor, "Not under attack now.", "report")
	db.Exec(pgtest.Admin, "SELECT latch.begin_siege('1 hour')")
	printed := prints(t, db, pgtest.Monitor, "under siege until", "report")
	if !strings.HasPrefix(printed, "No alert now, but a siege hides") || strings.Contains(printed, "Next") {
		t.Errorf("a typo and a siege by hand are no attack:\n%s", printed)
	}

	refuses(t, as(t, db, pgtest.App, "report"), "", "GRANT latch_monitor")
	for flag, naming := range map[string]string{
		"--policy=logn": "logn", "--since=soon": "such as 2h", "--since=9999-01-01": "in the past", "--since=0001-01-01": "10 years",
	} {
		refuses(t, as(t, db, pgtest.Monitor, "report", flag), "", naming)
	}
}

func TestReportFollowsAnAttackFromBeforeAPruneUntilItIsPast(t *testing.T) {
	t.Parallel()
	db := pgtest.New(t)
	stuff(db, 200, "203.0.113.0")
	for n := range 12 {
		signInFrom(db, fmt.Sprintf("taken%d@example.com", n), fmt.Sprintf("203.0.113.%d", n))
	}
	const hostile = "\x1b[2J\u202e@example.com"
	signInFrom(db, hostile, "203.0.113.19")

	printed := prints(t, db, pgtest.Monitor, "And 3 more", "report")
	if !strings.HasPrefix(printed, "UNDER ATTACK since") || strings.ContainsAny(printed, "\x1b\u202e") ||
		!strings.Contains(printed, "13 succeeded from it") || !strings.Contains(printed, "could misread them: 1 command") {
		t.Errorf("got %q", printed)
	}
	prints(t, db, pgtest.Monitor, "The policy login is UNDER ATTACK.", "report", "--policy=pin")
	found := reported(t, db)
	if len(found.Attacks) != 1 || found.Attacks[0].Recorded || found.Attacks[0].Failures != 200 {
		t.Fatalf("before a prune: %+v", found.Attacks)
	}
	check.Equal(t, "suspects", len(found.Suspects), 13)
	check.Equal(t, "the latest suspect", found.Suspects[0].Login, hostile)
	check.Equal(t, "resets", len(suggested(found, "latch account force-reset taken")), 12)
	recovered := strings.Fields(suggested(found, "latch account force-reset taken")[0])[3]
	db.Exec(pgtest.Admin, "SELECT latch.add_account($1, NULL, NULL)", recovered)
	db.Exec(pgtest.Admin, "SELECT latch.force_reset($1)", recovered)
	check.Equal(t, "resets once one is done", len(suggested(reported(t, db), "latch account force-reset taken")), 11)

	// The attack outlasts the alert window, so only its episode knows the start.
	for _, first := range []string{"203.0.113.32", "203.0.113.64"} {
		db.Exec(pgtest.App, "SELECT latch.prune()")
		db.Elapse(10 * time.Minute)
		stuff(db, 100, first)
	}
	found = reported(t, db)
	if len(found.Attacks) != 1 || !found.Attacks[0].Ongoing || found.Now.At.Sub(*found.Now.Since) < 20*time.Minute {
		t.Errorf("after 20 minutes: %+v, %+v", found.Now, found.Attacks)
	}

	for _, command := range slices.Concat(suggested(found, "latch ban"), suggested(found, "latch siege")) {
		succeeds(t, as(t, db, pgtest.Admin, strings.Fields(command)[1:]...), "")
	}
	expectRows(t, db, 1, "banned_networks WHERE network = '203.0.113.0/25'", "sieges")
	found = reported(t, db)
	check.Equal(t, "steps that are done already", len(suggested(found, "latch ban"))+len(suggested(found, "latch siege")), 0)

	db.Elapse(4 * 24 * time.Hour)
	succeeds(t, as(t, db, pgtest.Admin, "prune"), "")
	check.Equal(t, "attacks in the last day", len(reported(t, db).Attacks), 0)
	check.Equal(t, "attacks before it", len(reported(t, db, "--until=5d").Attacks), 0)
	found = reported(t, db, "--since=7d")
	if found.Now.UnderAttack || len(found.Attacks) != 1 || found.Attacks[0].Ongoing || len(found.Sieges) != 1 {
		t.Errorf("four days later: %+v, %+v, %+v", found.Now, found.Attacks, found.Sieges)
	}
}

func TestReportSeesAnAttackThatOnlySpendsTheSiteQuota(t *testing.T) {
	t.Parallel()
	db := pgtest.New(t)
	db.SetLoginPolicy("site_limit = 3")
	stuff(db, 10, "203.0.113.0")
	db.Elapse(time.Hour)
	stuff(db, 10, "203.0.113.32")
	if now := reported(t, db).Now; !now.UnderAttack || now.Stuffing || now.At.Sub(*now.Since) < time.Hour {
		t.Errorf("want an attack since the first siege, got %+v", now)
	}
	check.Equal(t, "another policy", reported(t, db, "--policy=pin").Now.UnderAttack, false)
}

func TestReportSuggestsNoBanOfHonestPeople(t *testing.T) {
	t.Parallel()
	db := pgtest.New(t)
	db.SetLoginPolicy("exempt_networks = '{198.51.100.0/30}'")
	signInFrom(db, ada, "192.0.2.1")
	db.Elapse(time.Hour)
	// In turn: where people usually sign in, an exempt network, a proxy, one with many successes, and the attacker's own.
	for _, first := range []string{"192.0.2.0", "198.51.100.0", "10.0.0.0", "198.20.0.0", "203.0.113.0"} {
		stuff(db, 40, first)
	}
	for n := range 5 {
		signInFrom(db, fmt.Sprint("colleague", n), "198.20.0.1")
	}
	stuff(db, 20, "198.21.0.0") // Under a tenth of the attack.
	check.Equal(t, "bans", strings.Join(suggested(reported(t, db), "latch ban"), "\n"), "latch ban 203.0.113.0/27 --for=1d --reason=attack")
}

func TestReportSuggestsAResetThatAShellRuns(t *testing.T) {
	t.Parallel()
	db := pgtest.New(t)
	const email = "-o'brien$HOME@example.com"
	servertest.AddAccount(db, email, passphrase)
	stuff(db, 40, "203.0.113.0")
	signInFrom(db, email, "203.0.113.1")

	shell := exec.Command("sh", "-ec", strings.Join(suggested(reported(t, db), "latch account"), "\n"))
	shell.Dir, shell.Env = t.TempDir(), []string{"PATH=" + filepath.Dir(servertest.Binary(t)), "DATABASE_URL=" + db.URL(pgtest.Support)}
	succeeds(t, shell, "")
	expectRows(t, db, 1, "admin_log WHERE action = 'force_reset'")
}

func TestReportAdvisesWhatFitsEachRightPassword(t *testing.T) {
	t.Parallel()
	db := pgtest.New(t)
	ask := func(login, address string) {
		attempt := pgtest.Value[string](db, pgtest.App, "SELECT attempt::text FROM latch.claim_login_attempt($1, $2::text::inet)", login, address)
		db.Exec(pgtest.App, "SELECT latch.finish_login_attempt($1::text::uuid, $2::text::inet)", attempt, address)
	}
	stuff(db, 10, "203.0.113.0")
	ask("known@example.com", "203.0.113.1")
	ask("unsure@example.com", "192.0.2.1")
	ask("taken@example.com", "203.0.113.2")
	signInFrom(db, "taken@example.com", "203.0.113.2")
	db.Elapse(time.Hour)

	found := reported(t, db)
	check.Equal(t, "advice", strings.Join(suggested(found, "latch account"), "\n"),
		"latch account force-reset taken@example.com --undo-since="+found.Suspects[0].At.UTC().Format(time.RFC3339)+
			" --check-email\nlatch account force-reset known@example.com\nlatch account send-reset unsure@example.com")
	prints(t, db, pgtest.Monitor, "Right passwords whose code was not entered: 3", "report")
	t.Log(prints(t, db, pgtest.Monitor, "Mailed codes: 3 asked for, 0 entered\n  1 skipped: the app calls clear_login_attempt", "report"))
}

func TestReportTakesAnAccountBackFromItsFirstSuspectSignIn(t *testing.T) {
	t.Parallel()
	db := pgtest.New(t)
	const first, second = "a-thief@example.com", "another@example.com"
	servertest.AddAccount(db, ada, passphrase)
	stuff(db, 10, "203.0.113.0")
	for _, move := range [][2]string{{ada, first}, {first, second}} {
		signInFrom(db, move[0], "203.0.113.1")
		db.Elapse(time.Minute)
		db.Exec(pgtest.Owner, "SELECT latch._change_email(a, $1) FROM latch.accounts a", move[1])
		db.Elapse(time.Minute)
	}

	// A monitor cannot tell that they are one account, but run in this order they mail no intruder.
	found := reported(t, db)
	began := " --undo-since=" + found.Suspects[1].At.UTC().Format(time.RFC3339)
	check.Equal(t, "a monitor's first command", suggested(found, "latch account")[0], "latch account force-reset "+ada+began+" --check-email")
	// Nor does the later command, if it is run alone.
	later := strings.Fields(suggested(found, "latch account")[1])
	refuses(t, as(t, db, pgtest.Admin, later[1:]...), "", "might go to an intruder")

	check.NoError(t, json.Unmarshal([]byte(succeeds(t, as(t, db, pgtest.Admin, "report", "--json"), "")), &found))
	commands := strings.Join(suggested(found, "latch account"), "\n")
	check.Equal(t, "an admin's commands", commands, "latch account force-reset "+second+began)
	prints(t, db, pgtest.Admin, "Its email is "+ada, strings.Fields(commands)[1:]...)
	check.Equal(t, "commands left", len(suggested(reported(t, db), "latch account")), 0)
}

func TestReportNamesAStaleClient(t *testing.T) {
	t.Parallel()
	db := pgtest.New(t)
	signInFrom(db, ada, "192.0.2.1")
	db.Elapse(48 * time.Hour)
	for range 3 {
		db.Elapse(16 * time.Minute)
		db.Exec(pgtest.App, "SELECT count(*) FROM generate_series(1, 10) n, latch.claim_login_attempt($1, inet '192.0.2.1' + 0 * n)", ada)
		db.Exec(pgtest.App, "SELECT latch.prune()")
	}
	prints(t, db, pgtest.Monitor, "Probable stale clients", "report")
	if found := reported(t, db); found.Now.UnderAttack || len(found.Attacks) > 0 || len(suggested(found, "latch")) > 0 {
		t.Errorf("a stale client is no attack: %+v", found)
	}
	check.Equal(t, "bans", pgtest.Value[int](db, pgtest.Monitor, "SELECT count(*) FROM latch.suggest_bans(now() - interval '1 hour')"), 0)
}

func TestOnlyTheThreeWorstPublicNetworksAreSuggested(t *testing.T) {
	t.Parallel()
	db := pgtest.New(t)
	for first, logins := range map[string]int{
		"100.64.0.0": 50, "fd00::": 50, "2001:db8::": 48, "203.0.113.0": 46, "198.51.100.0": 44, "192.0.2.0": 42,
	} {
		stuff(db, logins, first)
	}
	networks := pgtest.Values[string](db, pgtest.Monitor, "SELECT network::text FROM latch.suggest_bans(now() - interval '1 hour')")
	check.Equal(t, "bans", strings.Join(networks, " "), "2001:db8::/123 203.0.113.0/27 198.51.100.0/27")
}
