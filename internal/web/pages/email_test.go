package pages_test

import (
	"testing"

	"github.com/pglatch/pglatch/internal/server"
	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/pgtest"
)

func TestChangingAnEmail(t *testing.T) {
	t.Parallel()
	const robert, rob = "robert@y.test", "rob@y.test"
	s := newSite(t)
	owner := s.signedIn().open("/account/email")
	owner.press("Send link", "New email", bob, "Password", right).refuses(400, "New email", "already")
	owner.press("Send link", "New email", "nobody", "Password", right).refuses(400, "New email", "email address")
	owner.press("Send link", "New email", robert, "Password", right).shows(200, "a link is on its way")

	link := s.Mail.Await(robert, 1).Link()
	check.Equal(t, "the link's page names the old email", s.open(link).shows(200, robert).says(bob), false)
	owner.open(link).press("Change email").shows(200, "Your email is changed").shows(200, "Account security").shows(200, robert)
	s.open(link).shows(400, "has been used")

	owner.open("/account/email").press("Send link", "New email", rob, "Password", right)
	s.open(s.Mail.Await(rob, 1).Link()).press("Change email").shows(200, "Your email is changed").
		signIn(rob, right).shows(200, "Account security")
}

func TestAcceptingAnInvitation(t *testing.T) {
	t.Parallel()
	const ada = "ada@x.test"
	s := newSite(t, func(c *server.Config) { c.DisableSignUp = true })
	s.DB.Exec(pgtest.Admin, "SELECT latch.invite_account($1)", ada)
	link := s.AwaitMail(ada, "invitation").Link()
	s.open(link).shows(200, "Accept your invitation").press("Create account", "New password", fresh).shows(200, "Your password is set").
		press("Sign in", "Password", fresh).shows(200, "Account security")
	s.open(link).shows(400, "ask whoever invited you")
}
