package browser

import (
	"net/url"
	"testing"

	"github.com/chromedp/cdproto/webauthn"

	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/pgtest"
	"github.com/pglatch/pglatch/internal/test/servertest"
)

func TestUnderSiegeALinkBringsAnotherBrowserToTheApp(t *testing.T) {
	t.Parallel()
	app := otherOrigin(t)
	s := newSite(t, app)
	servertest.AddAccount(s.DB, owner, password)
	s.DB.SetLoginPolicy("site_limit = 0")
	asker := newBrowser(t, s.Origin)
	asker.visit("/sign-in?return=" + url.QueryEscape(app+"/orders?tab=2"))
	asker.signIn(password)
	asker.see("One more step")
	asker.press("Email me a link")
	asker.see("Check your email")

	b := newBrowser(t, s.Origin, app)
	b.visit(s.AwaitMail(owner, "Finish signing in").Link())
	b.press("Unlock this browser")
	check.Equal(t, "the field in focus", await[string](b, "focus", `() => document.activeElement.name`), "password")
	b.fill("Password", password)
	b.press("Sign in")
	b.arriveAt(app + "/orders?tab=2")
}

func TestUnderSiegeAPasskeyNeedsNoMail(t *testing.T) {
	t.Parallel()
	app := otherOrigin(t)
	s := newSite(t, app)
	b := s.signedIn(app)
	b.addAuthenticator(webauthn.AuthenticatorTransportInternal)
	b.ignoreAutofill()
	b.addPasskey()
	b.signOut()
	s.DB.Exec(pgtest.Owner, "DELETE FROM latch.devices")
	s.DB.SetLoginPolicy("site_limit = 0")

	b.visit("/sign-in?return=" + url.QueryEscape(app+"/orders"))
	b.signIn(password)
	b.see("One more step")
	b.press("Sign in with a passkey")
	b.arriveAt(app + "/orders")
}
