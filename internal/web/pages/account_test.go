package pages_test

import (
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/pgtest"
)

func TestChangePassword(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	b := s.signedIn().follow("Change password")
	b.press("Change password", "Current password", wrong, "New password", fresh).refuses(401, "Current password", "")
	b.press("Change password", "Current password", right, "New password", "short").refuses(422, "New password", "at least 15")
	check.Equal(t, "the last refusal lingers", attr(b.field("Current password"), "aria-invalid"), "")
	b.press("Change password", "Current password", right, "New password", fresh).shows(200, "Your password is changed")
	s.Browser().Login(bob, fresh).Expect(200, "")
}

func TestPIN(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	b := s.signedIn().follow("Set a PIN")
	b.press("Set PIN", "Password", right, "New PIN", "12").refuses(400, "New PIN", "six digits")
	b.press("Set PIN", "Password", right, "New PIN", "481516").shows(200, "Your PIN is set.")
	b.follow("Change PIN").press("Change PIN", "Current PIN", "000000", "New PIN", "234200").refuses(401, "Current PIN", "")
	b.press("Change PIN", "Current PIN", "481516", "New PIN", "234200").shows(200, "Your PIN is changed.")
	b.Post("/pin/verify", map[string]string{"pin": "234200"}).Expect(200, "")
	b.follow("Remove PIN").press("Remove PIN", "Password", right).shows(200, "PIN Off")
}

func TestAuthenticatorApp(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	b := s.signedIn().open("/account/app/confirm").shows(404, "has expired").follow("Start again")
	secret := text(b.press("Continue", "Password", right).byID("secret"))
	b.press("Turn on", "Code from your app", "abc").refuses(401, "Code from your app", "")
	b.press("Turn on", "Code from your app", s.code(secret, 0)).follow("I have saved them").shows(200, "Authenticator app On")
	b.follow("Get new codes").press("Get new codes", "Password", right)
	check.Equal(t, "new codes", len(strings.Fields(text(b.byID("recovery-codes")))), 10)
	b.open("/account").follow("Remove authenticator app").press("Remove authenticator app", "Password", right).shows(200, "Authenticator app Off")
}

func TestAChangeResumesAfterTheSecondStep(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	b := s.signedIn()
	_, codes := b.addApp()
	s.addPasskey("Laptop")
	s.DB.Exec(pgtest.Owner, "UPDATE latch.sessions SET second_step_at = now() - interval '1 hour'")

	b.open("/account").follow("Remove").press("Remove passkey", "Password", right).shows(403, "Use a passkey")
	b.press("Verify recovery code", "Recovery code", codes[0]).shows(200, "Confirmed.").shows(200, "“Laptop”")
	check.Equal(t, "passkeys before the button", s.DB.Count("latch.passkeys"), 1)
	b.press("Remove passkey").shows(200, "Passkey removed.")
	check.Equal(t, "passkeys", s.DB.Count("latch.passkeys"), 0)
}

func TestRequireAPasskey(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.addPasskey("Phone")
	b := s.signedIn().shows(200, "Phone")
	b.follow("Add a passkey").press("Add passkey", "Password", right).shows(400, "needs JavaScript")
	b.follow("Cancel").follow("Require a passkey").press("Require a passkey", "Password", right)
	codes := strings.Fields(text(b.byID("recovery-codes")))

	b = s.open("/sign-in").signIn(bob, right).shows(403, "Use a passkey")
	check.Equal(t, "an app's code is offered", b.says("Code from your app"), false)
	// A pending token alone has the choices shown.
	b.post("/sign-in/second-step", "pendingToken="+url.QueryEscape(attr(b.byID("use-passkey"), "data-pending-token"))).shows(200, "Use a passkey")
	b.press("Verify recovery code", "Recovery code", codes[0]).shows(200, "Require a passkey On")
	b.follow("Stop requiring a passkey").press("Stop requiring a passkey", "Password", right).shows(200, "Require a passkey Off")
}

func TestSessions(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	oldest, other := s.signedIn(), s.Browser()
	other.Header.Set("User-Agent", "Mozilla/5.0 (Windows NT 10.0; Win64; x64; rv:140.0) Gecko/20100101 Firefox/140.0")
	other.Login(bob, right).Expect(200, "")

	b := s.signedIn().follow("End session").shows(200, "Firefox on Windows")
	address := b.at
	b.press("End session", "Password", wrong).refuses(401, "Password", "")
	b.press("End session", "Password", right).shows(200, "That session has ended.")
	other.Get("/me").Expect(401, "UNAUTHENTICATED")
	oldest.Get("/me").Expect(200, "")
	b.open(address).shows(404, "already ended")

	b.open("/account").follow("End other sessions").press("End other sessions", "Password", right).shows(200, "This browser")
	oldest.Get("/me").Expect(401, "UNAUTHENTICATED")
}

func TestTextStaysText(t *testing.T) {
	t.Parallel()
	const markup = `"><marquee>x</marquee>`
	s := newSite(t)
	s.addPasskey(markup)
	b := s.open("/sign-in")
	b.Browser.Header.Set("User-Agent", markup)
	inert := func() {
		t.Helper()
		check.Equal(t, b.at+" has the markup", strings.Contains(string(b.Body), "<marquee"), false)
	}
	check.Equal(t, "the email", attr(b.signIn(markup, wrong).field("Email"), "value"), markup)
	inert()
	b.signIn(bob, right).shows(200, markup)
	inert()
	b.follow("Remove").shows(200, markup)
	inert()
	b.open("/sign-in?return=" + url.QueryEscape("/?"+markup))
	inert()
	check.Equal(t, "a notice from the URL", b.open("/sign-in?notice=Call+this+number").says("Call this number"), false)
}

func TestTheOldAppStaysOnUntilItsReplacementIsConfirmed(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	b := s.signedIn()
	old, _ := b.addApp()
	b.open("/account").follow("Replace app").shows(200, "stays on until you enter a code from the new one")
	secret := text(b.press("Continue", "Password", right).byID("secret"))
	s.open("/sign-in").signIn(bob, right).shows(403, "Ask whoever runs")
	b.press("Turn on", "Code from your app", s.code(secret, 0)).shows(200, "Save your recovery codes")

	step := s.open("/sign-in").signIn(bob, right)
	step.press("Verify", "Code from your app", s.code(old, 30*time.Second)).refuses(401, "Code from your app", "")
	step.press("Verify", "Code from your app", s.code(secret, 30*time.Second)).shows(200, "Account security")
}

func TestALockedPINIsShown(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	b := s.signedIn().follow("Set a PIN").press("Set PIN", "Password", right, "New PIN", "481516")
	guess := func() {
		for range 3 {
			b.Post("/pin/verify", map[string]string{"pin": "000000"})
		}
	}
	guess()
	b.reload().shows(200, "PIN Locked").shows(200, "refused until")
	s.DB.Elapse(16 * time.Minute)
	b.reload().shows(200, "PIN On")

	s.DB.Exec(pgtest.Admin, "UPDATE latch.policies SET max_failures = 4 WHERE name = 'pin'")
	guess()
	b.reload().shows(200, "is refused. You can remove it")
	b.follow("Remove PIN").press("Remove PIN", "Password", right).shows(200, "PIN Off")
}
