package flows

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/pglatch/pglatch/internal/server"
	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/pgtest"
	"github.com/pglatch/pglatch/internal/test/servertest"
)

const robert = "robert@y.test"

func askToMove(owner *servertest.Browser, email string) servertest.Reply {
	return owner.Post("/email/change", object{"password": right, "email": email})
}

func confirmMove(browser *servertest.Browser, token string) servertest.Reply {
	return browser.Post("/email/confirm", object{"token": token})
}

// moveToken asks for a change of email, and returns the token that the new address gets.
func (s *site) moveToken(owner *servertest.Browser, email string) string {
	s.T.Helper()
	before := len(s.delivered(email))
	askToMove(owner, email).Expect(202, "")
	return s.sentMail(email, before+1).Token()
}

func (s *site) setEmail(from, to string) {
	s.T.Helper()
	s.DB.Exec(pgtest.Admin, "SELECT latch.set_email($1, $2)", from, to)
}

func TestAnEmailChangesBehindItsLinkAndKeepsTheAccount(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	older, owner := s.signedIn(), s.signedIn()
	id := owner.Get("/me").Text("id")
	app, key := s.enrol(owner), s.addPasskey(owner)
	setPIN(owner)
	reset := s.resetToken()

	askToMove(s.Browser(), robert).Expect(401, "UNAUTHENTICATED")
	askToMove(older, robert).Expect(403, "SECOND_FACTOR_REQUIRED")
	owner.Post("/email/change", object{"password": wrong, "email": robert}).Expect(401, "INVALID_CREDENTIALS")
	for _, bad := range []string{"", bob, "nobody", "a@x.test, b@x.test", strings.Repeat("a", 300) + "@x.test"} {
		askToMove(owner, bad).Expect(400, "INVALID_REQUEST")
	}
	check.Equal(t, "mails after refusals", s.queued("kind LIKE 'email%'"), 0)

	token := s.moveToken(owner, robert)
	s.AwaitMail(bob, "was asked for")
	check.Equal(t, "email before the link", owner.Get("/me").Text("email"), bob)
	set(s.Browser(), token, fresh).Expect(400, "INVALID_TOKEN")
	confirmMove(s.Browser(), reset).Expect(400, "INVALID_TOKEN")
	confirmMove(s.Browser(), token).Expect(204, "")
	confirmMove(s.Browser(), token).Expect(400, "INVALID_TOKEN")

	mentions(t, s.AwaitMail(bob, "was changed").Link(), "/take-back")
	me := owner.Get("/me")
	check.Equal(t, "account", me.Text("id")+me.Text("email"), id+robert)
	set(s.Browser(), reset, fresh).Expect(400, "INVALID_TOKEN")
	s.Browser().Login(bob, right).Expect(401, "INVALID_CREDENTIALS")
	due := s.Browser().Login(robert, right).Expect(403, "SECOND_FACTOR_REQUIRED")
	s.step("totp", due.Text("pendingToken"), app.unspent()).Expect(200, "")
	s.use(s.Browser(), key, "").Expect(200, "")
	tryPIN(owner, rightPIN).Expect(200, "")
}

func TestAChangeOfEmailRevealsNoOtherAccount(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.DB.Exec(pgtest.Admin, "UPDATE latch.policies SET pair_limit = NULL WHERE name = 'mail'")
	owner := s.signedIn()
	servertest.AddAccount(s.DB, ada, right)
	servertest.AddAccount(s.DB, "ines@xn--bcher-kva.test", right)
	answer := func(email string) string {
		reply := askToMove(owner, email).Expect(202, "")
		reply.Header.Del("RateLimit") // It counts the seconds left of the window of the password's quota.
		reply.Header.Del("RateLimit-Reset")
		return whole(reply)
	}
	free := answer(robert)
	earlier := s.Mail.Await(robert, 1).Token()
	for _, taken := range []string{ada, "ＡDA@x.test", "ines@bücher.test"} {
		check.Equal(t, "answer for "+taken, answer(taken), free)
	}
	confirmMove(owner, earlier).Expect(400, "INVALID_TOKEN")
	check.Equal(t, "mails to holders", s.queued("kind = 'email_taken'"), 3)
	if told := s.Mail.Await(ada, 1); told.Token() != "" || strings.Contains(told.Text, bob) {
		t.Errorf("the holder was sent %s", told.Text)
	}

	token := s.moveToken(owner, "late@xn--bcher-kva.test")
	servertest.AddAccount(s.DB, "Late@bücher.test", right)
	check.Equal(t, "a link whose address was taken", whole(confirmMove(owner, token)), whole(confirmMove(owner, earlier)))
	check.Equal(t, "email", owner.Get("/me").Text("email"), bob)
}

