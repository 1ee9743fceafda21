package flows

import (
	"bytes"
	"strings"
	"testing"

	"github.com/pglatch/pglatch/internal/server"
	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/pgtest"
)

func TestAPasskeyIsRegisteredSignsInAloneAndIsRemoved(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	owner, key := s.signedIn(), s.authenticator()
	key.id = bytes.Repeat([]byte{0xfb}, 1023) // The longest that WebAuthn allows.
	credential := key.create(s.registration(owner))
	credential["name"] = " Bob's <key> "
	added := register(owner, credential).Expect(201, "")
	check.Equal(t, "name", added.Text("name"), "Bob's <key>")
	check.Equal(t, "passkeys named to a stranger", len(s.challenge().AllowCredentials), 0)

	before := s.sessions(owner)[0].ID
	check.Equal(t, "amr", amr(t, s.use(owner, key, "")), "passkey mfa")
	after := s.sessions(owner)
	check.Equal(t, "one session, with a new id", len(after) == 1 && after[0].ID != before, true)
	check.Equal(t, "passkeys used", s.DB.Count("latch.passkeys WHERE last_used_at IS NOT NULL"), 1)

	again := s.registration(owner)
	check.Equal(t, "passkeys excluded", len(again.ExcludeCredentials), 1)
	neighbour, twin := s.neighbour(), s.authenticator()
	twin.id = key.id
	register(neighbour, twin.create(s.registration(neighbour))).Expect(409, "CONFLICT")

	byPasskey, byPassword := s.Browser(), s.signedIn()
	s.use(byPasskey, key, "").Expect(200, "")
	owner.Post("/webauthn/remove", object{"password": right, "id": added.Text("id")}).Expect(204, "")
	byPasskey.Get("/me").Expect(401, "UNAUTHENTICATED")
	byPassword.Get("/me").Expect(200, "")
	owner.Get("/me").Expect(200, "")
	s.use(s.Browser(), key, "").Expect(401, "INVALID_PASSKEY")
}

func TestAPasskeyWorksDuringALockAndClearsOnlyThatBrowsersBudget(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	owner := s.signedIn()
	key := s.addPasskey(owner)
	s.Guess(bob, 5)
	for range 5 {
		owner.Login(bob, wrong).Expect(401, "INVALID_CREDENTIALS")
	}
	owner.Login(bob, right).Expect(401, "INVALID_CREDENTIALS")

	s.use(owner, key, "").Expect(200, "")
	owner.Login(bob, right).Expect(200, "")
	s.Browser().Login(bob, right).Expect(401, "INVALID_CREDENTIALS")

	unknown := s.Browser()
	s.use(unknown, key, "").Expect(200, "")
	unknown.Login(bob, right).Expect(200, "")
}

func TestAnUnverifiedPasskeyIsOnlyItsOwnAccountsSecondStep(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	owner := s.signedIn()
	s.enrol(owner)
	key, adas := s.addPasskey(owner), s.addPasskey(s.neighbour())
	key.flags = present
	s.use(s.Browser(), key, "").Expect(401, "INVALID_PASSKEY")
	s.use(s.Browser(), key, "made up").Expect(401, "INVALID_PASSKEY")

	token := s.pending()
	for _, adas.flags = range []byte{present, present | verified} {
		browser := s.Browser()
		s.use(browser, adas, token).Expect(401, "INVALID_PASSKEY")
		browser.Get("/me").Expect(401, "UNAUTHENTICATED")
	}

	options := s.ceremony(s.Browser().Post("/webauthn/login/options", object{"pendingToken": token}))
	check.Equal(t, "only Bob's is allowed", len(options.AllowCredentials) == 1 && options.AllowCredentials[0].ID == urlText(key.id), true)
	key.user = "" // A key that is named in the options need not say whose it is.
	assertion := key.assert(options)
	assertion["pendingToken"] = token
	check.Equal(t, "amr", amr(t, verify(s.Browser(), assertion)), "pwd passkey mfa")
	s.use(s.Browser(), key, token).Expect(401, "INVALID_PASSKEY")
	s.Browser().Post("/webauthn/login/options", object{"pendingToken": token}).Expect(400, "INVALID_TOKEN")
}

func TestARequiredPasskeyIsNotReplacedByTOTP(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	owner := s.signedIn()
	a, key := s.enrol(owner), s.addPasskey(owner)
	check.Equal(t, "new codes", owner.Post("/webauthn/require", object{"password": right, "required": true}).Text("recoveryCodes"), "[]")

	due := s.Browser().Login(bob, right).Expect(403, "SECOND_FACTOR_REQUIRED")
	check.Equal(t, "methods", due.Text("methods"), `["passkey","recovery"]`)
	s.step("totp", due.Text("pendingToken"), a.code(1)).Expect(401, "INVALID_CODE")
	s.use(s.Browser(), key, due.Text("pendingToken")).Expect(200, "")
}

