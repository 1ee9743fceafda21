package clients

import (
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/pgtest"
	"github.com/pglatch/pglatch/internal/test/servertest"
)

// packageChecks hold for the demos that use a package.
var packageChecks = []demoCheck{
	{"a refusal is in the policy's words", refusalIsThePolicys},
	{"an unknown login is claimed folded", unknownIsFolded},
	{"a wrong current password counts", currentPasswordCounts},
	{"the browser that changes a password stays known", changerStaysKnown},
	{"reset requests are limited like mail", resetsAreLimited},
	{"Basic goes through the gate", basicIsGated},
	{"right passwords sent together all succeed", rightBurstSucceeds},
	{"scripts evict no browser", scriptsEvictNoBrowser},
	{"one cookie holds two accounts", cookieHoldsTwo},
	{"a bare token is still known", bareTokenIsKnown},
	{"no proxy is believed by default", noProxyIsBelieved},
}

// lockOut spends the budget that strangers share, so that only a known device can sign in.
func lockOut(db *pgtest.DB, login string) {
	db.Exec(pgtest.App, "SELECT latch.claim_login_attempt($1) FROM generate_series(1, 5)", login)
}

func refusalIsThePolicys(t *testing.T, db *pgtest.DB, a demo) {
	usual := pgtest.Value[string](db, pgtest.Admin, "SELECT message FROM latch.policies WHERE name = 'login'")
	defer db.Exec(pgtest.Admin, "UPDATE latch.policies SET message = $1 WHERE name = 'login'", usual)
	db.SetLoginPolicy("message = 'Not so. After {attempts}, wait.'")
	refusal := a.login(t, ada, wrong).expect(t, http.StatusUnauthorized)
	check.Contains(t, "the refusal", refusal.body, "Not so. After 5 failed attempts, wait.")
}

func unknownIsFolded(t *testing.T, db *pgtest.DB, a demo) {
	a.login(t, " NoOne@Example.COM ", wrong).expect(t, http.StatusUnauthorized)
	claimed := pgtest.Value[string](db, pgtest.Monitor, "SELECT login FROM latch.attempts WHERE login ILIKE '%noone@%'")
	check.Equal(t, "the login claimed", claimed, "noone@example.com")
}

func currentPasswordCounts(t *testing.T, db *pgtest.DB, a demo) {
	expectCompared(t, comparisons{stored: 5, dummy: 8}, func() {
		for range 12 {
			a.changePassword(t, wrong, changed).expect(t, http.StatusUnauthorized)
		}
		a.changePassword(t, right, changed).expect(t, http.StatusUnauthorized)
	}, a)
	a.login(t, ada, right).expect(t, http.StatusUnauthorized)
	resetGate(db)
	a.login(t, ada, right).expect(t, http.StatusOK)
}

func changerStaysKnown(t *testing.T, db *pgtest.DB, a demo) {
	other := a.knownDevice(t, ada)
	defer func() {
		resetGate(db)
		a.changePassword(t, changed, right).expect(t, http.StatusOK)
	}()
	device := a.changePassword(t, right, changed, "Cookie", a.knownDevice(t, ada)).cookie(t)
	lockOut(db, ada)
	a.login(t, ada, changed, "Cookie", device).expect(t, http.StatusOK)
	a.login(t, ada, changed, "Cookie", other).expect(t, http.StatusUnauthorized)
}

func resetsAreLimited(t *testing.T, db *pgtest.DB, a demo) {
	// Earlier requests for a code have spent the same quotas.
	db.Exec(pgtest.Admin, "SELECT latch.forget_login($1, 'mail'), latch.forget_login('nobody@example.com', 'mail')", ada)
	ask := func(email string) demoReply { return a.post(t, "/reset", url.Values{"email": {email}}) }
	for i := range 8 {
		spell := []func(string) string{strings.ToLower, strings.ToUpper}[i%2]
		known, unknown := ask(spell(ada)).expect(t, http.StatusOK), ask(spell("nobody@example.com"))
		check.Equal(t, "the reply for an unknown email", unknown, known)
	}
	check.Equal(t, "links mailed", demosLogged(t, "mailed a reset link", a), 3)
	for _, email := range []string{ada, "nobody@example.com"} {
		state := pgtest.Value[string](db, pgtest.Monitor, "SELECT state FROM latch.login_status($1, 'mail')", email)
		check.Equal(t, "mail to "+email, state, "locked")
	}
	expectFailures(t, db, 0)
}

func basicIsGated(t *testing.T, db *pgtest.DB, a demo) {
	expectCompared(t, comparisons{stored: 5, dummy: 2}, func() {
		for range 6 {
			a.basic(t, wrong).expect(t, http.StatusUnauthorized)
		}
		a.basic(t, right).expect(t, http.StatusUnauthorized)
	}, a)
	besiege(db)
	expectCompared(t, comparisons{}, func() { a.basic(t, right).expectWait(t, true) }, a)
}

func rightBurstSucceeds(t *testing.T, db *pgtest.DB, a demo) {
	expectCompared(t, comparisons{stored: 12}, func() {
		servertest.Together(12, func(int) { a.basic(t, right).expect(t, http.StatusOK) })
	}, a)
	expectFailures(t, db, 0)
}

