package browser

import (
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/servertest"
)

func signInFor(address string) string { return "/sign-in?return=" + url.QueryEscape(address) }

// redirectingApp sends every request on to the address that its parameter "to" names, with itself as the way back.
func redirectingApp(t *testing.T) string {
	app := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, r.FormValue("to")+"?return="+url.QueryEscape("http://"+r.Host+r.RequestURI), http.StatusFound)
	}))
	t.Cleanup(app.Close)
	return strings.Replace(app.URL, "127.0.0.1", "localhost", 1)
}

func TestAResetEndsInTheAppWithItsQueryAndFragment(t *testing.T) {
	t.Parallel()
	app := otherOrigin(t)
	page := app + "/orders?tab=2&q=a%26b;c='d'#top"
	s := newSite(t, app)
	servertest.AddAccount(s.DB, owner, password)
	b := newBrowser(t, s.Origin, app)
	b.visit(signInFor(page))
	b.fill("Email", owner)
	b.press("Forgot your password?")
	b.press("Send link")
	b.see(owner)

	const fresh = "seven herons cross the weir"
	b.choosePassword(s.AwaitMail(owner, "Reset your password").Link(), fresh)
	b.fill("Password", fresh)
	b.press("Sign in")
	b.arriveAt(page)

	run(b, script[chromedp.Void](b, `address => { location = address }`, s.Origin+signInFor(app+"/again#end")))
	b.arriveAt(app + "/again#end")
}

func TestAReturnAddressMayRedirectToAnotherOrigin(t *testing.T) {
	t.Parallel()
	app, unlisted := redirectingApp(t), otherOrigin(t)
	s := newSite(t, app)
	servertest.AddAccount(s.DB, owner, password)
	b := newBrowser(t, s.Origin, app, unlisted)
	b.visit(signInFor(app + "/?to=" + unlisted))
	b.signIn(password)
	b.see("Another site")

	// This app never accepts the sign-in.
	run(b, script[chromedp.Void](b, `address => { location = address }`, app+"/?to="+s.Origin+"/sign-in"))
	b.see("The app keeps sending you back")
	b.press("Use another account")
	b.see("You are signed in as " + owner)
}

func TestSigningInUnderAnotherHostNameIsExplained(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	servertest.AddAccount(s.DB, owner, password)
	other := strings.Replace(s.Origin, "localhost", "other.example.test", 1)
	b := newBrowser(t, s.Origin, other)
	b.visit(other + "/sign-in")
	b.signIn(password)
	b.see("You are not signed in yet.")
	check.Equal(t, "sessions", s.DB.Count("latch.sessions"), 0)
	b.press("Go to " + s.Origin)
	b.fill("Password", password)
	b.press("Sign in")
	b.seeAccount()
}