func TestRequestsToChangeAnEmailMeetTheMailLimits(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	owner := s.signedIn()
	s.besiege("login", "mail")
	for range 3 {
		s.moveToken(owner, robert)
	}
	for range 7 {
		if wait := askToMove(owner, robert).Expect(429, "RATE_LIMITED").Header.Get("Retry-After"); len(wait) != len("3600") {
			t.Errorf("told to wait %q seconds of the hour", wait)
		}
	}
	mails := s.delivered(robert)
	check.Equal(t, "mails to one address", len(mails), 3)
	check.Equal(t, "notices of a request", s.queued("kind = 'email_change_asked'"), 3)
	askToMove(owner, ada).Expect(429, "RATE_LIMITED")
	confirmMove(owner, mails[1].Token()).Expect(400, "INVALID_TOKEN")
	confirmMove(owner, mails[2].Token()).Expect(204, "")
}

func TestAPendingChangeOfEmailEndsWithWhatEarnedIt(t *testing.T) {
	t.Parallel()
	byAdmin := func(sql string) func(*site, *servertest.Browser) {
		return func(s *site, _ *servertest.Browser) { s.DB.Exec(pgtest.Admin, sql, bob) }
	}
	for name, end := range map[string]func(*site, *servertest.Browser){
		"password change": func(_ *site, owner *servertest.Browser) { change(owner, right, fresh).Expect(204, "") },
		"reset":           func(s *site, _ *servertest.Browser) { set(s.Browser(), s.resetToken(), fresh).Expect(204, "") },
		"newer request":   func(s *site, owner *servertest.Browser) { s.moveToken(owner, ada) },
		"two hours":       func(s *site, _ *servertest.Browser) { s.DB.Elapse(2 * time.Hour) },
		"forced reset":    byAdmin("SELECT latch.force_reset($1)"),
		"factors reset":   byAdmin("SELECT latch.reset_factors($1)"),
		"disabling":       byAdmin("SELECT latch.disable_account($1), latch.enable_account($1)"),
		"set_email":       byAdmin("SELECT latch.set_email($1, 'ada@x.test')"),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newSite(t)
			owner := s.signedIn()
			token := s.moveToken(owner, robert)
			end(s, owner)
			confirmMove(s.Browser(), token).Expect(400, "INVALID_TOKEN")
		})
	}
}

func TestFailuresAndKnownDevicesFollowTheAccount(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	known := s.signedIn()
	s.Guess(robert, 5)
	s.setEmail(bob, robert)
	s.Browser().Login(robert, right).Expect(200, "")

	// Changing back and forth, or only the spelling, gives a guesser nothing back.
	s.Guess(robert, 4)
	s.setEmail(robert, bob)
	s.setEmail(bob, "Bob@x.test")
	s.setEmail(bob, robert)
	s.Guess(robert, 1)
	s.Browser().Login(robert, right).Expect(401, "INVALID_CREDENTIALS")
	known.Login(robert, right).Expect(200, "")
	check.Equal(t, "tokens in the cookie", strings.Count(known.Cookie(deviceCookie), "~"), 1)
	s.AwaitMail(robert, "paused")

	// The owner's success still clears failures that were counted under the old email.
	guess(t, known, robert, 4)
	s.setEmail(robert, ada)
	known.Login(ada, right).Expect(200, "")
	check.Equal(t, "budgets of devices", s.DB.Count("latch.budgets WHERE device_id > 0"), 0)
}

