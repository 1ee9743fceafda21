package upgrade

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/pquerna/otp/totp"

	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/mailtest"
	"github.com/pglatch/pglatch/internal/test/pgtest"
	"github.com/pglatch/pglatch/internal/test/servertest"
)

const (
	right = "seven herons stand in the weir"
	fresh = "a kettle full of paper moons"
	pin   = "804716"

	// editPolicy pauses a login after 2 failures, where the shipped policy allows 5.
	editPolicy = "UPDATE latch.policies SET delays = '{0,1 hour}', message = 'Paused after {attempts}.' WHERE name = 'login'"
)

type object = map[string]any

// stored is one of each thing that a server keeps, and what its users hold to use them.
type stored struct {
	name string

	lockedOwner *servertest.Browser // A known device of the locked account.
	link        string

	owner        *servertest.Browser // Signed in to the account that has every factor.
	passkey      *authenticator
	totpSecret   string
	recoveryCode string
}

func (s *stored) email(account string) string { return account + "." + s.name + "@example.com" }

// addAccount signs up by mail, and returns a browser that is signed in.
func addAccount(server *servertest.Server, mail *mailtest.Folder, email string) *servertest.Browser {
	browser := server.Browser()
	browser.Post("/register", object{"email": email}).Expect(202, "")
	browser.Post("/password/set", object{"token": mail.Await(email, 1).Token(), "password": right}).Expect(204, "")
	browser.Login(email, right).Expect(200, "")
	return browser
}

// storeEverything works through the server alone. The database must have the edited policy.
func storeEverything(t *testing.T, server *servertest.Server, mail *mailtest.Folder, name string) *stored {
	t.Helper()
	s := &stored{name: name}

	s.lockedOwner = addAccount(server, mail, s.email("locked"))
	for range 2 {
		server.Browser().Login(s.email("locked"), fresh).Expect(401, "INVALID_CREDENTIALS")
	}

	server.Browser().Post("/register", object{"email": s.email("invited")}).Expect(202, "")
	s.link = mail.Await(s.email("invited"), 1).Token()

	s.owner = addAccount(server, mail, s.email("factors"))
	s.owner.Post("/pin", object{"pin": pin, "password": right}).Expect(204, "")
	s.passkey = addPasskey(t, s.owner)
	s.totpSecret = s.owner.Post("/totp/enroll", object{"password": right}).Expect(200, "").Text("secret")
	var confirmed struct{ RecoveryCodes []string }
	check.NoError(t, json.Unmarshal(s.owner.Post("/totp/confirm", object{"code": s.code(t, 0)}).Expect(200, "").Body, &confirmed))
	if t.Failed() {
		t.FailNow()
	}
	s.recoveryCode = confirmed.RecoveryCodes[0]
	return s
}

func (s *stored) code(t *testing.T, ahead time.Duration) string {
	code, err := totp.GenerateCode(s.totpSecret, time.Now().Add(ahead))
	check.NoError(t, err)
	return code
}

// use spends each stored thing through a server.
func (s *stored) use(t *testing.T, server *servertest.Server, db *pgtest.DB) {
	t.Helper()
	try := func(what string, use func()) {
		t.Helper()
		failedBefore := t.Failed()
		if use(); t.Failed() && !failedBefore {
			t.Logf("that was the stored %s of %q", what, s.name)
		}
	}
	secondStep := func(method, code string) {
		browser := server.Browser()
		token := browser.Login(s.email("factors"), right).Expect(403, "SECOND_FACTOR_REQUIRED").Text("pendingToken")
		browser.Post("/login/"+method, object{"pendingToken": token, "code": code}).Expect(200, "")
	}

	try("lock", func() { server.Browser().Login(s.email("locked"), right).Expect(401, "INVALID_CREDENTIALS") })
	try("device", func() { s.lockedOwner.At(server).Login(s.email("locked"), right).Expect(200, "") })
	try("session", func() {
		check.Contains(t, "/me", string(s.owner.At(server).Get("/me").Expect(200, "").Body), s.email("factors"))
	})
	try("link", func() {
		server.Browser().Post("/password/set", object{"token": s.link, "password": fresh}).Expect(204, "")
		server.Browser().Login(s.email("invited"), fresh).Expect(200, "")
	})
	try("PIN", func() { s.owner.At(server).Post("/pin/verify", object{"pin": pin}).Expect(200, "") })
	try("passkey", func() { s.passkey.signIn(t, server.Browser()).Expect(200, "") })
	// The enrolment may have spent the present code.
	try("TOTP secret", func() { secondStep("totp", s.code(t, 30*time.Second)) })
	try("recovery code", func() { secondStep("recovery", s.recoveryCode) })
	try("policy", func() {
		for range 2 {
			check.Contains(t, "the refusal", string(server.Browser().Login(s.email("nobody"), right).Body), "Paused after 2")
		}
		check.Contains(t, "the state", pgtest.Value[string](db, pgtest.Monitor, "SELECT state FROM latch.login_status($1)", s.email("nobody")), "locked")
	})
}
