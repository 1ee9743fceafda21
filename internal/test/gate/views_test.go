package gate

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
)

func TestOnlyOperatorsReadTheViews(t *testing.T) {
	t.Parallel()
	g := newGate(t)
	g.claimTimes(10, try{login: "ada", ip: "192.0.2.1"})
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
	t.Parallel()
	g := newGate(t)
	g.SetLoginPolicy("max_failures = 7")
	g.claimTimes(4, try{login: "grace"})
	g.claimTimes(3, try{login: "ADA"})
	g.claimTimes(2, try{login: " ada"})
	g.claimTimes(3, try{login: "ada", policy: "pin"})
	g.shows(locks, "(login,ada,locked,5,5,f,t)", "(pin,ada,locked,3,3,f,t)")
	g.Elapse(pause)
	g.shows(locks)
	g.claimTimes(2, try{login: "ada"})
	g.shows(locks, "(login,ada,blocked,2,7,f,)")
	g.SetLoginPolicy("max_failures = 5")
	g.claimTimes(1, try{login: "grace"})
	g.shows(locks, "(login,ada,blocked,2,7,f,)", "(login,grace,blocked,5,5,f,)")
	g.SetLoginPolicy("max_failures = NULL")
	g.shows(locks, "(login,grace,locked,5,5,f,t)")
}

func TestLockedLoginsLeavesOutDevicesThatAreGone(t *testing.T) {
	t.Parallel()
	for name, end := range map[string]string{
		"revoked":    "SELECT latch.revoke_all_devices()",
		"expired":    "UPDATE latch.policies SET device_lifetime = '1 microsecond'",
		"turned off": "UPDATE latch.policies SET max_devices = 0",
	} {
		t.Run(name, func(t *testing.T) {
			g := newGate(t)
			g.claimTimes(5, try{login: "ada", device: g.remember("ada")})
			g.shows(locks, "(login,ada,locked,5,5,t,t)")
			g.Exec(pgtest.Admin, end)
			g.shows(locks)
		})
	}
}

func TestVeryLongLoginIsShownAsASpellingThatUnlocks(t *testing.T) {
	t.Parallel()
	g := newGate(t)
	long := strings.Repeat("a", 300)
	g.claimTimes(5, try{login: long, ip: "192.0.2.1"})
	g.claimTimes(5, try{login: strings.ToUpper(long), ip: "192.0.2.1"})
	g.shows("SELECT lower(login) FROM latch.alerts", "("+long+")")
	g.shows("SELECT lower(login) FROM latch.locked_logins", "("+long+")")
	g.claimTimes(10, try{login: long, ip: "192.0.2.2"})
	g.shows("SELECT client_ip, left(login, 7) FROM latch.limited_addresses", "(192.0.2.1,SHA256:)", "(192.0.2.2,aaaaaaa)")
	g.showsTo(pgtest.Support, "SELECT latch.unlock_login(login) FROM latch.locked_logins", "(t)")
	g.shows(locks)
}

func TestLimitedAddressesFollowsTheQuotas(t *testing.T) {
	t.Parallel()
	g := newGate(t)
	g.SetLoginPolicy("pair_limit = 2, address_limit = 3")
	g.claimTimes(2, try{login: "Ada", ip: "192.0.2.1"})
	g.claimTimes(1, try{login: "grace", ip: "192.0.2.1"})
	g.claimTimes(2, try{login: "challenge", ip: "2001:db8:0:1ff::1"})
	g.claimTimes(2, try{login: "ada", ip: "192.0.2.9", device: g.remember("ada")})
	for n := range 3 {
		g.shows(limits + " WHERE client_ip = '192.0.2.2'")
		g.Exec(pgtest.Server, "SELECT latch.request_challenge($1, '192.0.2.2', '{}')", strings.Repeat(fmt.Sprint(n), 43))
	}
	const pair, pairV6 = "(192.0.2.1,ada,2,t)", "(2001:db8:0:100::/56,challenge,2,t)"
	g.shows(limits, "(192.0.2.1,,3,t)", pair, "(192.0.2.2,,3,t)", pairV6)

	g.SetLoginPolicy("exempt_networks = '{192.0.2.0/24}'")
	g.shows(limits, pair, pairV6)
	g.showsTo(pgtest.Support, "SELECT latch.unlock_address(client_ip) FROM latch.limited_addresses WHERE family(client_ip) = 6", "(t)")
	g.shows(limits, pair)
	g.Elapse(pause)
	g.shows(limits)
}

