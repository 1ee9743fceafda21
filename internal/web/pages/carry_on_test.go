package pages_test

import (
	"strings"
	"testing"
	"time"

	"github.com/pglatch/pglatch/internal/credential/otp"
	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/pgtest"
)

const heldCookie = "latch_form_change"

// atSecondStep has Bob, whose last second step is old, set a PIN.
func (s *site) atSecondStep() (b *tab, secret string, codes []string) {
	s.T.Helper()
	b = s.signedIn()
	secret, codes = b.addApp()
	s.DB.Exec(pgtest.Owner, "UPDATE latch.sessions SET second_step_at = now() - interval '1 hour'")
	b.open("/account/pin").press("Set PIN", "Password", right, "New PIN", "481516").shows(403, "Confirm it’s you")
	return b, secret, codes
}

func (b *tab) returnAddress() string {
	b.site.T.Helper()
	for _, node := range b.elements {
		if attr(node, "name") == "return" {
			return attr(node, "value")
		}
	}
	b.site.T.Fatal("no return address")
	return ""
}

func TestATypedPINOutlastsTheSecondStepUnseen(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	b, secret, _ := s.atSecondStep()
	hidden := func() {
		t.Helper()
		check.Equal(t, b.at+" gives the PIN away", strings.Contains(b.at+string(b.Body)+b.Cookie(heldCookie), "481516"), false)
	}
	hidden()
	b.press("Verify", "Code from your app", "abc").refuses(401, "Code from your app", "").byText("a", "Cancel")
	b.press("Verify", "Code from your app", s.code(secret, 30*time.Second)).shows(200, "press “Set PIN” to finish")
	hidden()
	address := b.at
	b.open(address).press("Set PIN").shows(200, "Your PIN is set.")
	b.Post("/pin/verify", map[string]string{"pin": "481516"}).Expect(200, "")
	check.Equal(t, "what is still held", b.Cookie(heldCookie), "")
	b.open(address).shows(200, "New PIN")
}

func TestCancelAtTheSecondStepForgetsTheChange(t *testing.T) {
	t.Parallel()
	b, _, _ := newSite(t).atSecondStep()
	check.Equal(t, "held", b.Cookie(heldCookie) != "", true)
	b.follow("Cancel").shows(200, "PIN Off")
	check.Equal(t, "what is still held", b.Cookie(heldCookie), "")
}

func TestAHeldChangeServesOnlyItsOwnPageAfterTheStep(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	b, _, codes := s.atSecondStep()
	address := b.returnAddress()
	before := *b
	before.open(address).shows(200, "New PIN")

	b.press("Verify recovery code", "Recovery code", codes[0]).shows(200, "Confirmed.")
	other := *b
	other.open(strings.Replace(address, "/account/pin", "/account/app/remove", 1)).field("Password")
	other.open(address+"X").shows(200, "New PIN")

	// Another tab has given it up, so this form has no password, and none is counted.
	other.open("/account")
	attempts := len(s.Attempts())
	b.press("Set PIN")
	check.Equal(t, "the reason is given", b.says("Start it again."), true)
	check.Equal(t, "attempts", len(s.Attempts()), attempts)
	check.Equal(t, "PINs", s.DB.Count("latch.factors WHERE kind = 'pin'"), 0)
}

func TestTheLastRecoveryCodeLeadsToNewOnesAndThenOn(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	b, _, codes := s.atSecondStep()
	s.spendAllBut(codes[0])
	b.press("Verify recovery code", "Recovery code", codes[0]).shows(200, "You have used your last recovery code.")
	b.press("Get new codes", "Password", wrong).refuses(401, "Password", "")
	last := strings.Fields(text(b.press("Get new codes", "Password", right).byID("recovery-codes")))[0]
	b.follow("I have saved them").press("Set PIN").shows(200, "Your PIN is set.").shows(200, "10 left")

	s.spendAllBut(last)
	b = s.open("/sign-in?return="+app+"/basket").signIn(bob, right).press("Verify recovery code", "Recovery code", last)
	check.Equal(t, "where Not now leads", b.follow("Not now").at, app+"/basket")
	b.open("/account").shows(200, "You have no recovery codes left.").follow("Get new recovery codes").shows(200, "Get new ones now")
}

func TestTheLastRecoveryCodeSpentOnGettingNewOnesGivesOneSet(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	b, _, codes := s.atSecondStep()
	s.spendAllBut(codes[0])
	b.follow("Cancel").follow("Get new codes").press("Get new codes", "Password", right)
	b.press("Verify recovery code", "Recovery code", codes[0]).press("Get new codes").shows(200, "Save your recovery codes")
	check.Equal(t, "what is still held", b.Cookie(heldCookie), "")
	b.follow("I have saved them").shows(200, "10 left")
}

func (s *site) spendAllBut(code string) {
	s.DB.Exec(pgtest.Owner, "DELETE FROM latch.recovery_codes WHERE code_hash <> $1", otp.HashRecoveryCode(code))
}

func TestSigningOutForgetsAHeldChange(t *testing.T) {
	t.Parallel()
	b, _, codes := newSite(t).atSecondStep()
	b.press("Verify recovery code", "Recovery code", codes[0]).shows(200, "press “Set PIN” to finish")
	address := b.at
	check.Equal(t, "what is still held", b.press("Sign out").Cookie(heldCookie), "")
	b.open(address).signIn(bob, right).press("Verify recovery code", "Recovery code", codes[1]).open(address).shows(200, "New PIN")
}

func TestAChangeThatMeetsTheSecondStepAgainStillCarriesOn(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	b, _, codes := s.atSecondStep()
	b.press("Verify recovery code", "Recovery code", codes[0])
	s.DB.Exec(pgtest.Owner, "UPDATE latch.sessions SET second_step_at = now() - interval '6 minutes'")
	b.press("Set PIN").shows(403, "Confirm it’s you")
	b.press("Verify recovery code", "Recovery code", codes[1]).press("Set PIN").shows(200, "Your PIN is set.")
}
