package views

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/pglatch/pglatch/db"
	"github.com/pglatch/pglatch/internal/test/pgtest"
)

const (
	locks  = "SELECT policy, login, state, failures, consecutive_failures, known_device, locked_until > now() FROM latch.locked_logins"
	limits = "SELECT client_ip, login, used, limited_until > now() FROM latch.limited_addresses"
	alerts = "SELECT kind, policy, login, failures, logins, addresses FROM latch.alerts"
	window = 15 * time.Minute
)

func TestOnlyOperatorsReadTheViews(t *testing.T) {
	g := newGate(t)
	g.fail(10, "ada", "192.0.2.1")
	for _, view := range []string{"locked_logins", "limited_addresses", "alerts"} {
		for _, role := range []pgtest.Role{pgtest.Monitor, pgtest.Support, pgtest.Admin} {
			g.showsTo(role, "SELECT login FROM latch."+view, "(ada)")
		}
		for _, role := range []pgtest.Role{pgtest.App, pgtest.Nobody} {
			g.refuses(role, "TABLE latch."+view, "42501")
		}
	}
}

func TestLockedLoginsFollowsPausesAndBlocks(t *testing.T) {
	g := newGate(t)
	g.set("max_failures = 7")
	g.fail(4, "grace", "")
	g.fail(3, "ADA", "")
	g.fail(2, " ada", "")
	g.failWith(3, "ada", "", "", "pin")
	g.shows(locks, "(login,ada,locked,5,5,f,t)", "(pin,ada,locked,3,3,f,t)")
	g.Elapse(window)
	g.shows(locks)
	g.fail(2, "ada", "")
	g.shows(locks, "(login,ada,blocked,2,7,f,)")
	g.set("max_failures = 5")
	g.fail(1, "grace", "")
	g.shows(locks, "(login,ada,blocked,2,7,f,)", "(login,grace,blocked,5,5,f,)")
	g.set("max_failures = NULL")
	g.shows(locks, "(login,grace,locked,5,5,f,t)")
}

func TestLockedLoginsLeavesOutDevicesThatAreGone(t *testing.T) {
	for name, end := range map[string]string{
		"revoked":    "SELECT latch.revoke_all_devices()",
		"expired":    "UPDATE latch.policies SET device_lifetime = '1 microsecond'",
		"turned off": "UPDATE latch.policies SET max_devices = 0",
	} {
		t.Run(name, func(t *testing.T) {
			g := newGate(t)
			g.failWith(5, "ada", "", g.remember("ada"), "login")
			g.shows(locks, "(login,ada,locked,5,5,t,t)")
			g.Exec(pgtest.Admin, end)
			g.shows(locks)
		})
	}
}

func TestVeryLongLoginIsShownAsASpellingThatUnlocks(t *testing.T) {
	g := newGate(t)
	long := strings.Repeat("a", 300)
	g.fail(5, long, "192.0.2.1")
	g.fail(5, strings.ToUpper(long), "192.0.2.1")
	g.shows("SELECT lower(login) FROM latch.alerts", "("+long+")")
	g.shows("SELECT lower(login) FROM latch.locked_logins", "("+long+")")
	g.fail(10, long, "192.0.2.2")
	g.shows("SELECT client_ip, left(login, 7) FROM latch.limited_addresses", "(192.0.2.1,SHA256:)", "(192.0.2.2,aaaaaaa)")
	g.showsTo(pgtest.Support, "SELECT latch.unlock_login(login) FROM latch.locked_logins", "(t)")
	g.shows(locks)
}

func TestLimitedAddressesFollowsTheQuotas(t *testing.T) {
	g := newGate(t)
	g.set("pair_limit = 2, address_limit = 3")
	g.fail(2, "Ada", "192.0.2.1")
	g.fail(1, "grace", "192.0.2.1")
	g.fail(2, "challenge", "2001:db8:0:1ff::1")
	g.failWith(2, "ada", "192.0.2.9", g.remember("ada"), "login")
	for n := range 3 {
		g.shows(limits + " WHERE client_ip = '192.0.2.2'")
		g.Exec(pgtest.Server, "SELECT latch.request_challenge($1, '192.0.2.2', '{}')", strings.Repeat(fmt.Sprint(n), 43))
	}
	const pair, pairV6 = "(192.0.2.1,ada,2,t)", "(2001:db8:0:100::/56,challenge,2,t)"
	g.shows(limits, "(192.0.2.1,,3,t)", pair, "(192.0.2.2,,3,t)", pairV6)

	g.set("exempt_networks = '{192.0.2.0/24}'")
	g.shows(limits, pair, pairV6)
	g.showsTo(pgtest.Support, "SELECT latch.unlock_address(client_ip) FROM latch.limited_addresses WHERE family(client_ip) = 6", "(t)")
	g.shows(limits, pair)
	g.Elapse(window)
	g.shows(limits)
}

