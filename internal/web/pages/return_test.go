package pages_test

import (
	"fmt"
	"net/url"
	"strings"
	"testing"

	"golang.org/x/net/html"

	"github.com/pglatch/pglatch/internal/test/breachtest"
	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/pgtest"
	"github.com/pglatch/pglatch/internal/test/servertest"
)

const appPage = app + "/orders?tab=2&q=a%26b#top"

func (s *site) openFromApp() *tab { return s.open("/sign-in?return=" + url.QueryEscape(appPage)) }

// signsInTo checks that a sign-in page has the email filled in, and where it leads with the password alone.
func (b *tab) signsInTo(t *testing.T, email, password, address string) {
	t.Helper()
	check.Equal(t, "the email", attr(b.field("Email"), "value"), email)
	returnTo := b.find("the return address", func(n *html.Node) bool { return attr(n, "name") == "return" })
	form := url.Values{"email": {email}, "password": {password}, "return": {attr(returnTo, "value")}}
	check.Equal(t, "the way on", b.Post("/sign-in", form.Encode()).Header.Get("Location"), address)
}

func TestEveryLinkLeadsBackToTheAppFromAnotherBrowser(t *testing.T) {
	t.Parallel()
	const ada = "ada+x@x.test"
	s := newSite(t)

	s.openFromApp().follow("Create an account").press("Send link", "Email", ada)
	s.open("/set-password?token="+s.Mail.Await(ada, 1).Token()).press("Set password", "New password", fresh).signsInTo(t, ada, fresh, appPage)

	s.DB.Exec(pgtest.Admin, "SELECT latch.begin_siege('1 hour')")
	s.openFromApp().signIn(bob, right).shows(429, "One more step").press("Email me a link").shows(200, "on its way")
	s.open("/unlock-browser?token="+s.AwaitMail(bob, "Finish signing in").Token()).press("Unlock this browser").signsInTo(t, bob, right, appPage)

	s.openFromApp().follow("Forgot your password?").follow("Back to sign in").follow("Forgot your password?").press("Send link", "Email", bob)
	s.open("/set-password?token="+s.AwaitMail(bob, "Reset your").Token()).press("Set password", "New password", fresh).signsInTo(t, bob, fresh, appPage)
}

func TestALinksReturnAddressIsCheckedAgainOnUse(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	// This server does not allow the origin, as if it had been taken off the list since.
	s.DB.Exec(pgtest.Server, "SELECT latch.ask_for_link($1, 'unlock', NULL, '{}', $2)", bob, "https://former.x.test/")
	token := s.Mail.Await(bob, 1).Token()
	check.Equal(t, "the way on", s.Browser().Post("/unlock-browser", "token="+token).Header.Get("Location"),
		"/sign-in?email=bob%40x.test&notice=unlocked")
	s.open("/unlock-browser?token="+token).follow("Get a new link").shows(200, "lets this browser sign in")
}

func TestTheLinkForABreachedPasswordLeadsBackToTheApp(t *testing.T) {
	t.Parallel()
	s := newSite(t, servertest.WithBreachSource(breachtest.Start(t, right).URL))
	s.open("/sign-in").signIn(bob, right).shows(401, "Invalid email or password")
	link := "/set-password?token=" + s.Mail.Await(bob, 1).Token()
	// No second mail is due within the hour, so the first one's link must serve.
	s.openFromApp().signIn(bob, right).shows(401, "Invalid email or password")
	s.open(link).press("Set password", "New password", fresh).signsInTo(t, bob, fresh, appPage)
}

func TestAnAddressTooLongForALinkStillLeadsIntoTheApp(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	long := strings.Repeat("a", 5000)
	for i, c := range []struct{ asked, want string }{
		{app + "/a%2Fb?q=" + long, app + "/a%2Fb"},
		{app + "/orders#" + long, app + "/orders"},
		{app + "/" + long, app + "/"},
	} {
		email, start := fmt.Sprintf("ada%d@x.test", i), "/sign-in?return="+url.QueryEscape(c.asked)
		check.Equal(t, "without a link", s.open(start).signIn(bob, wrong).signIn(bob, right).at, c.asked)
		s.open(start).follow("Create an account").press("Send link", "Email", email)
		s.open("/set-password?token="+s.Mail.Await(email, 1).Token()).press("Set password", "New password", fresh).signsInTo(t, email, fresh, c.want)
	}
}
