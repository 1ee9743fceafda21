package docs

import (
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"testing"

	"github.com/pglatch/pglatch/internal/test/pgtest"
	"github.com/pglatch/pglatch/internal/test/servertest"
)

const (
	ada     = "ada@example.com"
	right   = "correct horse battery staple"
	wrong   = "a wrong guess"
	changed = "another long passphrase"
)

var checks = []struct {
	name string
	run  func(*testing.T, *pgtest.DB, app)
}{
	{"a success clears failures under any spelling", successClears},
	{"an unknown login looks like a wrong password", unknownLooksWrong},
	{"a burst locks out all but a known device", burstLocks},
	{"a spent quota is a 429", quotaRefuses},
	{"bad input", badInput},
	{"a database error signs nobody in", failsClosed},
	{"a new password resets the login", changeResets},
	{"the old password cannot outrun a change", oldPasswordIsLate},
}

func TestExamples(t *testing.T) {
	db := pgtest.New(t)
	var apps []app
	for _, language := range languages {
		var a app
		// A missing toolchain skips only this subtest, so that the other languages still run.
		t.Run(language+" is installed", func(t *testing.T) { needToolchain(t, language); a.language = language })
		if a.language == "" {
			continue
		}
		a = start(t, db, language)
		apps = append(apps, a)
		for _, check := range checks {
			t.Run(language+"/"+check.name, func(t *testing.T) {
				reset(db)
				check.run(t, db, a)
			})
		}
	}
	t.Run("one budget across all", func(t *testing.T) {
		if len(apps) < len(languages) {
			pgtest.Skip(t, "the shared burst needs all six examples")
		}
		reset(db)
		burst(t, 60, apps...)
		for _, a := range apps {
			a.login(t, ada, right).expect(t, http.StatusUnauthorized)
		}
	})
}

// reset also lifts the quotas, since every request comes from one address.
func reset(db *pgtest.DB) {
	db.Exec(pgtest.Admin, "SELECT latch.forget_login($1)", ada)
	db.Exec(pgtest.Admin, "UPDATE latch.policies SET pair_limit = 1000, address_limit = 1000 WHERE name = 'login'")
	db.Exec(pgtest.Admin, "SELECT latch.unlock_address('127.0.0.1')")
}

func expectFailures(t *testing.T, db *pgtest.DB, want int) {
	t.Helper()
	if got := pgtest.Value[int](db, pgtest.Monitor, "SELECT failures FROM latch.login_status($1)", ada); got != want {
		t.Errorf("%d failures are counted, want %d", got, want)
	}
}

func expectCompared(t *testing.T, want comparisons, do func(), apps ...app) {
	t.Helper()
	if got := compared(t, apps, do); got != want {
		t.Errorf("compared %+v, want %+v", got, want)
	}
}

func burst(t *testing.T, size int, apps ...app) {
	t.Helper()
	expectCompared(t, comparisons{stored: 5, dummy: size - 5}, func() {
		servertest.Together(size, func(i int) {
			apps[i%len(apps)].login(t, ada, wrong+strconv.Itoa(i)).expect(t, http.StatusUnauthorized)
		})
	}, apps...)
}

// knownDevice signs in and returns the Cookie header of that browser.
func knownDevice(t *testing.T, a app, email string) string {
	t.Helper()
	cookie := a.login(t, email, right).expect(t, http.StatusOK).device
	if cookie == nil || !cookie.Secure || !cookie.HttpOnly || cookie.Path != "/" || cookie.SameSite != http.SameSiteLaxMode {
		t.Fatalf("the device cookie is %v", cookie)
	}
	return cookieName + "=" + cookie.Value
}

func successClears(t *testing.T, db *pgtest.DB, a app) {
	a.login(t, strings.ToUpper(ada), wrong).expect(t, http.StatusUnauthorized)
	expectFailures(t, db, 1)
	a.login(t, ada, right).expect(t, http.StatusOK)
	expectFailures(t, db, 0)
}

func unknownLooksWrong(t *testing.T, _ *pgtest.DB, a app) {
	var known, unknown reply
	expectCompared(t, comparisons{stored: 1}, func() { known = a.login(t, ada, wrong) }, a)
	expectCompared(t, comparisons{dummy: 1}, func() { unknown = a.login(t, a.language+"@example.com", right) }, a)
	if known.expect(t, http.StatusUnauthorized) != unknown {
		t.Errorf("a wrong password gets %+v, an unknown login %+v", known, unknown)
	}
}

func burstLocks(t *testing.T, _ *pgtest.DB, a app) {
	refusal := a.login(t, ada, wrong)
	device := knownDevice(t, a, strings.ToUpper(ada))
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

func quotaRefuses(t *testing.T, db *pgtest.DB, a app) {
	db.Exec(pgtest.Admin, "UPDATE latch.policies SET pair_limit = 2 WHERE name = 'login'")
	a.login(t, ada, wrong).expect(t, http.StatusUnauthorized)
	// What a proxy sends when it has no address must neither fail nor skip the quota.
	a.login(t, ada, wrong, "X-Forwarded-For", "unknown").expect(t, http.StatusUnauthorized)
	expectCompared(t, comparisons{}, func() {
		wait := a.login(t, ada, right).expect(t, http.StatusTooManyRequests).retryAfter
		if seconds, err := strconv.Atoi(wait); err != nil || seconds < 1 || seconds > 900 {
			t.Errorf("Retry-After is %q", wait)
		}
	}, a)
}

func badInput(t *testing.T, db *pgtest.DB, a app) {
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

func failsClosed(t *testing.T, db *pgtest.DB, a app) {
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

func changePassword(t *testing.T, a app, from, to string, headers ...string) {
	t.Helper()
	form := url.Values{"email": {ada}, "password": {from}, "new_password": {to}}
	a.post(t, "/password", form, headers...).expect(t, http.StatusOK)
}

func changeResets(t *testing.T, db *pgtest.DB, a app) {
	device := knownDevice(t, a, ada)
	burst(t, 5, a)
	changePassword(t, a, right, changed, "Cookie", device)
	expectFailures(t, db, 0)
	a.login(t, ada, right).expect(t, http.StatusUnauthorized)
	if a.login(t, ada, changed, "Cookie", device).expect(t, http.StatusOK).device == nil {
		t.Error("the old device is still known")
	}
	changePassword(t, a, changed, right)
}

// oldPasswordIsLate makes a stranger's claim wait at the address quota, which the owner's known device skips.
func oldPasswordIsLate(t *testing.T, db *pgtest.DB, a app) {
	device := knownDevice(t, a, ada)
	db.Exec(pgtest.Owner, "ALTER FUNCTION latch.claim_login_attempt SET lock_timeout = '1min'")
	defer db.Exec(pgtest.Owner, "ALTER FUNCTION latch.claim_login_attempt SET lock_timeout = '1s'")
	held, err := db.Pool(pgtest.App).Begin(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	release := func() { _ = held.Rollback(t.Context()) } // A second rollback does nothing.
	defer release()
	if _, err := held.Exec(t.Context(), "SELECT latch.claim_login_attempt('someone else', '127.0.0.1')"); err != nil {
		t.Fatal(err)
	}

	late := make(chan reply, 1)
	go func() { late <- a.login(t, ada, right) }()
	servertest.Eventually(t, "the claim waits", func() bool {
		return pgtest.Value[bool](db, pgtest.Superuser,
			"SELECT EXISTS (SELECT FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock')")
	})
	changePassword(t, a, right, changed, "Cookie", device)
	release()
	(<-late).expect(t, http.StatusUnauthorized)
	changePassword(t, a, changed, right)
}
