package flows

import (
	"strings"
	"testing"

	"github.com/pglatch/pglatch/internal/server"
	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/pgtest"
	"github.com/pglatch/pglatch/internal/test/servertest"
)

// expectLogged checks the secret, email and result of the log's latest attempt.
func (s *site) expectLogged(secret, email, result string) {
	s.T.Helper()
	attempts := s.Attempts()
	got := attempts[len(attempts)-1]
	got.Address = ""
	check.Equal(s.T, "the latest attempt", got, servertest.Attempt{Secret: secret, Email: email, Result: result})
}

func TestAServerWithTheWrongSecretSaysSoAndCountsNothing(t *testing.T) {
	t.Parallel()
	const warning = "LATCH_SECRET lacks"
	s := newSite(t)
	owner, neighbour := s.signedIn(), s.neighbour()
	a, unconfirmed := s.enrol(owner), s.beginTOTP(neighbour)
	setPIN(owner)
	s.Stop()
	s.Start(func(c *server.Config) { c.Secret = "another secret that is long enough to be accepted" })
	servertest.Eventually(t, "the warning", func() bool { return strings.Contains(s.String(), warning) })
	check.Equal(t, "it has the count", strings.Contains(s.String(), `"factors":2`), true)

	const factorAttempts = "latch.attempt_log WHERE policy IN ('totp', 'pin')"
	owner, neighbour = owner.At(s.Server), neighbour.At(s.Server)
	before, token := s.DB.Count(factorAttempts), s.pending()
	for range 6 {
		s.step("totp", token, a.code(1)).Expect(503, "UNAVAILABLE")
		tryPIN(owner, rightPIN).Expect(503, "UNAVAILABLE")
		owner.Post("/pin", object{"currentPin": rightPIN, "pin": freshPIN}).Expect(503, "UNAVAILABLE")
		neighbour.Post("/totp/confirm", object{"code": unconfirmed.code(0)}).Expect(503, "UNAVAILABLE")
	}
	check.Equal(t, "attempts", s.DB.Count(factorAttempts), before)

	// The secret is lost for good, and the owner replaces one factor at a time.
	step(owner, "recovery", token, a.recoveryCodes[0]).Expect(200, "")
	a = s.enrol(owner)
	s.step("totp", s.pending(), a.code(1)).Expect(200, "")
	tryPIN(owner, rightPIN).Expect(503, "UNAVAILABLE")
	owner.Post("/pin/remove", object{"password": right}).Expect(204, "")
	setPIN(owner)
	tryPIN(owner, rightPIN).Expect(200, "")
}

func TestARefusedCodeIsLoggedWithItsTrueResult(t *testing.T) {
	t.Parallel()
	s := newSite(t, servertest.WithMetrics)
	owner := s.signedIn()
	a := s.enrol(owner)
	s.addPasskey(owner)
	token := s.pending()

	s.step("totp", token, a.firstCode).Expect(401, "INVALID_CODE")
	s.expectLogged("totp", bob, "replayed")
	check.Equal(t, "replays", s.Metric(`latch_attempts_total{result="replayed",secret="totp"}`), 1)
	s.step("recovery", token, "aaaa").Expect(401, "INVALID_CODE")
	s.expectLogged("recovery", bob, "wrong")

	owner.Post("/webauthn/require", object{"password": right, "required": true}).Expect(200, "")
	s.DB.Exec(pgtest.Owner, "DELETE FROM latch.recovery_codes")
	token = s.pending()
	s.step("totp", token, a.code(1)).Expect(401, "INVALID_CODE")
	s.expectLogged("totp", bob, "not_offered")
	s.step("recovery", token, a.recoveryCodes[0]).Expect(401, "INVALID_CODE")
	s.expectLogged("recovery", bob, "not_offered")
}

func TestTheSecondStepFunctionsGiveNoSessionForARefusal(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	owner := s.signedIn()
	s.enrol(owner)
	key, token := s.addPasskey(owner), s.pending()
	account := pgtest.Value[string](s.DB, pgtest.Owner, "SELECT id::text FROM latch.accounts")
	sessions := func(call string, args ...any) int {
		return pgtest.Value[int](s.DB, pgtest.Server, "SELECT count(*) FROM latch."+call+" WHERE outcome = 'signed_in' OR session_token IS NOT NULL", args...)
	}
	claim := func(policy string) string {
		return pgtest.Value[string](s.DB, pgtest.Server, "SELECT attempt::text FROM latch.claim_login_attempt($1, NULL, policy => $2)", account, policy)
	}
	challenge := func() string {
		text := s.challenge().Challenge
		s.DB.Exec(pgtest.Server, "SELECT latch.take_challenge($1, NULL)", text)
		return text
	}

	const totp = "try_totp($1, $2, $3, NULL, '', '', '{}')"
	const passkey = "try_passkey($1, $2, $3, false, $4, '', NULL, '', '', '{}')"
	check.Equal(t, "a spent step", sessions(totp, claim("totp"), token, 1), 0)
	check.Equal(t, "a wrong code", sessions("try_recovery_code($1, $2, 'x', NULL, '', '', '{}')", claim("recovery"), token), 0)
	check.Equal(t, "a later step", sessions(totp, claim("totp"), token, 1<<40), 1)
	check.Equal(t, "an unverified user", sessions(passkey, challenge(), key.id, 1, false), 0)
	check.Equal(t, "a verified user", sessions(passkey, challenge(), key.id, 2, true), 1)
}

