package pages_test

import (
	"strings"
	"testing"

	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/pgtest"
)

// protect gives Bob what the words name, as if this session had just taken the second step.
func (s *site) protect(with string) {
	for range strings.Count(with, "passkey") {
		s.addPasskey("Laptop")
	}
	if strings.Contains(with, "app") {
		s.DB.Exec(pgtest.Owner, `INSERT INTO latch.factors (account_id, kind, sealed, last_step) SELECT id, 'totp', '\x01', 0 FROM latch.accounts`)
	}
	s.DB.Exec(pgtest.Owner, "UPDATE latch.accounts SET passkey_required = $1", strings.Contains(with, "required"))
	s.DB.Exec(pgtest.Owner, `INSERT INTO latch.recovery_codes (account_id, code_hash)
		SELECT id, '\x01' FROM latch.accounts a WHERE latch._second_steps(a) <> '{}'`)
	s.DB.Exec(pgtest.Owner, "UPDATE latch.sessions SET second_step_at = now()")
}

// The words are compared with what the change then does in the database, so that neither can drift from the other.
func TestAChangeAnnouncesWhatItThenDoes(t *testing.T) {
	t.Parallel()
	const (
		stop, require      = "Stop requiring a passkey", "Require a passkey"
		removeApp, remove  = "Remove authenticator app", "Remove"
		codes, requirement = `latch.recovery_codes WHERE code_hash = '\x01'`, "latch.accounts WHERE passkey_required"
		secondStep         = "latch.accounts a WHERE latch._second_steps(a) <> '{}'"
		appAccepted        = "latch.accounts a WHERE 'totp' = ANY (latch._second_steps(a))"
	)
	s := newSite(t)
	b := s.signedIn()
	for _, c := range []struct{ with, link string }{
		{"passkey", remove},
		{"passkey app", remove},
		{"passkey required", remove},
		{"passkey required app", remove},
		{"passkey passkey required", remove},
		{"passkey required", stop},
		{"passkey required app", stop},
		{"passkey", require},
		{"passkey app", require},
		{"app", removeApp},
		{"app passkey", removeApp},
		{"app passkey required", removeApp},
	} {
		s.DB.Exec(pgtest.Owner, "TRUNCATE latch.passkeys, latch.factors, latch.recovery_codes")
		s.protect(c.with)
		b.open("/account").follow(c.link)
		announced := map[string]bool{
			codes:       b.says("your recovery codes will stop working"),
			requirement: b.says("no longer be required") || c.link == stop,
			secondStep:  b.says("password alone will sign you in"),
			appAccepted: b.says("app will no longer be accepted") || c.link == removeApp && !b.says("still be required"),
		}
		before := map[string]int{}
		for rows := range announced {
			before[rows] = s.DB.Count(rows)
		}
		button := c.link
		if c.link == remove {
			button = "Remove passkey"
		}
		check.Equal(t, c.link+" status", b.press(button, "Password", right).Status, 200)
		for rows, said := range announced {
			check.Equal(t, c.link+" with "+c.with+" announces the end of "+rows, said, s.DB.Count(rows) < before[rows])
		}
	}
}

func TestAddingAnAppAnnouncesThatARequiredPasskeyComesFirst(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	b := s.signedIn().follow("Set up authenticator app").shows(200, "You will get recovery codes")
	s.protect("passkey required")
	b.open("/account/app").shows(200, "not be accepted while a passkey is required").shows(200, "the ones you have now will stop working")
	b.addApp()
	check.Equal(t, "old codes", s.DB.Count(`latch.recovery_codes WHERE code_hash = '\x01'`), 0)
}
