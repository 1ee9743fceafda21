package browser

import (
	"testing"

	"github.com/chromedp/cdproto/webauthn"
	"github.com/chromedp/chromedp"

	"github.com/pglatch/pglatch/internal/test/check"
)

func TestAButtonStaysWhereItIsWhenACorrectedFormIsSent(t *testing.T) {
	t.Parallel()
	b := newSite(t).signedIn()
	b.addAuthenticator(webauthn.AuthenticatorTransportInternal)
	b.press("Add a passkey")
	b.fill("Password", "a typo")
	b.click("button", "Add passkey")
	b.see("That password was not accepted")
	b.fill("Password", password)
	moved := run(b, script[float64](b, `() => {
		const button = document.querySelector("button.primary"), before = button.offsetTop;
		button.click();
		return button.offsetTop - before;
	}`))
	check.Equal(t, "pixels moved", moved, 0)
	b.see("Passkey added.")
}

func TestASecondClickDoesNotPressWhatHasComeUnderThePointer(t *testing.T) {
	t.Parallel()
	b := newSite(t).signedIn()
	b.press("Set a PIN")
	run(b, script[chromedp.Void](b, `() => { navigation.onnavigate = () => { sessionStorage.left = true } }`))
	x, y := b.find("a", "Cancel")
	run(b, chromedp.MouseClickXY(x, y, chromedp.ClickCount(2)))
	check.Equal(t, "Cancel was followed", run(b, script[bool](b, `() => "left" in sessionStorage`)), false)
	b.press("Cancel")
	await[bool](b, "a plain click to be noted", `() => "left" in sessionStorage`)
}
