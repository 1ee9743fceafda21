package pages_test

import (
	"net/http"
	"testing"

	"github.com/pglatch/pglatch/internal/server"
	"github.com/pglatch/pglatch/internal/test/check"
)

// scan opens a link as a mail scanner would.
func (s *site) scan(address string) {
	s.T.Helper()
	for _, method := range []string{http.MethodHead, http.MethodGet} {
		reply := s.Browser().Do(method, address, nil).Expect(200, "")
		check.Equal(s.T, "a scanner's cookie", reply.Header.Get("Set-Cookie"), "")
	}
}

func TestSignUp(t *testing.T) {
	t.Parallel()
	const ada = "ada@x.test"
	s := newSite(t)
	b := s.open("/sign-in").follow("Create an account")
	b.press("Send link", "Email", "ada").refuses(400, "Email", "Enter an email address")
	b.press("Send link", "Email", ada).shows(200, "Check your email")
	address := "/set-password?token=" + s.Mail.Await(ada, 1).Token()
	s.scan(address)

	b.open(address).shows(200, ada).press("Set password", "New password", "short").refuses(422, "New password", "at least 15")
	b.press("Set password", "New password", fresh).shows(200, "Your password is set.")
	check.Equal(t, "sessions", s.DB.Count("latch.sessions"), 0)
	b.signIn(ada, fresh).shows(200, "Account security")
	check.Equal(t, "a spent link has a form", b.open(address).shows(400, "has been used").says("New password"), false)
}

func TestSignUpDisabled(t *testing.T) {
	t.Parallel()
	s := newSite(t, func(c *server.Config) { c.DisableSignUp = true })
	for _, path := range []string{"/sign-in", "/set-password?token=dead"} {
		check.Equal(t, path+" links to sign-up", s.open(path).says("Create an account"), false)
	}
	s.open("/sign-up").shows(403, "does not take sign-ups").post("/sign-up", "email=ada@x.test").shows(403, "does not take sign-ups")
}

func TestReset(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	ask := func(email string) string {
		return s.open("/sign-in").follow("Forgot your password?").press("Send link", "Email", email).shows(200, "on its way").without(email)
	}
	check.Equal(t, "the page for an unknown email", ask("nobody@x.test"), ask(bob))
	token := s.Mail.Await(bob, 1).Token()
	s.open("/unlock-browser?token="+token).shows(400, "not valid")
	s.open("/set-password?token="+token).press("Set password", "New password", fresh).signIn(bob, fresh).shows(200, "Account security")
}

func TestUnlock(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	for range 5 {
		s.open("/sign-in").signIn(bob, wrong)
	}
	address := "/unlock-browser?token=" + s.Mail.Await(bob, 1).Token()
	s.scan(address)

	b := s.open(address).press("Unlock this browser").shows(200, "This browser is unlocked.")
	check.Equal(t, "sessions", s.DB.Count("latch.sessions"), 0)
	s.open("/sign-in").signIn(bob, right).refuses(401, "Password", "")
	b.signIn(bob, right).shows(200, "Account security")
	b.open(address).shows(400, "has been used")
}