func TestGuessingAlert(t *testing.T) {
	g := newGate(t)
	g.signIn("ada")
	g.fail(5, "ada", "192.0.2.1")
	g.Elapse(time.Minute)
	g.fail(4, "ADA", "192.0.2.2")
	g.shows(alerts)
	g.fail(1, "ada", "192.0.2.2")
	g.shows(alerts, "(guessing,login,ada,10,1,2)")
	g.shows("SELECT last_at - first_at >= '1 min' FROM latch.alerts", "(t)")
	g.set("guessing_failures = NULL")
	g.shows(alerts)
	g.set("guessing_failures = 5, alert_window = '1 min'")
	g.shows(alerts, "(guessing,login,ada,5,1,1)")
	g.Elapse(time.Minute)
	g.shows(alerts)
}

func TestStuffingAlert(t *testing.T) {
	g := newGate(t)
	for n := range 19 {
		g.fail(2, fmt.Sprint("stolen", n), fmt.Sprint("192.0.2.", n%3))
	}
	g.fail(1, "typist", "198.51.100.1")
	g.signIn("typist")
	g.shows(alerts)

	const stuffing = "(stuffing,login,,39,20,3)"
	g.fail(1, "stolen19", "")
	for n := range 59 {
		g.signIn(fmt.Sprint("customer", n))
	}
	g.shows(alerts, stuffing)
	g.signIn("the 81st login")
	g.shows(alerts)
	g.set("stuffing_share = NULL")
	g.shows(alerts, stuffing)
	g.set("stuffing_logins = NULL")
	g.shows(alerts)
}

func TestRequestsForMailRaiseNoAlert(t *testing.T) {
	g := newGate(t)
	for n := range 20 {
		g.failWith(10, fmt.Sprint("user", n), fmt.Sprint("192.0.2.", n), "", "mail")
	}
	g.shows(alerts)
	g.Exec(pgtest.Admin, "UPDATE latch.policies SET stuffing_logins = 20 WHERE name = 'mail'")
	g.shows(alerts, "(stuffing,mail,,200,20,20)")
}

func TestAlertsReadOnlyTheNewestAttempts(t *testing.T) {
	g := newGate(t)
	g.fail(10, "older", "192.0.2.1")
	g.Exec(pgtest.Owner, `
		INSERT INTO latch.attempt_log (id, at, xact, policy, login, login_key, device_id, outcome, compared, latched)
		SELECT gen_random_uuid(), now(), '1', 'login', 'ada', 'ada', 0, 'locked', false, false FROM generate_series(1, 20001)`)
	g.shows(alerts, "(guessing,login,ada,20000,1,0)")
}

func TestBadThresholdsAreRefused(t *testing.T) {
	g := newGate(t)
	for _, setting := range []string{"alert_window = '0'", "alert_window = '11 years'", "guessing_failures = 0",
		"stuffing_logins = 0", "stuffing_share = 25", "stuffing_share = -0.1", "stuffing_share = 'NaN'"} {
		g.refuses(pgtest.Admin, "UPDATE latch.policies SET "+setting, "23514")
	}
}

func TestGoQueries(t *testing.T) {
	g := newGate(t)
	g.set("max_failures = 5, stuffing_logins = 1")
	g.fail(10, "ada", "192.0.2.1")
	g.failWith(3, "grace", "", "", "pin")
	queries := db.New(g.Pool(pgtest.Monitor))

	newest, err := queries.LockedLogins(t.Context(), db.LockedLoginsParams{MaxRows: 1})
	if err != nil || len(newest) != 1 || newest[0].Login != "grace" || newest[0].LockedUntil == nil {
		t.Errorf("the newest lock: %+v, %v", newest, err)
	}
	blocked, err := queries.LockedLogins(t.Context(), db.LockedLoginsParams{Policy: new("login"), MaxRows: 10})
	if err != nil || len(blocked) != 1 || blocked[0].Login != "ada" || blocked[0].LockedUntil != nil {
		t.Errorf("one policy's locks: %+v, %v", blocked, err)
	}
	raised, err := queries.Alerts(t.Context())
	if err != nil || len(raised) != 2 || raised[0].Login != nil || raised[1].Kind != "guessing" {
		t.Errorf("alerts: %+v, %v", raised, err)
	}
}
