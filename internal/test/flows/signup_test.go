package flows

import (
	"strings"
	"testing"
	"time"

	"github.com/pglatch/pglatch/internal/server"
	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/servertest"
)

func TestSignUpForgetBeLockedOutAndGetBackIn(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	token := s.mailed("/register", ada).Token()
	check.Equal(t, "accounts before the link is used", s.DB.Count("latch.accounts"), 1)
	laptop := s.Browser()
	set(laptop, token, right).Expect(204, "")
	laptop.Get("/me").Expect(401, "UNAUTHENTICATED")
	laptop.Login(ada, right).Expect(200, "")

	phone := s.Browser()
	set(phone, s.mailed("/password/reset", ada).Token(), fresh).Expect(204, "")
	laptop.Get("/me").Expect(401, "UNAUTHENTICATED")
	phone.Login(ada, right).Expect(401, "INVALID_CREDENTIALS")
	phone.Login(ada, fresh).Expect(200, "")

	token = s.lock(ada)
	phone.Login(ada, fresh).Expect(200, "")
	borrowed := s.Browser()
	borrowed.Login(ada, fresh).Expect(401, "INVALID_CREDENTIALS")
	unlock(borrowed, token).Expect(204, "")
	borrowed.Login(ada, fresh).Expect(200, "")
	check.Equal(t, "signed in as", borrowed.Get("/me").Text("email"), ada)
}

func TestSignUpAndResetAnswerAlikeAndStopAtThreeMails(t *testing.T) {
	t.Parallel()
	for path, toUnknown := range map[string]int{"/register": 3, "/password/reset": 0} {
		t.Run(path[1:], func(t *testing.T) {
			const disabled = "eve@x.test"
			t.Parallel()
			s := newSite(t)
			servertest.AddAccount(s.DB, disabled, right)
			s.disable(disabled)
			want := whole(s.ask(path, "first@x.test").Expect(202, ""))
			for range 4 {
				for _, email := range []string{bob, ada, disabled} {
					check.Equal(t, email, whole(s.ask(path, email)), want)
				}
			}
			check.Equal(t, "mails to an account", len(s.delivered(bob)), 3)
			check.Equal(t, "mails to an unknown email", len(s.delivered(ada)), toUnknown)
			check.Equal(t, "mails to a disabled account", len(s.delivered(disabled)), 0)

			s.DB.Elapse(58 * time.Minute)
			s.ask(path, bob).Expect(202, "")
			check.Equal(t, "mails within the hour", s.queued("recipient = '"+bob+"'"), 3)
			s.DB.Elapse(2 * time.Minute)
			s.mailed(path, bob)
			set(s.Browser(), s.Mail.Await(bob, 1).Token(), fresh).Expect(204, "")
		})
	}
}

func TestSignUpCanBeTurnedOff(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	token := s.mailed("/register", ada).Token()
	s.Start(func(c *server.Config) { c.DisableSignUp = true })
	check.Equal(t, "real and unknown", whole(s.ask("/register", bob)), whole(s.ask("/register", ada).Expect(403, "SIGN_UP_DISABLED")))
	set(s.Browser(), token, fresh).Expect(400, "INVALID_TOKEN")
	check.Equal(t, "mails", s.queued("true"), 1)
	set(s.Browser(), s.resetToken(), fresh).Expect(204, "")
}

func TestANewAccountStartsWithNoFailures(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	const added = "eve@x.test"
	s.Guess(ada, 5)
	s.Guess(added, 5)
	set(s.Browser(), s.mailed("/register", ada).Token(), right).Expect(204, "")
	servertest.AddAccount(s.DB, added, right)
	s.Browser().Login(ada, right).Expect(200, "")
	s.Browser().Login(added, right).Expect(200, "")
}

func TestPasswordRulesSayWhyAndLeaveTheLinkGood(t *testing.T) {
	t.Parallel()
	const email, host = "a.rather.long.name@x.test", "login.example.test"
	s := newSite(t, func(c *server.Config) { c.PublicURL = "https://" + host })
	token := s.mailed("/register", email).Token()
	for password, code := range map[string]string{
		"fourteen chars":              "PASSWORD_TOO_SHORT",
		strings.Repeat("🔑", 14):       "PASSWORD_TOO_SHORT",
		strings.Repeat("e\u0301", 14): "PASSWORD_TOO_SHORT",
		strings.ToUpper(email):        "PASSWORD_GUESSABLE",
		"a.rather.long.name":          "PASSWORD_GUESSABLE",
		host:                          "PASSWORD_GUESSABLE",
	} {
		if set(s.Browser(), token, password).Expect(422, code).Text("detail") == "" {
			t.Errorf("%q is refused without a reason", password)
		}
	}
	set(s.Browser(), token, strings.Repeat("e\u0301", 15)).Expect(204, "")
	s.Browser().Login(email, strings.Repeat("\u00e9", 15)).Expect(200, "")
}
