package pages

import (
	"strings"
	"time"

	"github.com/pglatch/pglatch/internal/auth"
)

// A lock or a siege refuses a password without comparing it. So that it need not be typed twice, it waits in an encrypted
// cookie, and is tried once a mailed code or link has unlocked this browser for the same email. Nothing else opens it.
// Every refused password is kept alike, since a reply must not tell a lock from a typo.
const (
	refusedPasswordName = "password"
	refusedPasswordFor  = 15 * time.Minute
	// maxRefusedPassword keeps the cookie small. A password of hundreds of characters has to be typed again.
	maxRefusedPassword = 512
)

func (c *call) refusedPasswordScope() string {
	return strings.ToLower(strings.TrimSpace(c.input.Get("email")))
}

// passwordPassed reports whether a sign-in has no more use for the password.
func passwordPassed(err error) bool { return err == nil || refusedAs(err, auth.SecondFactorRequired) }

// keepIfRefused follows a sign-in by the form, which ended with err.
func (s *site) keepIfRefused(c *call, err error) {
	if passwordPassed(err) || !s.refusedPasswords.Put(c.cookies, refusedPasswordName, c.refusedPasswordScope(), c.input.Get("password")) {
		s.refusedPasswords.Drop(c.cookies, c.Request.Request, refusedPasswordName)
	}
}

// signInUnlocked follows the unlocking of this browser. Without a kept password that works, it asks for one.
func (s *site) signInUnlocked(c *call) error {
	if kept, found := s.refusedPasswords.Take(c.cookies, c.Request.Request, refusedPasswordName, c.refusedPasswordScope()); found {
		if _, err := s.auth.SignInOnTheWay(c.Context(), c.Visit, c.input.Get("email"), kept, s.returnForLink(c)); passwordPassed(err) {
			return c.goTo(c.onwardTo(c.Return), "", err)
		}
	}
	return c.goTo(signInPath, "unlocked", nil)
}
