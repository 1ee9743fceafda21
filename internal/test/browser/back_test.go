package browser

import (
	"strings"
	"testing"

	"github.com/chromedp/cdproto/webauthn"

	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/servertest"
)

// Without this, the tests of Back would pass in a browser that simply loads each page again.
func TestTheBackForwardCacheIsOn(t *testing.T) {
	t.Parallel()
	b := newBrowser(t, otherOrigin(t))
	b.visit("/first")
	await[bool](b, "a mark", `() => window.mark = true`)
	b.visit("/second")
	b.back()
	await[bool](b, "the same page", `() => window.mark`)
}

func TestReloadAndBackNeverSendAFormAgain(t *testing.T) {
	withAndWithoutJavaScript(t, func(t *testing.T, scripts bool) {
		s := newSite(t)
		servertest.AddAccount(s.DB, owner, password)
		b := newBrowser(t, s.Origin).runScripts(scripts)
		b.visit("/sign-in")
		b.signIn("a typo")
		for range 4 {
			b.reload()
			b.see(refused)
		}
		b.press("Forgot your password?")
		b.back()
		b.see(refused)
		check.Equal(t, "forms sent", len(b.posts()), 1)
		check.Equal(t, "attempts", len(s.Attempts()), 1)
	})
}

func TestBackShowsWhoIsSignedInNow(t *testing.T) {
	t.Parallel()
	b := newSite(t).signedIn()
	b.signOut()
	b.back()
	b.see("Forgot your password?")

	b.signIn(password)
	b.signOut()
	b.signIn(password)
	b.back()
	check.Equal(t, "the old notice", strings.Contains(b.read("main"), "You are signed out"), false)
}

func TestAFormLeftOpenDoesNotActOnTheNextAccount(t *testing.T) {
	t.Parallel()
	const other = "other@example.com"
	s := newSite(t)
	b := s.signedIn()
	b.addAuthenticator(webauthn.AuthenticatorTransportInternal)
	servertest.AddAccount(s.DB, other, password)
	for _, form := range []struct{ link, field, value, button, next string }{
		{"Set a PIN", "New PIN", "481516", "Set PIN", other},
		{"Add a passkey", "Passkey name", "Laptop", "Add passkey", owner},
	} {
		b.press(form.link)
		b.fill(form.field, form.value)
		b.fill("Password", password)
		b.fetch("/login", object{"email": form.next, "password": password}, 200) // As another tab would.
		b.press(form.button)
		b.see("That form was for another account.")
		b.press("Go to this account")
		b.see(form.next)
		b.see("Set a PIN")
	}
	check.Equal(t, "passkeys", s.DB.Count("latch.passkeys"), 0)
}
