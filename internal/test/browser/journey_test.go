package browser

import (
	"net/url"
	"os/exec"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/webauthn"

	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/pgtest"
	"github.com/pglatch/pglatch/internal/test/servertest"
)

const (
	sessionCookie = "latch_session"
	refused       = "Invalid email or password."
)

func (b *browser) signIn(secret string) {
	b.t.Helper()
	b.fill("Email", owner)
	b.fill("Password", secret)
	b.press("Sign in")
}

func (b *browser) signOut() {
	b.t.Helper()
	b.press("Sign out")
	b.see("You are signed out.")
}

func (b *browser) seeAccount() {
	b.t.Helper()
	b.arriveAt("/account")
	b.see(owner)
}

func (b *browser) choosePassword(link, secret string) {
	b.t.Helper()
	b.visit(link)
	b.fill("New password", secret)
	b.press("Set password")
	b.see("Your password is set.")
}

func (b *browser) addPasskey() {
	b.t.Helper()
	b.press("Add a passkey")
	b.fill("Passkey name", "Laptop")
	b.fill("Password", password)
	b.press("Add passkey")
	b.see("Passkey added.")
	b.see("Laptop")
}

// signedIn returns a new account's browser, at the account page.
func (s *site) signedIn(otherOrigins ...string) *browser {
	s.T.Helper()
	servertest.AddAccount(s.DB, owner, password)
	b := newBrowser(s.T, append([]string{s.Origin}, otherOrigins...)...)
	b.visit("/sign-in")
	b.signIn(password)
	b.seeAccount()
	return b
}

func (s *site) expectEnded(session string) {
	s.T.Helper()
	thief := s.Browser()
	thief.SetCookie(sessionCookie, session)
	thief.Get("/me").Expect(401, "UNAUTHENTICATED")
}

func TestFromSignUpToAPasskeyDuringALockToAReset(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	b := newBrowser(t, s.Origin)
	b.addAuthenticator(webauthn.AuthenticatorTransportInternal)
	stopIgnoring := b.ignoreAutofill()

	b.visit("/")
	b.press("Create an account")
	b.fill("Email", owner)
	b.press("Send link")
	b.see("Check your email")
	b.choosePassword(s.AwaitMail(owner, "Finish signing up").Link(), password)
	b.signIn(password)
	b.addPasskey()
	first := b.cookie(sessionCookie)
	b.signOut()
	s.expectEnded(first)

	// Without its device cookie, this browser is locked out like any other.
	s.lock()
	send(b, network.ClearBrowserCookies, struct{}{})
	b.signIn(password)
	b.see(refused)
	await[bool](b, "the offer of autofill", `() => window.autofillOffer?.aborted === false`)
	b.press("Sign in with a passkey")
	b.seeAccount()
	second := b.cookie(sessionCookie)
	if first == "" || second == "" || second == first {
		t.Fatalf("the session was %q and is %q", first, second)
	}

	// Autofill needs no button, and ends the session that the browser presents.
	stopIgnoring()
	b.visit("/sign-in")
	b.seeAccount()
	s.expectEnded(second)

	b.ignoreAutofill()
	b.signOut()
	b.press("Forgot your password?")
	b.fill("Email", owner)
	b.press("Send link")
	const fresh = "seven herons cross the weir"
	link := s.AwaitMail(owner, "Reset your password").Link()
	b.choosePassword(link, fresh)
	b.signIn(password)
	b.see(refused)
	b.signIn(fresh)
	b.seeAccount()
	b.visit(link)
	b.press("Reset your password")
}

func TestAnAuthenticatorAppIsTheSecondStep(t *testing.T) {
	t.Parallel()
	oathtool := pgtest.Need(t, "oathtool")
	b := newSite(t).signedIn()
	b.press("Set up authenticator app")
	b.fill("Password", password)
	b.press("Continue")
	await[bool](b, "the QR code", `() => document.querySelector("img[alt^=QR]").naturalWidth > 0`)
	secret := b.read("#secret")
	code := func(when string) string {
		output, err := exec.Command(oathtool, "--totp", "--base32", "--now", when, secret).Output()
		if err != nil {
			t.Fatalf("oathtool: %v", err)
		}
		return strings.TrimSpace(string(output))
	}
	spent := code("now")
	b.fill("Code from your app", spent)
	b.press("Turn on")
	recoveryCode := b.read("#recovery-codes code")
	b.press("I have saved them")
	b.signOut()

	b.signIn(password)
	b.fill("Code from your app", spent)
	b.press("Verify")
	b.read(".field-problem:not(:empty)")
	check.Equal(t, "the session before the second step", b.cookie(sessionCookie), "")
	b.fill("Code from your app", code("30 seconds"))
	b.press("Verify")
	b.seeAccount()
	b.signOut()

	b.signIn(password)
	b.click("summary", "Use a recovery code")
	b.fill("Recovery code", recoveryCode)
	b.press("Verify recovery code")
	b.see("9 left")
}

func TestARequiredPasskeyIsTheSecondStep(t *testing.T) {
	t.Parallel()
	b := newSite(t).signedIn()
	key := b.addAuthenticator(webauthn.AuthenticatorTransportInternal)
	b.ignoreAutofill()
	b.addPasskey()
	b.press("Require a passkey")
	b.fill("Password", password)
	b.press("Require a passkey")
	b.press("I have saved them")
	b.signOut()

	// Unverified, it can succeed only if the page passes on the proof of the password.
	key.verifiesUser(false)
	b.click("button", "Sign in with a passkey")
	b.see("That passkey was not accepted.")
	b.signIn(password)
	b.see("Confirm it’s you")
	check.Equal(t, "the session before the second step", b.cookie(sessionCookie), "")
	b.press("Use a passkey")
	b.seeAccount()
}

func TestTheUnlockLinkLetsInOneBrowser(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	servertest.AddAccount(s.DB, owner, password)
	s.lock()
	b := newBrowser(t, s.Origin)
	b.visit("/sign-in")
	b.signIn(password)
	b.see(refused)

	b.visit(s.AwaitMail(owner, "is paused").Link())
	b.press("Unlock this browser")
	b.seeAccount()
	s.Browser().Login(owner, password).Expect(401, "INVALID_CREDENTIALS")
}

func TestSignInReturnsOnlyToAnAllowedOrigin(t *testing.T) {
	t.Parallel()
	allowed, unlisted := otherOrigin(t), otherOrigin(t)
	b := newSite(t, allowed).signedIn(allowed)
	b.addAuthenticator(webauthn.AuthenticatorTransportInternal)
	b.ignoreAutofill()
	b.addPasskey()

	for _, signIn := range []func(){func() { b.signIn(password) }, func() { b.press("Sign in with a passkey") }} {
		b.visit("/sign-in?switch=1&return=" + url.QueryEscape(allowed+"/basket?item=1&size=2"))
		signIn()
		b.arriveAt(allowed + "/basket?item=1&size=2")
		b.visit("/sign-in?return=" + url.QueryEscape(unlisted+"/basket"))
		signIn()
		b.seeAccount()
	}
}