func TestGuessingAlert(t *testing.T) {
	t.Parallel()
	g := newGate(t)
	g.signIn(try{login: "ada"})
	g.claimTimes(5, try{login: "ada", ip: "192.0.2.1"})
	g.Elapse(time.Minute)
	g.claimTimes(4, try{login: "ADA", ip: "192.0.2.2"})
	g.shows(alerts)
	g.claimTimes(1, try{login: "ada", ip: "192.0.2.2"})
	g.shows(alerts, "(guessing,login,ada,10,1,2)")
	g.shows("SELECT last_at - first_at >= '1 min' FROM latch.alerts", "(t)")
	g.SetLoginPolicy("guessing_failures = NULL")
	g.shows(alerts)
	g.SetLoginPolicy("guessing_failures = 5, alert_window = '1 min'")
	g.shows(alerts, "(guessing,login,ada,5,1,1)")
	g.Elapse(time.Minute)
	g.shows(alerts)
}

func TestStuffingAlert(t *testing.T) {
	t.Parallel()
	g := newGate(t)
	for n := range 19 {
		g.claimTimes(2, try{login: fmt.Sprint("stolen", n), ip: fmt.Sprint("192.0.2.", n%3)})
	}
	g.claimTimes(1, try{login: "typist", ip: "198.51.100.1"})
	g.signIn(try{login: "typist"})
	g.shows(alerts)

	const stuffing = "(stuffing,login,,39,20,3)"
	g.claimTimes(1, try{login: "stolen19"})
	for n := range 59 {
		g.signIn(try{login: fmt.Sprint("customer", n)})
	}
	g.shows(alerts, stuffing)
	g.signIn(try{login: "the 81st login"})
	g.shows(alerts)
	g.SetLoginPolicy("stuffing_share = NULL")
	g.shows(alerts, stuffing)
	g.SetLoginPolicy("stuffing_logins = NULL")
	g.shows(alerts)
}

func TestRequestsForMailRaiseNoAlert(t *testing.T) {
	t.Parallel()
	g := newGate(t)
	for n := range 20 {
		g.claimTimes(10, try{login: fmt.Sprint("user", n), ip: fmt.Sprint("192.0.2.", n), policy: "mail"})
	}
	g.shows(alerts)
	g.Exec(pgtest.Admin, "UPDATE latch.policies SET stuffing_logins = 20 WHERE name = 'mail'")
	g.shows(alerts, "(stuffing,mail,,200,20,20)")
}

func TestAlertsCountAFloodWholeOncePruned(t *testing.T) {
	t.Parallel()
	g := newGate(t)
	g.claimTimes(10, try{login: "older", ip: "192.0.2.1"})
	g.Exec(pgtest.Owner, `
		INSERT INTO latch.attempt_log (id, at, xact, policy, login, login_key, device_id, outcome, compared, latched)
		SELECT gen_random_uuid(), clock_timestamp(), '1', 'login', 'ada', 'ada', 0, 'locked', false, false
		FROM generate_series(1, 20001)`)
	g.shows(alerts, "(guessing,login,ada,20000,1,0)")
	g.pruneLoop("prune", func(int) {})
	g.shows(alerts, "(guessing,login,ada,20001,1,0)", "(guessing,login,older,10,1,1)")
}

func TestBadThresholdsAreRefused(t *testing.T) {
	t.Parallel()
	g := newGate(t)
	for _, setting := range []string{"alert_window = '0'", "alert_window = '11 years'", "guessing_failures = 0",
		"stuffing_logins = 0", "stuffing_share = 25", "stuffing_share = -0.1", "stuffing_share = 'NaN'"} {
		g.refuses(pgtest.Admin, "UPDATE latch.policies SET "+setting, "23514")
	}
}

func TestGoQueries(t *testing.T) {
	t.Parallel()
	g := newGate(t)
	g.SetLoginPolicy("max_failures = 5, stuffing_logins = 1")
	g.claimTimes(10, try{login: "ada", ip: "192.0.2.1"})
	g.claimTimes(3, try{login: "grace", policy: "pin"})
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
