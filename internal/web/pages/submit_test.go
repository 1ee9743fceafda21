package pages_test

import (
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"net/url"
	"strings"
	"testing"

	"github.com/pglatch/pglatch/internal/server"
	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/pgtest"
	"github.com/pglatch/pglatch/internal/test/servertest"
	"github.com/pglatch/pglatch/internal/web/pages"
)

func (b *tab) reload() *tab {
	b.site.T.Helper()
	return b.open(b.at)
}

// newTab shares this tab's cookies.
func (b *tab) newTab(address string) *tab {
	b.site.T.Helper()
	return (&tab{Browser: b.Browser, site: b.site}).open(address)
}

func TestCopiesOfAFormActOnceAndGetTheSameCookies(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	path, form := s.open("/sign-in").filled("Sign in", "Email", bob, "Password", right)
	copies := []*servertest.Browser{s.Browser(), s.Browser(), s.Browser()}
	servertest.Together(len(copies), func(i int) { copies[i].Post(path, form).Expect(303, "") })
	// This one comes with the cookies of the first reply.
	copies[0].Post(path, form).Expect(303, "")
	for _, each := range copies {
		each.Get("/me").Expect(200, "")
	}
	check.Equal(t, "attempts", s.DB.Count("latch.attempt_log"), 1)
	check.Equal(t, "sessions", s.DB.Count("latch.sessions"), 1)
}

func TestAFormRunsToItsEndWhenTheBrowserHangsUp(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	b := s.open("/sign-in")
	path, form := b.filled("Sign in", "Email", bob, "Password", right)
	connection, err := net.Dial("tcp", strings.TrimPrefix(s.URL, "http://"))
	check.NoError(t, err)
	_, err = fmt.Fprintf(connection, "POST %s HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n%s", path, len(form), form)
	check.NoError(t, errors.Join(err, connection.Close()))
	servertest.Eventually(t, "the session", func() bool { return s.DB.Count("latch.sessions") == 1 })
	b.post(path, form).shows(200, "Account security")
	check.Equal(t, "attempts", s.DB.Count("latch.attempt_log"), 1)
}

func TestAKeptReplyGoesToNobodyElse(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	b := s.signedIn()
	b.addApp()
	path, form := b.open("/account/recovery-codes").filled("Get new codes", "Password", right)
	b.post(path, form).shows(200, "Save your recovery codes")
	s.open("/").post(path, form).shows(200, "Sign in").open(b.at).shows(200, "Sign in")

	path, form = b.press("Sign out").open("/forgot-password").filled("Send link", "Email", bob)
	b.post(path, form)
	check.Equal(t, "the owner has a device cookie", b.Cookie("latch_device") != "", true)
	check.Equal(t, "a stranger's device cookie", s.open("/").post(path, form).Cookie("latch_device"), "")
}

func TestARefusalIsCountedOnceAndShownByAnyServer(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	b := s.open("/sign-in")
	path, form := b.filled("Sign in", "Email", bob, "Password", wrong)
	b.post(path, form).post(path, form)
	b.Browser = b.At(s.Start(func(c *server.Config) { c.AllowedOrigins = []string{app} }))
	for range 5 {
		check.Equal(t, "the email", attr(b.reload().refuses(401, "Password", "").field("Email"), "value"), bob)
	}
	check.Equal(t, "attempts", s.DB.Count("latch.attempt_log"), 1)
}

func TestAFormWithoutAnIDIsAnsweredDirectly(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	for range 2 {
		s.Browser().Post("/sign-in", url.Values{"email": {bob}, "password": {wrong}}.Encode()).Expect(401, "")
	}
	check.Equal(t, "attempts", s.DB.Count("latch.attempt_log"), 2)
}

func TestEachTabHasItsOwnResultAndOldOnesGo(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	first := s.open("/sign-in").signIn("first@x.test", wrong)
	second := first.newTab("/sign-in")
	for range 4 {
		second.signIn("second@x.test", wrong)
	}
	check.Equal(t, "the first tab", attr(first.reload().field("Email"), "value"), "first@x.test")
	check.Equal(t, "the second tab", attr(second.reload().field("Email"), "value"), "second@x.test")

	tabs, kept := []*tab{first, second}, 0
	for range 4 {
		tabs = append(tabs, first.newTab("/sign-up").press("Send link", "Email", "nonsense"))
	}
	for _, each := range tabs {
		if each.reload().Status != 200 {
			kept++
		}
	}
	check.Equal(t, "results kept", kept, 3)
}

func TestALongReturnAddressSurvivesAReloadOfTheSecondStep(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	_, codes := s.signedIn().addApp()
	address := app + "/orders?a=1"
	for len(address) < 2000 {
		address += "&b=" + rand.Text()
	}
	b := s.open("/sign-in?return="+url.QueryEscape(address)).signIn(bob, right).reload().shows(403, "Confirm it’s you")
	b.press("Verify recovery code", "Recovery code", "abc").reload().refuses(401, "Recovery code", "")
	check.Equal(t, "the end", b.press("Verify recovery code", "Recovery code", codes[0]).at, address)
}

func TestARefusedLinkKeepsItsTokenAndStaysTrue(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.open("/forgot-password").press("Send link", "Email", bob)
	link := "/set-password?token=" + s.Mail.Await(bob, 1).Token()
	b := s.open(link).press("Set password", "New password", "short").reload().refuses(422, "New password", "")
	check.Equal(t, "the token is in the address", strings.Contains(b.at, s.Mail.Await(bob, 1).Token()), true)
	s.open(link).press("Set password", "New password", fresh)
	b.reload().shows(400, "has been used")
}

func TestRecoveryCodesOutlastAReloadButNotTheSession(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	b := s.signedIn()
	_, codes := b.addApp()
	b.reload().reload().shows(200, codes[0])
	s.DB.Exec(pgtest.Owner, "DELETE FROM latch.sessions")
	check.Equal(t, "codes after the session", b.reload().says(codes[0]), false)
}

func TestANoticeIsShownOnce(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	b := s.signedIn().open("/account?notice=passkey-added").shows(200, "Passkey added.")
	check.Equal(t, "a script's notice after a reload", b.reload().says("Passkey added."), false)
	b.press("Sign out").shows(200, "You are signed out.")
	check.Equal(t, "a form's notice after a reload", b.reload().says("You are signed out."), false)
}

func TestAFormForOneAccountIsRefusedForAnother(t *testing.T) {
	t.Parallel()
	const ada = "ada@x.test"
	s := newSite(t)
	servertest.AddAccount(s.DB, ada, right)
	pin := s.signedIn().open("/account/pin")
	account := pin.newTab("/account")
	pin.Login(ada, right).Expect(200, "")

	pin.press("Set PIN", "Password", right, "New PIN", "481516").shows(409, "another account").shows(409, ada)
	account.press("Sign out").shows(409, "another account")
	account.follow("Go to this account").shows(200, ada).shows(200, "PIN Off")
}

func TestEverySignedInPageHasSignOut(t *testing.T) {
	t.Parallel()
	b := newSite(t).signedIn()
	for _, path := range append(pages.FormPaths(), "/account") {
		if strings.HasPrefix(path, "/account") {
			b.open(path).byText("button", "Sign out")
		}
	}
}