func TestWhoeverRegistersAnOldAddressInheritsNothing(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	owner := s.signedIn()
	unlockToken := s.lock(bob)
	s.DB.Exec(pgtest.Admin, "SELECT latch.set_lockout_enabled($1, false)", bob)
	s.setEmail(bob, robert)
	for _, table := range []string{"budgets", "quotas", "devices", "exemptions", "admin_actions"} {
		check.Equal(t, table+" of the old address", s.DB.Count("latch."+table+" WHERE policy = 'login' AND login_key = '"+bob+"'"), 0)
	}
	newcomer := s.Browser()
	set(newcomer, s.mailed("/register", bob).Token(), fresh).Expect(204, "")
	unlock(s.Browser(), unlockToken).Expect(400, "INVALID_TOKEN")
	s.Guess(bob, 5)
	owner.Login(bob, fresh).Expect(401, "INVALID_CREDENTIALS")
	newcomer.Login(bob, fresh).Expect(200, "")
	check.Equal(t, "the first owner", owner.Get("/me").Text("email"), robert)

	s.DB.Exec(pgtest.Admin, "SELECT latch.remove_account($1)", robert)
	check.Equal(t, "admin_log rows that name either", s.DB.Count("latch.admin_log a WHERE a::text LIKE '%@%'"), 0)
}

func TestAChangeOfEmailCancelsQueuedLinksAndRenewsAForcedReset(t *testing.T) {
	t.Parallel()
	s := unstartedSite(t)
	s.DB.Exec(pgtest.Admin, "SELECT latch.force_reset($1)", bob)
	s.setEmail(bob, robert)
	s.Start()
	set(s.Browser(), s.AwaitMail(robert, "must be replaced").Token(), fresh).Expect(204, "")
	check.Equal(t, "mails to the old address", len(s.delivered(bob)), 1)
}

func TestOneOfManyRacersGetsAnAddress(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	for round := range 4 {
		wanted := fmt.Sprintf("wanted%d@xn--bcher-kva.test", round)
		signUp := s.mailed("/register", wanted).Token()
		var tokens []string
		for i := range 2 {
			email, owner := fmt.Sprintf("racer%d.%d@x.test", round, i), s.Browser()
			servertest.AddAccount(s.DB, email, right)
			owner.Login(email, right).Expect(200, "")
			tokens = append(tokens, s.moveToken(owner, wanted))
		}
		answers := burst(9, func(i int) servertest.Reply {
			switch {
			case i < 4:
				return confirmMove(s.Browser(), tokens[i%2])
			case i == 4:
				return set(s.Browser(), signUp, fresh)
			}
			return s.Browser().Login([]string{wanted, fmt.Sprintf("racer%d.0@x.test", round)}[i%2], wrong)
		})
		check.Equal(t, "answers", fmt.Sprint(answers), fmt.Sprint(map[string]int{"204": 1, "400 INVALID_TOKEN": 4, "401 INVALID_CREDENTIALS": 4}))
	}
	check.Equal(t, "accounts with a wanted address", s.DB.Count("latch.accounts WHERE email LIKE 'wanted%'"), 4)
}

func TestAnInvitationWorksWithSignUpOff(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	signUp := s.mailed("/register", ada).Token()
	s.Start(func(c *server.Config) { c.DisableSignUp = true })
	invite := func(want string) {
		t.Helper()
		check.Equal(t, "invitation", pgtest.Value[string](s.DB, pgtest.Admin, "SELECT latch.invite_account($1)", ada), want)
		s.delivered(ada)
	}
	invite("queued")
	invite("just_queued")
	s.DB.Elapse(time.Minute)
	set(s.Browser(), signUp, fresh).Expect(400, "INVALID_TOKEN")
	invite("queued_again")
	s.DB.Elapse(7 * 24 * time.Hour)
	set(s.Browser(), s.AwaitMail(ada, "invitation").Token(), fresh).Expect(400, "INVALID_TOKEN")

	invite("queued")
	token := s.Mail.Await(ada, 4).Token()
	set(s.Browser(), token, fresh).Expect(204, "")
	set(s.Browser(), token, right).Expect(400, "INVALID_TOKEN")
	s.Browser().Login(ada, fresh).Expect(200, "")
}
