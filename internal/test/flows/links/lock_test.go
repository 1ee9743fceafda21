package links

import (
	"strings"
	"testing"
	"time"

	"github.com/pglatch/pglatch/internal/test/pgtest"
)

func TestAResetLiftsThePasswordsLockAndNoOther(t *testing.T) {
	s := newSite(t)
	id := pgtest.Value[string](s.db, pgtest.Owner, "SELECT id::text FROM latch.accounts")
	granted := func(policy string, tries int) (count int) {
		for range tries {
			if pgtest.Value[bool](s.db, pgtest.App, "SELECT compare FROM latch.claim_login_attempt($1, policy => $2)", id, policy) {
				count++
			}
		}
		return count
	}
	equal(t, "codes before", granted("totp", 3), 3)
	equal(t, "PINs before", granted("pin", 4), 3)
	s.lock(bob)
	set(s.Browser(), s.resetToken(), fresh).Expect(204, "")
	s.Browser().Login(bob, fresh).Expect(200, "")
	equal(t, "codes after", granted("totp", 5), 2)
	equal(t, "PINs after", granted("pin", 1), 0)
}

func TestNoRouteComparesAPasswordDuringALock(t *testing.T) {
	s := newSite(t)
	browser := s.signedIn()
	for range 5 {
		change(browser, wrong, fresh).Expect(401, "INVALID_CREDENTIALS")
	}
	equal(t, "hashes read before", s.hashesRead(), 6)
	reply := change(browser, right, fresh).Expect(429, "ACCOUNT_LOCKED")
	if reply.Text("lockedUntil") == "" || reply.Text("retryAfterSeconds") == "" {
		t.Errorf("the lock has no end: %s", reply.Body)
	}
	browser.Login(bob, right).Expect(401, "INVALID_CREDENTIALS")
	equal(t, "hashes read after", s.hashesRead(), 6)
	s.db.Elapse(15 * time.Minute)
	change(browser, right, fresh).Expect(204, "")
}

func TestTheUnlockLinkGivesStrangersNothing(t *testing.T) {
	s := newSite(t)
	owner := s.Browser()
	unlock(owner, s.lock(bob)).Expect(204, "")
	owner.Get("/me").Expect(401, "UNAUTHENTICATED")
	s.guess(bob, 1)
	owner.Login(bob, right).Expect(200, "")
	s.Browser().Login(bob, right).Expect(401, "INVALID_CREDENTIALS")
	equal(t, "hashes read", s.hashesRead(), 6)
}

func TestAnHourOfAttackSendsOneNotice(t *testing.T) {
	s := newSite(t)
	token := s.lock(bob)
	for range 4 {
		s.db.Elapse(15 * time.Minute)
		s.guess(bob, 5)
	}
	equal(t, "hashes read", s.hashesRead(), 25)
	equal(t, "notices", len(s.delivered(bob)), 1)
	owner := s.Browser()
	unlock(owner, token).Expect(204, "")
	owner.Login(bob, right).Expect(200, "")

	s.db.Elapse(23 * time.Hour)
	unlock(s.Browser(), s.lock(bob)).Expect(204, "")
}

func TestARightFifthPasswordSendsNoNotice(t *testing.T) {
	s := newSite(t)
	s.guess(bob, 4)
	s.signedIn()
	equal(t, "mails", s.queued("true"), 0)
	unlock(s.Browser(), s.lock(bob)).Expect(204, "")
}

func TestRevealedWaitsDoNotTellRealEmailsFromUnknown(t *testing.T) {
	s := newSite(t)
	s.db.Exec(pgtest.Admin, `UPDATE latch.policies SET delays = '{0,0,1 hour,20 hours}', restarts = false, reveals_wait = true WHERE name = 'login'`)
	spellings := []func(string) string{strings.ToUpper, strings.ToLower, func(email string) string { return " \u200b" + email }}
	pauses := 0
	for step, hours := range []int{0, 13, 13, 0, 2, 0, 21, 0, 25, 0, 0, 0} {
		s.db.Elapse(time.Duration(hours) * time.Hour)
		spell := spellings[step%len(spellings)]
		known, unknown := s.Browser().Login(spell(bob), wrong), s.Browser().Login(spell(ada), wrong)
		if known.Status != unknown.Status || known.Text("detail") != unknown.Text("detail") {
			t.Errorf("step %d: a real email gets %s, an unknown one %s", step, known.Body, unknown.Body)
		}
		if known.Status == 429 {
			pauses++
		}
	}
	equal(t, "some pause was revealed", pauses > 0, true)
}
