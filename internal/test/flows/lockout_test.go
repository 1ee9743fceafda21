package flows

import (
	"strings"
	"testing"
	"time"

	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/pgtest"
	"github.com/pglatch/pglatch/internal/test/servertest"
)

func TestEveryFailureIsTheSameBytes(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	servertest.AddAccount(s.DB, "open@x.test", right)
	servertest.AddAccount(s.DB, "disabled@x.test", right)
	s.DB.Exec(pgtest.Owner, "UPDATE latch.accounts SET disabled_at = now() WHERE email = 'disabled@x.test'")
	guess(t, s.Browser(), bob, 5)

	// Each browser is new, so each has a whole quota and the rate headers must agree too.
	want := s.Browser().Login(bob, wrong).Expect(401, "INVALID_CREDENTIALS")
	check.Equal(t, "detail", want.Text("detail"), "Invalid email or password. After 5 failed attempts, sign-in is paused for 15 minutes.")
	check.Equal(t, "locked, right password", whole(s.Browser().Login(bob, right)), whole(want))
	check.Equal(t, "locked, empty password", whole(s.Browser().Login(bob, "")), whole(want))
	check.Equal(t, "hashes read", s.hashesRead(), 5)

	check.Equal(t, "unknown", whole(s.Browser().Login("nobody@x.test", right)), whole(want))
	check.Equal(t, "disabled", whole(s.Browser().Login("disabled@x.test", right)), whole(want))
	check.Equal(t, "compared", s.Compared(), 5)
	check.Equal(t, "wrong", whole(s.Browser().Login("open@x.test", wrong)), whole(want))
}

func TestSpellingsShareOneBudget(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	for _, spelling := range []string{bob, "BOB@x.test", "  bob@x.test\t", "ｂｏｂ@x.test", "b\u200bob@x.test", "Bob@X.TEST"} {
		guess(t, s.Browser(), spelling, 1)
	}
	s.Browser().Login(bob, right).Expect(401, "INVALID_CREDENTIALS")
	check.Equal(t, "compared", s.Compared(), 5)
}

func TestALockEndsOnTimeAndLeavesAWholeBudget(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	browser := s.Browser()
	guess(t, browser, bob, 5)
	s.DB.Elapse(14 * time.Minute)
	browser.Login(bob, right).Expect(401, "INVALID_CREDENTIALS")
	s.DB.Elapse(time.Minute)
	guess(t, browser, bob, 4)
	browser.Login(bob, right).Expect(200, "")
}

func TestUnlockingLiftsTheLockAndTheQuota(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	browser := s.Browser()
	guess(t, browser, bob, 10)
	s.DB.Exec(pgtest.Support, "SELECT latch.unlock_login($1)", bob)
	browser.Login(bob, right).Expect(200, "")
}

func TestAPolicyChangeAltersBehaviourAndTextAtOnce(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	guess(t, s.Browser(), bob, 1)
	s.DB.SetLoginPolicy("delays = '{0,7 min}'")
	reply := s.Browser().Login(bob, wrong)
	check.Equal(t, "detail", reply.Text("detail"), "Invalid email or password. After 2 failed attempts, sign-in is paused for 7 minutes.")
	s.Browser().Login(bob, right).Expect(401, "INVALID_CREDENTIALS")
	s.DB.Elapse(7 * time.Minute)
	s.Browser().Login(bob, right).Expect(200, "")
}

func TestBackoffSaysHowLongButNotWhy(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.DB.SetLoginPolicy("delays = '{0,10 min,20 min}', restarts = false, reveals_wait = true")
	for _, email := range []string{bob, "nobody@x.test"} {
		guess(t, s.Browser(), email, 2)
		reply := s.Browser().Login(email, right).Expect(429, "RATE_LIMITED")
		if wait := retryAfter(t, reply); wait < 540 || wait > 600 {
			t.Errorf("%s must wait %d s, want about 600", email, wait)
		}
		if strings.Contains(strings.ToLower(whole(reply)), "lock") {
			t.Errorf("the reply speaks of a lock: %s", whole(reply))
		}
	}
	check.Equal(t, "compared", s.Compared(), 2)
	s.DB.Elapse(10 * time.Minute)
	s.Browser().Login(bob, right).Expect(200, "")
}

func TestAKnownDevicePassesAStrangersLock(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	owner, stranger := s.Browser(), s.Browser()
	owner.Login(bob, right).Expect(200, "")
	owner.Post("/logout", nil).Expect(204, "")
	guess(t, stranger, bob, 5)
	check.Equal(t, "the stranger's device cookie", stranger.Cookie("latch_device"), "")

	owner.Login(bob, right).Expect(200, "")
	stranger.Login(bob, right).Expect(401, "INVALID_CREDENTIALS")

	guess(t, owner, bob, 5)
	owner.Login(bob, right).Expect(401, "INVALID_CREDENTIALS")
}

func TestASharedBrowserStaysKnownToEachAccountAndNoOther(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	const ada, eve = "ada@x.test", "eve@x.test"
	servertest.AddAccount(s.DB, ada, right)
	servertest.AddAccount(s.DB, eve, right)
	shared := s.Browser()
	shared.Login(bob, right).Expect(200, "")
	shared.Login(ada, right).Expect(200, "")
	for _, email := range []string{bob, ada, eve} {
		guess(t, s.Browser(), email, 5)
	}
	shared.Login(bob, right).Expect(200, "")
	shared.Login(ada, right).Expect(200, "")
	shared.Login(eve, right).Expect(401, "INVALID_CREDENTIALS")
}
