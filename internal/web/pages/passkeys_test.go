package pages_test

import (
	"strings"
	"testing"

	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/pgtest"
	"github.com/pglatch/pglatch/internal/test/servertest"
)

func TestRenameAPasskey(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.addPasskey("Laptop")
	b := s.signedIn().follow("Rename")
	address := b.at
	check.Equal(t, "the name offered", attr(b.field("Passkey name"), "value"), "Laptop")
	for _, blank := range []string{"   ", "\t\u00a0\u200b"} {
		b.press("Rename passkey", "Passkey name", blank, "Password", right).refuses(400, "Passkey name", "Enter a name")
	}
	b.press("Rename passkey", "Passkey name", " Old phone ", "Password", wrong).refuses(401, "Password", "")
	check.Equal(t, "unchanged", s.DB.Count("latch.passkeys WHERE name = 'Laptop'"), 1)
	b.press("Rename passkey", "Password", right).shows(200, "Passkey renamed.")
	check.Equal(t, "renamed", s.DB.Count("latch.passkeys WHERE name = 'Old phone'"), 1)
	b.follow("Rename").press("Rename passkey", "Passkey name", strings.Repeat("é", 61), "Password", right)
	check.Equal(t, "cut to 60", s.DB.Count("latch.passkeys WHERE name = repeat('é', 60)"), 1)

	const ada = "ada@x.test"
	servertest.AddAccount(s.DB, ada, right)
	s.open("/sign-in").signIn(ada, right).open(address).shows(404, "no such passkey")
	s.DB.Exec(pgtest.Owner, "UPDATE latch.sessions SET proved_at = now()")
	check.Equal(t, "renamed by another account", s.DB.Count(`latch.sessions s JOIN latch.passkeys k ON k.account_id <> s.account_id,
		latch.rename_passkey(s.id, k.id, 'Mine') renamed WHERE renamed`), 0)
}

func TestAPasskeyTooManyIsRefusedBeforeTheDeviceIsAsked(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	for range 19 {
		s.addPasskey("Key")
	}
	b := s.signedIn().follow("Add a passkey").shows(200, "Passkey name")
	b.Post("/webauthn/register/options", map[string]string{"password": right}).Expect(200, "")
	s.addPasskey("Key")
	b.open(b.at).shows(409, "as many passkeys as it may. Remove one")
	check.Equal(t, "the form is offered", b.says("Passkey name"), false)
	b.Post("/webauthn/register/options", map[string]string{"password": right}).Expect(409, "CONFLICT")
}
