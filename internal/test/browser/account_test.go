package browser

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/webauthn"

	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/servertest"
)

// withRequiredPasskey returns a browser at the page of new recovery codes.
func (s *site) withRequiredPasskey() (*browser, authenticator) {
	s.T.Helper()
	b := s.signedIn()
	key := b.addAuthenticator(webauthn.AuthenticatorTransportInternal)
	b.addPasskey()
	b.press("Require a passkey")
	b.fill("Password", password)
	b.press("Require a passkey")
	return b, key
}

func TestAddingAPasskeyCarriesOnAfterTheSecondStep(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	b, key := s.withRequiredPasskey()
	b.press("I have saved them")
	b.press("Add a passkey")
	b.fill("Passkey name", "Spare key")
	b.fill("Password", password)
	b.press("Add passkey")
	b.see("Cancel")
	b.press("Use a passkey")
	b.see("Confirmed.")

	// The device that has a passkey already refuses to make another, and that loses nothing either.
	b.click("button", "Add passkey")
	b.see("This device already has a passkey")
	send(b, webauthn.ClearCredentials, webauthn.ClearCredentialsParams{AuthenticatorID: key.id})
	b.press("Add passkey")
	b.see("Passkey added.")
	check.Equal(t, "passkeys of that name", s.DB.Count("latch.passkeys WHERE name = 'Spare key'"), 1)
	check.Equal(t, "what is still held", b.cookie("latch_form_change"), "")
}

func TestRecoveryCodesAreCopiedAndDownloaded(t *testing.T) {
	t.Parallel()
	b, _ := newSite(t).withRequiredPasskey()
	codes := strings.Join(strings.Fields(b.read("#recovery-codes")), "\n")
	folder := t.TempDir()
	send(b, cdpbrowser.SetDownloadBehavior, cdpbrowser.SetDownloadBehaviorParams{Behavior: "allow", DownloadPath: folder})
	send(b, cdpbrowser.SetPermission, cdpbrowser.SetPermissionParams{
		Permission: &cdpbrowser.PermissionDescriptor{Name: "clipboard-read"}, Setting: cdpbrowser.PermissionSettingGranted,
	})

	b.click("button", "Copy")
	b.see("Copied.")
	copied := run(b, script[string](b, `() => navigator.clipboard.readText()`))
	if !strings.Contains(copied, owner) || !strings.Contains(copied, codes) {
		t.Fatalf("copied %q", copied)
	}

	b.click("a", "Download")
	var saved []byte
	tick := time.NewTicker(20 * time.Millisecond)
	defer tick.Stop()
	for deadline := time.Now().Add(patience); len(saved) == 0 && time.Now().Before(deadline); <-tick.C {
		if files, _ := filepath.Glob(filepath.Join(folder, "*"+owner+".txt")); len(files) == 1 {
			saved, _ = os.ReadFile(files[0])
		}
	}
	check.Equal(t, "the file", string(saved), copied)
}

func TestAPasskeyFormLeftOpenAddsNothingToAnotherAccount(t *testing.T) {
	t.Parallel()
	const other = "other@example.com"
	s := newSite(t)
	servertest.AddAccount(s.DB, other, password)
	b := s.signedIn()
	b.addAuthenticator(webauthn.AuthenticatorTransportInternal)
	b.press("Add a passkey")
	status := run(b, script[int](b, `async (email, password) => (await fetch("/login", {
		method: "POST", headers: {"Content-Type": "application/json"}, body: JSON.stringify({email, password})})).status`, other, password))
	check.Equal(t, "the other account's sign-in", status, 200)
	b.fill("Password", password)
	b.press("Add passkey")
	b.see("That form was for another account.")
	check.Equal(t, "passkeys", s.DB.Count("latch.passkeys"), 0)
}
