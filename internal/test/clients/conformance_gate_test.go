package clients

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/pglatch/pglatch/internal/test/pgtest"
	"github.com/pglatch/pglatch/internal/test/servertest"
)

// gateChecks hold for every demo.
var gateChecks = []demoCheck{
	{"a success clears failures under any spelling", successClears},
	{"an unknown login looks like a wrong password", unknownLooksWrong},
	{"a burst locks out all but a known device", burstLocks},
	{"a spent quota is a 429", quotaRefuses},
	{"bad input", badInput},
	{"a database error signs nobody in", failsClosed},
	{"a new password resets the login", changeResets},
	{"the old password cannot outrun a change", oldPasswordIsLate},
	{"a siege admits only a pass or a known device", siegeNeedsAPass},
	{"a pass does not lift a lock", passLiftsNoLock},
}

func successClears(t *testing.T, db *pgtest.DB, a demo) {
	a.login(t, strings.ToUpper(ada), wrong).expect(t, http.StatusUnauthorized)
	expectFailures(t, db, 1)
	a.login(t, ada, right).expect(t, http.StatusOK)
	expectFailures(t, db, 0)
}

func unknownLooksWrong(t *testing.T, _ *pgtest.DB, a demo) {
	var known, unknown demoReply
	expectCompared(t, comparisons{stored: 1}, func() { known = a.login(t, ada, wrong) }, a)
	expectCompared(t, comparisons{dummy: 1}, func() { unknown = a.login(t, a.name+"@example.com", right) }, a)
	if known.expect(t, http.StatusUnauthorized) != unknown {
		t.Errorf("a wrong password gets %+v, an unknown login %+v", known, unknown)
	}
}

func burstLocks(t *testing.T, _ *pgtest.DB, a demo) {
	refusal := a.login(t, ada, wrong)
	device := a.knownDevice(t, strings.ToUpper(ada))
	burst(t, 20, a)
	expectCompared(t, comparisons{dummy: 1}, func() {
		if got := a.login(t, ada, right).expect(t, http.StatusUnauthorized); got != refusal {
			t.Errorf("the lock answers %+v, a wrong password %+v", got, refusal)
		}
	}, a)
	if a.login(t, ada, right, "Cookie", device).expect(t, http.StatusOK).device != nil {
		t.Error("a known device was given another cookie")
	}
	a.login(t, ada, right, "Cookie", device+"x").expect(t, http.StatusUnauthorized)
}

func quotaRefuses(t *testing.T, db *pgtest.DB, a demo) {
	db.Exec(pgtest.Admin, "UPDATE latch.policies SET pair_limit = 2 WHERE name = 'login'")
	a.login(t, ada, wrong).expect(t, http.StatusUnauthorized)
	// What a proxy sends when it has no address must neither fail nor skip the quota.
	a.login(t, ada, wrong, "X-Forwarded-For", "unknown").expect(t, http.StatusUnauthorized)
	expectCompared(t, comparisons{}, func() {
		a.login(t, ada, right).expectWait(t, false)
		a.loginWithCaptcha(t, right, "solved").expectWait(t, false)
	}, a)
}

func badInput(t *testing.T, db *pgtest.DB, a demo) {
	for _, form := range []url.Values{
		{}, {"email": {ada}}, {"password": {right}},
		{"email": {ada + "\x00"}, "password": {right}},
		{"email": {ada}, "password": {right + "\x00"}},
	} {
		a.post(t, "/login", form).expect(t, http.StatusBadRequest)
	}
	expectFailures(t, db, 0)
	// Some frameworks replace bad UTF-8, and the rest refuse it.
	if got := a.login(t, "\xff"+ada, right); got.status != http.StatusBadRequest {
		got.expect(t, http.StatusUnauthorized)
	}
	a.login(t, strings.Repeat("a", 400), right).expect(t, http.StatusUnauthorized)
	a.login(t, ada, right, "Cookie", cookieName+"=%00%ff").expect(t, http.StatusOK)
	for _, address := range []string{"192.0.2.1:4711", "[2001:db8::1]:4711", "fe80::1%eth0"} {
		a.login(t, ada, right, "X-Forwarded-For", address).expect(t, http.StatusOK)
	}
}

