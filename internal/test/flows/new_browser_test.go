package flows

import (
	"strings"
	"testing"
	"time"

	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/pgtest"
	"github.com/pglatch/pglatch/internal/test/servertest"
)

const newBrowser = "kind = 'new_browser'"

// openSession completes a sign-in of Bob's with no cookies and no server.
func (s *site) openSession(address, userAgent string) {
	s.DB.Exec(pgtest.Owner, `
		WITH locked AS (SELECT a FROM latch.accounts a WHERE email = $1 FOR NO KEY UPDATE)
		SELECT latch._open_session(a, '{pwd}', nullif($2, '')::inet, $3, NULL, NULL) FROM locked`, bob, address, userAgent)
}

func mentions(t *testing.T, text string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			t.Errorf("the mail lacks %q:\n%s", phrase, text)
		}
	}
}

func TestANewBrowserIsMailedButNotTheFirstOrAKnownOne(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	owner := s.signedIn()
	owner.SetCookie(sessionCookie, "")
	owner.Login(bob, right).Expect(200, "")
	s.Guess(bob, 1)
	check.Equal(t, "mails", s.queued(newBrowser), 0)

	other := s.Browser()
	other.Header.Set("User-Agent", "Mozilla/5.0 (Windows NT 10.0; Win64; x64; rv:140.0) Gecko/20100101 Firefox/140.0")
	other.Login(bob, right).Expect(200, "")
	at := pgtest.Value[time.Time](s.DB, pgtest.Monitor, "SELECT queued_at FROM latch.mail_queue").UTC()
	mentions(t, s.AwaitMail(bob, "new browser").Text,
		"Firefox on Windows, from "+other.Address+", on "+at.Format("2 January 2006 at 15:04 UTC"), "/forgot-password")

	change(other, right, fresh)
	other.SetCookie(sessionCookie, "")
	other.Login(bob, fresh).Expect(200, "")
	check.Equal(t, "mails after that browser changed the password and came back", s.queued(newBrowser), 1)
}

func TestAnAccountWithNoSessionOrDeviceLeftIsStillMailed(t *testing.T) {
	t.Parallel()
	for name, prepare := range map[string]string{
		"signed in before": `
			SELECT latch._open_session(a, '{pwd}', NULL, NULL, NULL, NULL) FROM latch.accounts a;
			DELETE FROM latch.sessions; DELETE FROM latch.devices`,
		"imported": `
			DELETE FROM latch.accounts;
			SELECT latch.import_accounts_with_states('{` + bob + `}', '{""}', '{""}', '{f}', '{f}', false, true)`,
	} {
		s := unstartedSite(t)
		s.DB.Exec(pgtest.Owner, prepare)
		s.openSession("192.0.2.1", "")
		check.Equal(t, name, s.queued(newBrowser), 1)
	}
}

func TestABrowserThatALinkMadeKnownIsNewOnce(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.signedIn()
	browser := s.Browser()
	unlock(browser, s.lock(bob))
	for range 2 {
		browser.Login(bob, right).Expect(200, "")
		browser.SetCookie(sessionCookie, "")
		check.Equal(t, "mails", s.queued(newBrowser), 1)
	}
}

func TestWithoutKnownDevicesOnlyItsOwnSessionMakesABrowserOld(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.DB.SetLoginPolicy("max_devices = 0")
	s.signedIn().Login(bob, right).Expect(200, "")
	check.Equal(t, "mails", s.queued(newBrowser), 0)

	servertest.AddAccount(s.DB, ada, right)
	intruder := s.Browser()
	intruder.Login(ada, right).Expect(200, "")
	intruder.Login(bob, right).Expect(200, "")
	check.Equal(t, "mails after a session of another account", s.queued(newBrowser), 1)
}

func TestAScriptCausesOneMailADayAndHidesNobody(t *testing.T) {
	t.Parallel()
	s := unstartedSite(t)
	for range 20 {
		s.openSession("192.0.2.1", "script")
	}
	check.Equal(t, "due", s.queued("next_try_at <= now()"), 1)
	check.Equal(t, "waiting a day", s.queued("next_try_at > now() + interval '23 hours'"), 1)
	s.openSession("192.0.2.2", "script")
	check.Equal(t, "due after another address", s.queued("next_try_at <= now()"), 2)

	s.Start()
	s.sentMail(bob, 2)
	s.DB.Elapse(24 * time.Hour)
	mentions(t, s.Mail.Await(bob, 3).Text, "192.0.2.1", "18 such sign-ins")
}

func TestPastTheRateASignInIsToldWithinAnHour(t *testing.T) {
	t.Parallel()
	s := unstartedSite(t)
	for range 3 {
		s.openSession("192.0.2.1", "script")
	}
	servertest.Together(8, func(i int) { s.openSession("192.0.2.1", strings.Repeat("x", i)) })
	check.Equal(t, "due", s.queued("next_try_at <= now()"), 5)
	s.DB.Elapse(50 * time.Minute)
	s.openSession("203.0.113.9", "")
	s.openSession("", "")
	s.openSession("192.0.2.1", "script")
	check.Equal(t, "mails", s.queued(newBrowser), 6)
	check.Equal(t, "due in ten minutes", s.queued("next_try_at <= now() + interval '10 minutes'"), 6)

	s.DB.Elapse(10 * time.Minute)
	s.Start()
	var all strings.Builder
	for _, message := range s.delivered(bob) {
		all.WriteString(message.Text)
	}
	mentions(t, all.String(), "203.0.113.9", "an unknown address", "8 such sign-ins")
}

func TestALeaseOfOtherKindsLeavesANewBrowserMailAlone(t *testing.T) {
	t.Parallel()
	s := unstartedSite(t)
	s.openSession("192.0.2.1", "")
	s.openSession("192.0.2.2", "")
	s.backlog("pin_set", 1)
	leased := pgtest.Values[string](s.DB, pgtest.Server, "SELECT (latch.lease_mail_of_kinds('{pin_set,reset}')).kind FROM generate_series(1, 3)")
	check.Equal(t, "leased", strings.Join(leased, " "), "pin_set")
	check.Equal(t, "untouched", s.queued(newBrowser+" AND tries = 0"), 1)
}

func TestPruningAndErasureReachTheAddressInAMail(t *testing.T) {
	t.Parallel()
	s := unstartedSite(t)
	s.openSession("192.0.2.1", "")
	s.openSession("192.0.2.2", "")
	s.DB.Elapse(8 * 24 * time.Hour)
	s.openSession("192.0.2.3", "")
	s.DB.Exec(pgtest.Server, "SELECT latch.prune_accounts()")
	check.Equal(t, "addresses kept",
		pgtest.Value[string](s.DB, pgtest.Owner, "SELECT string_agg(sign_ins -> 0 ->> 'address', ' ') FROM latch.mail"), "192.0.2.3")
	s.DB.Exec(pgtest.Admin, "SELECT latch.remove_account($1)", bob)
	check.Equal(t, "mails after erasure", s.DB.Count("latch.mail"), 0)
}

func TestAMailThatWaitsOnPurposeIsNoBacklog(t *testing.T) {
	t.Parallel()
	s := unstartedSite(t)
	for range 3 {
		s.openSession("192.0.2.1", "script")
	}
	s.Start()
	s.awaitQueue("state = 'sent'", 1)
	s.DB.Elapse(2 * time.Hour)
	check.Equal(t, "has an age", pgtest.Value[bool](s.DB, pgtest.Server,
		"SELECT latch.server_health() ->> 'mail_oldest_seconds' IS NOT NULL"), false)
}