func TestALostRequiredPasskeyIsNotALostAccount(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	owner := s.signedIn()
	key := s.addPasskey(owner)
	s.signedIn()
	codes := recoveryCodes(t, owner.Post("/webauthn/require", object{"password": right, "required": true}))

	browser := s.Browser()
	step(browser, "recovery", s.pending(), codes[0]).Expect(200, "")
	browser.Post("/webauthn/remove", object{"password": right, "id": urlText(key.id)}).Expect(204, "")
	s.signedIn()
	check.Equal(t, "codes left", s.DB.Count("latch.recovery_codes"), 0)
}

func TestACounterThatDoesNotGoUpIsRefusedAndLogged(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	owner := s.signedIn()
	key, synced := s.addPasskey(owner), s.addPasskey(owner)
	synced.stride = 0
	for range 2 {
		s.use(s.Browser(), key, "").Expect(200, "")
		s.use(s.Browser(), synced, "").Expect(200, "")
	}
	clone := *key
	clone.stride = 0
	for clone.counter = range 3 {
		s.use(s.Browser(), &clone, "").Expect(401, "INVALID_PASSKEY")
	}
	check.Equal(t, "warnings", strings.Count(s.String(), `may have been cloned","email":"`+bob), 3)
	key.stride = 1 << 31
	s.use(s.Browser(), key, "").Expect(200, "")
}

func TestAnAssertionThatDoesNotFitThePasskeyIsRefused(t *testing.T) {
	t.Parallel()
	const allowed = "https://app.x.test"
	s := newSite(t, func(c *server.Config) { c.AllowedOrigins = []string{allowed} })
	owner, key := s.signedIn(), s.authenticator()
	key.flags |= backupEligible
	register(owner, key.create(s.registration(owner))).Expect(201, "")

	for name, spoil := range map[string]func(*authenticator){
		"foreign origin":       func(a *authenticator) { a.origin = "https://elsewhere.test" },
		"allowed origin":       func(a *authenticator) { a.origin = allowed },
		"other relying party":  func(a *authenticator) { a.rpID = "elsewhere.test" },
		"impossible backup":    func(a *authenticator) { a.flags = a.flags&^backupEligible | backedUp },
		"nobody present":       func(a *authenticator) { a.flags &^= present },
		"other private key":    func(a *authenticator) { a.private = s.authenticator().private },
		"other user":           func(a *authenticator) { a.user = urlText(make([]byte, 16)) },
		"unknown to this site": func(a *authenticator) { a.id = []byte("unknown") },
	} {
		spoilt := *key
		spoil(&spoilt)
		check.Equal(t, name, s.use(s.Browser(), &spoilt, "").Code(), "INVALID_PASSKEY")
	}
	foreign := s.authenticator()
	foreign.origin = "https://elsewhere.test"
	register(owner, foreign.create(s.registration(owner))).Expect(401, "INVALID_PASSKEY")

	key.flags |= backedUp
	s.use(s.Browser(), key, "").Expect(200, "")
	check.Equal(t, "passkeys backed up", s.DB.Count("latch.passkeys WHERE backed_up"), 1)
}

func TestADisabledAccountHasNoWayIn(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	owner := s.signedIn()
	a, key := s.enrol(owner), s.addPasskey(owner)
	token := s.pending()
	s.DB.Exec(pgtest.Owner, "UPDATE latch.accounts SET disabled_at = now()")

	s.use(s.Browser(), key, "").Expect(401, "INVALID_PASSKEY")
	s.use(s.Browser(), key, token).Expect(401, "INVALID_PASSKEY")
	s.step("totp", token, a.code(1)).Expect(400, "INVALID_TOKEN")
	s.step("recovery", token, a.recoveryCodes[0]).Expect(400, "INVALID_TOKEN")
	tryPIN(owner, rightPIN).Expect(401, "UNAUTHENTICATED")
}

func TestAKeySignsInAloneOnlyOnceItHasVerifiedItsUserBesideThePassword(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	owner, key := s.signedIn(), s.authenticator()
	s.enrol(owner)
	key.flags = present
	register(owner, key.create(s.registration(owner))).Expect(201, "")

	key.flags |= verified
	for range 2 {
		s.use(s.Browser(), key, "").Expect(401, "INVALID_PASSKEY")
	}
	s.use(s.Browser(), key, s.pending()).Expect(200, "")
	s.use(s.Browser(), key, "").Expect(200, "")
}
