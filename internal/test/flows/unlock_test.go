package flows

import (
	"strings"
	"testing"
	"time"

	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/pgtest"
)

func TestAResetLiftsThePasswordsLockAndNoOther(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	id := pgtest.Value[string](s.DB, pgtest.Owner, "SELECT id::text FROM latch.accounts")
	granted := func(policy string, tries int) (count int) {
		for range tries {
			if pgtest.Value[bool](s.DB, pgtest.App, "SELECT compare FROM latch.claim_login_attempt($1, policy => $2)", id, policy) {
				count++
			}
		}
		return count
	}
	check.Equal(t, "codes before", granted("totp", 3), 3)
	check.Equal(t, "PINs before", granted("pin", 4), 3)
	s.lock(bob)
	set(s.Browser(), s.resetToken(), fresh).Expect(204, "")
	s.Browser().Login(bob, fresh).Expect(200, "")
	check.Equal(t, "codes after", granted("totp", 5), 2)
	check.Equal(t, "PINs after", granted("pin", 1), 0)
}

func TestNoRouteComparesAPasswordDuringALock(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	browser := s.signedIn()
	for range 5 {
		change(browser, wrong, fresh).Expect(401, "INVALID_CREDENTIALS")
	}
	check.Equal(t, "hashes read before", s.hashesRead(), 6)
	reply := change(browser, right, fresh).Expect(429, "ACCOUNT_LOCKED")
	if reply.Text("lockedUntil") == "" || reply.Text("retryAfterSeconds") == "" {
		t.Errorf("the lock has no end: %s", reply.Body)
	}
	browser.Login(bob, right).Expect(401, "INVALID_CREDENTIALS")
	check.Equal(t, "hashes read after", s.hashesRead(), 6)
	s.DB.Elapse(15 * time.Minute)
	change(browser, right, fresh).Expect(204, "")
}

func TestTheUnlockLinkGivesStrangersNothing(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	owner := s.Browser()
	unlock(owner, s.lock(bob)).Expect(204, "")
	owner.Get("/me").Expect(401, "UNAUTHENTICATED")
	s.Guess(bob, 1)
	owner.Login(bob, right).Expect(200, "")
	s.Browser().Login(bob, right).Expect(401, "INVALID_CREDENTIALS")
	check.Equal(t, "hashes read", s.hashesRead(), 6)
}

func TestAnHourOfAttackSendsOneNotice(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	token := s.lock(bob)
	for range 4 {
		s.DB.Elapse(15 * time.Minute)
		s.Guess(bob, 5)
	}
	check.Equal(t, "hashes read", s.hashesRead(), 25)
	check.Equal(t, "notices", len(s.delivered(bob)), 1)
	owner := s.Browser()
	unlock(owner, token).Expect(204, "")
	owner.Login(bob, right).Expect(200, "")

	s.DB.Elapse(23 * time.Hour)
	unlock(s.Browser(), s.lock(bob)).Expect(204, "")
}

func TestARightFifthPasswordSendsNoNotice(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.Guess(bob, 4)
	s.signedIn()
	check.Equal(t, "mails", s.queued("true"), 0)
	unlock(s.Browser(), s.lock(bob)).Expect(204, "")
}

func TestRevealedWaitsDoNotTellRealEmailsFromUnknown(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.DB.Exec(pgtest.Admin, `UPDATE latch.policies SET delays = '{0,0,1 hour,20 hours}', restarts = false, reveals_wait = true WHERE name = 'login'`)
	spellings := []func(string) string{strings.ToUpper, strings.ToLower, func(email string) string { return " \u200b" + email }}
	pauses := 0
	for step, hours := range []int{0, 13, 13, 0, 2, 0, 21, 0, 25, 0, 0, 0} {
		s.DB.Elapse(time.Duration(hours) * time.Hour)
		spell := spellings[step%len(spellings)]
		known, unknown := s.Browser().Login(spell(bob), wrong), s.Browser().Login(spell(ada), wrong)
		if known.Status != unknown.Status || known.Text("detail") != unknown.Text("detail") {
			t.Errorf("step %d: a real email gets %s, an unknown one %s", step, known.Body, unknown.Body)
		}
		if known.Status == 429 {
			pauses++
		}
	}
	check.Equal(t, "some pause was revealed", pauses > 0, true)
}
