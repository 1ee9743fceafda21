package pages_test

import (
	"net/url"
	"strings"
	"testing"

	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/pgtest"
	"github.com/pglatch/pglatch/internal/test/servertest"
)

var fromApp = "/sign-in?return=" + url.QueryEscape(appPage)

func TestEverySignedOutPagePassesOnTheReturnAddressAndTheEmail(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	for _, link := range []string{"Forgot your password?", "Locked out?", "Create an account"} {
		b := s.openFromApp().signIn("eve@x.test", wrong).follow(link)
		check.Equal(t, link+" has the email", attr(b.field("Email"), "value"), "eve@x.test")
		b.press("Send link", "Email", "ada@").refuses(400, "Email", "after it")
		b.press("Send link", "Email", bob).shows(200, bob).follow("Back to sign in").signsInTo(t, bob, right, appPage)
	}
	b := s.openFromApp().signIn("a misplaced password", wrong).follow("Forgot your password?")
	check.Equal(t, "text that is no email is passed on", strings.Contains(b.at, "misplaced"), false)
}

func TestTheLinkInALockNoticeLeadsBackToTheApp(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	for range 5 {
		s.openFromApp().signIn(bob, wrong)
	}
	s.open(s.AwaitMail(bob, "is paused").Link()).press("Unlock this browser").signsInTo(t, bob, right, appPage)
}

func TestAnEndedLinkHasAWayOn(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.openFromApp().follow("Forgot your password?").press("Send link", "Email", bob)
	expired := s.Mail.Await(bob, 1).Link()
	s.DB.Exec(pgtest.Owner, "UPDATE latch.links SET expires_at = now()")
	s.open(expired).shows(400, "has expired").follow("Back to sign in").signsInTo(t, bob, right, appPage)

	s.open(expired).follow("Reset your password").press("Send link")
	used := s.Mail.Await(bob, 2).Link()
	s.open(used).press("Set password", "New password", fresh).signsInTo(t, bob, fresh, appPage)
	b := s.open(used).shows(400, "has been used").follow("Back to sign in")
	check.Equal(t, "the email after a used link", attr(b.field("Email"), "value"), bob)
	b.signsInTo(t, bob, fresh, appPage)

	forged := used[:len(used)-8] + "AAAAAAAA"
	check.Equal(t, "a forged link names its owner", strings.Contains(string(s.open(forged).shows(400, "not valid").Body), "bob"), false)
}

func TestALinkCanBeTriedAgainAfterAnOutage(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.open("/forgot-password").press("Send link", "Email", bob)
	address := s.Mail.Await(bob, 1).Link()
	form := s.open(address)
	s.DB.Exec(pgtest.Owner, "REVOKE EXECUTE ON FUNCTION latch.find_link FROM latch_server")
	opened := s.open(address).shows(503, "Keep it")
	form.press("Set password", "New password", fresh).shows(503, "Keep it")
	s.DB.Exec(pgtest.Owner, "GRANT EXECUTE ON FUNCTION latch.find_link TO latch_server")
	opened.follow("Try again").shows(200, bob)
	form.follow("Try again").press("Set password", "New password", fresh).shows(200, "Your password is set.")
}

func TestSomeoneSignedInGoesStraightOnOrChoosesAnotherAccount(t *testing.T) {
	t.Parallel()
	const ada = "ada@x.test"
	s := newSite(t)
	servertest.AddAccount(s.DB, ada, fresh)
	b := s.signedIn()
	check.Equal(t, "sent by an app", b.open(fromApp).at, appPage)
	b.open("/sign-in?return=https://other.test/").shows(200, "You are signed in as "+bob)
	b.open(fromApp+"&app=no-cookie").shows(200, "outside --cookie-domain")
	b.open("/sign-in?app=not-allowed").shows(200, "--allowed-origins")
	check.Equal(t, "staying", b.open(fromApp+"&email="+ada).follow("Stay signed in").at, appPage)

	b.open(fromApp+"&switch=1").follow("Forgot your password?").follow("Back to sign in").signIn(ada, wrong).refuses(401, "Password", "")
	check.Equal(t, "the other account", b.signIn(ada, fresh).at, appPage)
	b.open("/account").shows(200, ada)
}

func TestAnAppThatKeepsSendingSomeoneBackEndsInAnExplanation(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	b, other := s.signedIn(), s.signedIn()
	for range 2 {
		for _, state := range []string{"a", "b", "c", "d", "e", "f"} {
			check.Equal(t, "a round", b.open("/sign-in?return="+app+"/orders?state="+state).at, app+"/orders?state="+state)
		}
		b.open(fromApp).shows(200, "keeps sending you back")
	}
	check.Equal(t, "another session", other.open(fromApp).at, appPage)
	check.Equal(t, "another account", b.follow("Use another account").signIn(bob, right).at, appPage)
}

func TestCheckYourEmailShowsOnlyWhatThisClientTyped(t *testing.T) {
	t.Parallel()
	const lure = "call-0800-000-000@now.test"
	s := newSite(t)
	b := s.open("/forgot-password").press("Send link", "Email", " "+lure+" ").shows(200, lure)
	address := b.at
	b.open(address).shows(200, lure)
	check.Equal(t, "shown to someone else", s.open(address).shows(200, "Check your email").says(lure), false)
	check.Equal(t, "shown once altered", b.open(strings.Replace(address, "0800", "0900", 1)).says("0900"), false)
}