func scriptsEvictNoBrowser(t *testing.T, db *pgtest.DB, a demo) {
	device := a.knownDevice(t, ada)
	for range 12 {
		for _, headers := range [][]string{nil, {"Cookie", "theme=dark"}} {
			if cookie := a.basic(t, right, headers...).expect(t, http.StatusOK).device; cookie != nil {
				t.Fatalf("Basic authentication was given %v", cookie)
			}
		}
		a.login(t, ada, right).expect(t, http.StatusOK)
	}
	lockOut(db, ada)
	a.login(t, ada, right, "Cookie", device).expect(t, http.StatusOK)
}

func cookieHoldsTwo(t *testing.T, db *pgtest.DB, a demo) {
	first := a.knownDevice(t, ada)
	both := a.knownDevice(t, grace, "Cookie", first)
	lockOut(db, ada)
	lockOut(db, grace)
	a.login(t, ada, right, "Cookie", both).expect(t, http.StatusOK)
	a.login(t, grace, right, "Cookie", both).expect(t, http.StatusOK)
	a.login(t, grace, right, "Cookie", first).expect(t, http.StatusUnauthorized)
}

// bareTokenIsKnown has the cookie that an app set before it adopted a package.
func bareTokenIsKnown(t *testing.T, db *pgtest.DB, a demo) {
	bare := cookieName + "=" + pgtest.Value[string](db, pgtest.App, "SELECT latch.remember_device($1)", ada)
	shared := a.knownDevice(t, grace, "Cookie", bare)
	lockOut(db, ada)
	a.login(t, ada, right, "Cookie", bare).expect(t, http.StatusOK)
	a.login(t, ada, right, "Cookie", shared).expect(t, http.StatusOK)
}

// cookieIsShared has each package add an account to a cookie that another wrote, and then all of them read it.
func cookieIsShared(t *testing.T, db *pgtest.DB, apps []demo) {
	apps = slices.DeleteFunc(slices.Clone(apps), func(a demo) bool { return !a.packaged })
	for i, first := range apps {
		second := apps[(i+1)%len(apps)]
		resetGate(db)
		device := second.knownDevice(t, grace, "Cookie", first.knownDevice(t, ada))
		for _, email := range []string{ada, grace} {
			lockOut(db, email)
			for _, a := range apps {
				status := a.login(t, email, right, "Cookie", device).status
				check.Equal(t, email+" at "+a.name+", after "+first.name+" and "+second.name, status, http.StatusOK)
			}
		}
	}
}

// claimedAddress returns the address under which a request with these headers is counted.
func claimedAddress(t *testing.T, db *pgtest.DB, a demo, headers ...string) string {
	t.Helper()
	login := "visitor" + strconv.Itoa(db.Count("latch.attempts")) + "@example.com"
	a.login(t, login, wrong, headers...).expect(t, http.StatusUnauthorized)
	return pgtest.Value[string](db, pgtest.Monitor,
		"SELECT coalesce(max(host(client_ip)), 'none') FROM latch.attempts WHERE login = $1", login)
}

func noProxyIsBelieved(t *testing.T, db *pgtest.DB, a demo) {
	for header, value := range map[string]string{
		"X-Forwarded-For": "192.0.2.1", "Forwarded": "for=192.0.2.1", "X-Real-IP": "192.0.2.1", "Client-IP": "192.0.2.1",
	} {
		check.Equal(t, "the address with "+header, claimedAddress(t, db, a, header, value), "127.0.0.1")
	}
}

func namedProxiesAreBelieved(t *testing.T, kind demoKind) {
	db := pgtest.New(t)
	a := kind.start(t, db, "TRUSTED_PROXIES=127.0.0.1/32,10.0.0.0/8")
	resetGate(db)
	for hops, want := range map[string]string{
		"192.0.2.1":                         "192.0.2.1",
		"198.51.100.9, 192.0.2.1":           "192.0.2.1",
		"198.51.100.9, 192.0.2.1, 10.1.2.3": "192.0.2.1",
		"192.0.2.1, ::ffff:10.1.2.3":        "192.0.2.1",
		"198.51.100.9, 192.168.0.7":         "192.168.0.7",
		"10.1.2.3":                          "10.1.2.3",
		"192.0.2.1:4711":                    "192.0.2.1",
		"[2001:db8::1]:4711":                "2001:db8::1",
		"[2001:db8::1]":                     "2001:db8::1",
		"fe80::1%eth0":                      "fe80::1",
		"198.51.100.9, unknown":             "127.0.0.1",
		"198.51.100.9, unknown, 10.1.2.3":   "10.1.2.3",
		"198.51.100.9,":                     "127.0.0.1",
		"192.0.2.0/24":                      "127.0.0.1",
	} {
		got := claimedAddress(t, db, a, "X-Forwarded-For", hops, "Forwarded", "for=203.0.113.5")
		check.Equal(t, "the address after "+hops, got, want)
	}
	got := claimedAddress(t, db, a, "Forwarded", "for=203.0.113.5")
	check.Equal(t, "the address with only Forwarded", got, "127.0.0.1")
}