func TestAPasskeySignsInWhenItsBackupFlagsChange(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	key := s.addPasskey(s.signedIn())
	for _, backup := range []byte{backupEligible | backedUp, 0, backupEligible} {
		key.flags = present | verified | backup
		s.use(s.Browser(), key, "").Expect(200, "")
	}
}

func TestARefusedPasskeyIsLoggedWithItsAccountAndReason(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	owner := s.signedIn()
	s.enrol(owner)
	key, adas := s.addPasskey(owner), s.addPasskey(s.neighbour())
	refused := func(reply servertest.Reply, email, result string) {
		t.Helper()
		reply.Expect(401, "INVALID_PASSKEY")
		s.expectLogged("passkey", email, result)
	}
	for _, c := range []struct {
		result string
		spoil  func(*authenticator)
	}{
		{"wrong", func(a *authenticator) { a.private = s.authenticator().private }},
		{"wrong_origin", func(a *authenticator) { a.origin = "https://elsewhere.test" }},
		{"wrong_origin", func(a *authenticator) { a.rpID = "elsewhere.test" }},
		{"user_absent", func(a *authenticator) { a.flags &^= present }},
		{"other_account", func(a *authenticator) { a.user = adas.user }},
		{"malformed", func(a *authenticator) { a.flags |= backedUp }},
		{"user_unverified", func(a *authenticator) { a.flags &^= verified }},
		{"counter_went_back", func(a *authenticator) { a.stride = 0 }},
	} {
		spoilt := *key
		c.spoil(&spoilt)
		refused(s.use(s.Browser(), &spoilt, ""), bob, c.result)
	}
	refused(verify(s.Browser(), key.assert(ceremony{Challenge: "never-issued"})), bob, "stale_challenge")
	refused(s.use(s.Browser(), s.authenticator(), ""), "", "unknown")
	refused(s.use(s.Browser(), s.authenticator(), s.pending()), bob, "unknown")
	refused(s.use(s.Browser(), adas, s.pending()), ada, "other_account")
	s.DB.Exec(pgtest.Admin, "SELECT latch.disable_account($1)", ada)
	refused(s.use(s.Browser(), adas, ""), ada, "disabled")

	foreign := s.authenticator()
	foreign.origin = "https://elsewhere.test"
	register(owner, foreign.create(s.registration(owner))).Expect(401, "INVALID_PASSKEY")
	check.Equal(t, "a refused registration is logged", strings.Contains(s.String(), `not added","email":"`+bob+`","result":"wrong_origin"`), true)
}

func TestAPasskeyIsNotLoggedAsAcceptedWherePasskeysAreOff(t *testing.T) {
	t.Parallel()
	s := newSite(t, func(c *server.Config) { c.PublicURL = "http://127.0.0.1:8080" })
	verify(s.Browser(), s.authenticator().assert(ceremony{Challenge: "any"})).Expect(404, "NOT_FOUND")
	check.Equal(t, "attempts", len(s.Attempts()), 0)
}

func TestAChallengeAskedForWithNoAddressHasNoQuota(t *testing.T) {
	t.Parallel()
	db := pgtest.New(t)
	db.SetLoginPolicy("address_limit = 2")
	check.Equal(t, "challenges granted", pgtest.Value[int](db, pgtest.Server,
		"SELECT count(*) FROM generate_series(1, 5) n, latch.request_challenge(n::text, NULL, '{}') c WHERE c.compare"), 5)
	check.Equal(t, "quotas", db.Count("latch.quotas"), 0)
}

func TestCodesAndPINsAreAcceptedFromAnyKeyboard(t *testing.T) {
	t.Parallel()
	fullWidth := func(code string) string {
		return strings.Map(func(r rune) rune { return r - '0' + '０' }, code)
	}
	arabic := func(code string) string {
		return strings.Map(func(r rune) rune { return r - '0' + '\u0660' }, code[:3]) + "\u00a0" + code[3:]
	}
	s := newSite(t)
	owner := s.signedIn()
	a := s.beginTOTP(owner)
	codes := recoveryCodes(t, owner.Post("/totp/confirm", object{"code": fullWidth(a.code(0))}))
	s.step("totp", s.pending(), arabic(a.code(1))).Expect(200, "")
	s.step("recovery", s.pending(), fullWidth(codes[0])).Expect(200, "")

	owner.Post("/pin", object{"pin": fullWidth(rightPIN), "password": right}).Expect(204, "")
	tryPIN(owner, rightPIN).Expect(200, "")
	owner.Post("/pin", object{"currentPin": arabic(rightPIN), "pin": arabic(freshPIN)}).Expect(204, "")
	tryPIN(owner, fullWidth(freshPIN)).Expect(200, "")
}
