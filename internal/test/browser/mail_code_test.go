package browser

import (
	"net/url"
	"strings"
	"testing"

	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/servertest"
)

const codeLabel = "Code from the email"

func TestANewBrowserReachesTheAppWithAMailedCode(t *testing.T) {
	withAndWithoutJavaScript(t, func(t *testing.T, scripts bool) {
		app := otherOrigin(t)
		s := newSite(t, app)
		servertest.AddAccount(s.DB, owner, password)
		s.ConfirmStrangers()
		b := newBrowser(t, s.Origin, app).runScripts(scripts)
		b.visit("/sign-in?return=" + url.QueryEscape(app+"/orders?tab=2"))
		b.signIn(password)
		b.reload()
		b.see(owner)
		b.doublePress("Send again")
		b.see("Another code is on its way")
		b.back()
		b.fill(codeLabel, " "+strings.ToLower(s.Mail.Await(owner, 1).Code())+" ")
		b.doublePress("Continue")
		b.arriveAt(app + "/orders?tab=2")
		check.Equal(t, "sessions", s.DB.Count("latch.sessions"), 1)
		check.Equal(t, "mails", s.DB.Count("latch.mail"), 2)
	})
}

func TestTheLaptopGetsInAfterTheLinkWasOpenedOnAPhone(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		keepOut func(*site)
		askCode func(*browser)
		subject string
	}{
		"a lock":  {(*site).lock, func(b *browser) { b.press("I have a code") }, "is paused"},
		"a siege": {func(s *site) { s.DB.SetLoginPolicy("site_limit = 0") }, func(b *browser) { b.press("Email me a link") }, "Finish signing in"},
	} {
		t.Run(name, func(t *testing.T) {
			app := otherOrigin(t)
			s := newSite(t, app)
			servertest.AddAccount(s.DB, owner, password)
			s.ConfirmStrangers()
			c.keepOut(s)
			laptop := newBrowser(t, s.Origin, app)
			laptop.visit("/sign-in?return=" + url.QueryEscape(app+"/orders"))
			laptop.signIn(password)
			c.askCode(laptop)

			mail := s.AwaitMail(owner, c.subject)
			s.Browser().Post("/unlock", object{"token": mail.Token()}).Expect(204, "")
			laptop.fill(codeLabel, mail.Code())
			laptop.doublePress("Continue")
			laptop.arriveAt(app + "/orders")
		})
	}
}