func failsClosed(t *testing.T, db *pgtest.DB, a demo) {
	for function, want := range map[string]comparisons{"claim_login_attempt": {}, "clear_login_attempt": {stored: 1}} {
		db.Exec(pgtest.Owner, "ALTER FUNCTION latch."+function+" RENAME TO missing")
		expectCompared(t, want, func() {
			if a.login(t, ada, right).expect(t, http.StatusServiceUnavailable).device != nil {
				t.Errorf("a device was remembered without %s", function)
			}
		}, a)
		db.Exec(pgtest.Owner, "ALTER FUNCTION latch.missing RENAME TO "+function)
	}
	a.login(t, ada, right).expect(t, http.StatusOK)
}

func changeResets(t *testing.T, db *pgtest.DB, a demo) {
	device := a.knownDevice(t, ada)
	burst(t, 5, a)
	a.changePassword(t, right, changed, "Cookie", device).expect(t, http.StatusOK)
	expectFailures(t, db, 0)
	a.login(t, ada, right).expect(t, http.StatusUnauthorized)
	if a.login(t, ada, changed, "Cookie", device).expect(t, http.StatusOK).device == nil {
		t.Error("the old device is still known")
	}
	a.changePassword(t, changed, right).expect(t, http.StatusOK)
}

// oldPasswordIsLate makes a stranger's claim wait at the address quota, which the owner's known device skips.
func oldPasswordIsLate(t *testing.T, db *pgtest.DB, a demo) {
	device := a.knownDevice(t, ada)
	held, err := db.Pool(pgtest.App).Begin(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	release := func() { _ = held.Rollback(t.Context()) } // A second rollback does nothing.
	defer release()
	if _, err := held.Exec(t.Context(), "SELECT latch.claim_login_attempt('someone else', '127.0.0.1')"); err != nil {
		t.Fatal(err)
	}

	late := make(chan demoReply, 1)
	go func() { late <- a.login(t, ada, right) }()
	servertest.Eventually(t, "the claim waits", func() bool {
		return pgtest.Value[bool](db, pgtest.Superuser,
			"SELECT EXISTS (SELECT FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock')")
	})
	a.changePassword(t, right, changed, "Cookie", device).expect(t, http.StatusOK)
	release()
	(<-late).expect(t, http.StatusUnauthorized)
	a.changePassword(t, changed, right).expect(t, http.StatusOK)
}

func besiege(db *pgtest.DB) { db.Exec(pgtest.Admin, "SELECT latch.begin_siege(interval '10 minutes')") }

func siegeNeedsAPass(t *testing.T, db *pgtest.DB, a demo) {
	device := a.knownDevice(t, ada)
	besiege(db)
	expectCompared(t, comparisons{}, func() {
		a.login(t, ada, right).expectWait(t, true)
		a.login(t, "nobody@example.com", right).expectWait(t, true)
		a.login(t, ada, right, "Cookie", device+"x").expectWait(t, true)
		a.loginWithCaptcha(t, right, "unsolved").expectWait(t, true)
	}, a)
	expectFailures(t, db, 0)
	a.login(t, ada, right, "Cookie", device).expect(t, http.StatusOK)
	a.loginWithCaptcha(t, wrong, "solved").expect(t, http.StatusUnauthorized)
	expectFailures(t, db, 1)
	admitted := a.loginWithCaptcha(t, right, "solved").cookie(t)
	a.login(t, ada, right, "Cookie", admitted).expect(t, http.StatusOK)
	a.login(t, ada, right).expectWait(t, true)
}

func passLiftsNoLock(t *testing.T, db *pgtest.DB, a demo) {
	besiege(db)
	expectCompared(t, comparisons{stored: 5, dummy: 1}, func() {
		for range 5 {
			a.loginWithCaptcha(t, wrong, "solved").expect(t, http.StatusUnauthorized)
		}
		a.loginWithCaptcha(t, right, "solved").expect(t, http.StatusUnauthorized)
	}, a)
}
