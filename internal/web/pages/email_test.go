package pages_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/pglatch/pglatch/internal/server"
	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/pgtest"
	"github.com/pglatch/pglatch/internal/test/servertest"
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

func TestAPendingEmailIsShownAndCanBeCancelled(t *testing.T) {
	t.Parallel()
	const typo, taken = "robret@y.test", "ada@x.test"
	s := newSite(t)
	servertest.AddAccount(s.DB, taken, right)
	owner := s.signedIn()
	ask := func(email string) *tab {
		return owner.open("/account/email").press("Send link", "New email", email, "Password", right)
	}
	for range 3 {
		ask(taken).shows(200, taken+" Not confirmed")
	}
	ask(typo).shows(200, typo+" Not confirmed")
	link := s.Mail.Await(typo, 1).Link()

	ask(taken).shows(429, "No link was sent").shows(429, "Try again in")
	s.open(link).shows(200, "Confirm your new email")
	done := owner.open("/account").follow("Cancel the change").shows(200, typo).press("Cancel the change").shows(200, "is cancelled")
	check.Equal(t, "still shown", done.says(typo), false)
	s.open(link).shows(400, "not valid")
	owner.open("/account/email/cancel").shows(404, "No change of email is waiting")

	ask(typo)
	done = owner.open(s.Mail.Await(typo, 2).Link()).press("Change email").shows(200, "Your email is changed")
	check.Equal(t, "shown once it is confirmed", done.says("Not confirmed"), false)
}

func TestASiegeDoesNotShowAPasswordTypedAsTheEmail(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.DB.Exec(pgtest.Admin, "SELECT latch.begin_siege('1 hour')")
	page := s.open("/sign-in").signIn("P@ssw0rd", right)
	for _, element := range page.elements {
		if shown := fmt.Sprint(text(element), element.Attr); strings.Contains(shown, "ssw0rd") {
			t.Fatalf("the page has %s", shown)
		}
	}
	page.press("Email me a link", "Email", bob).shows(200, "on its way")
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
