package flows

import (
	"strings"
	"testing"
	"time"

	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/pgtest"
	"github.com/pglatch/pglatch/internal/test/servertest"
)

func TestTOTPIsDueOnceConfirmedAndEachStepIsAcceptedOnce(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	owner := s.signedIn()
	enrolment := owner.Post("/totp/enroll", object{"password": right}).Expect(200, "")
	a := &app{site: s, secret: enrolment.Text("secret")}
	check.Equal(t, "the URI has the secret", strings.Contains(enrolment.Text("uri"), "secret="+a.secret), true)
	check.Equal(t, "the QR code is a PNG", strings.HasPrefix(enrolment.Text("qrCode"), "data:image/png;base64,iVBOR"), true)

	other := s.signedIn()
	first := object{"code": a.code(0)}
	other.Post("/totp/confirm", first).Expect(401, "INVALID_CODE")
	owner.Post("/totp/confirm", object{"code": a.wrong()}).Expect(401, "INVALID_CODE")
	recoveryCodes(t, owner.Post("/totp/confirm", first))
	owner.Post("/totp/confirm", first).Expect(401, "INVALID_CODE")

	browser := s.Browser()
	due := browser.Login(bob, right).Expect(403, "SECOND_FACTOR_REQUIRED")
	check.Equal(t, "methods", due.Text("methods"), `["totp","recovery"]`)
	check.Equal(t, "cookies before the second step", due.Header.Get("Set-Cookie"), "")
	check.Equal(t, "known devices", s.DB.Count("latch.devices"), 2)
	first["pendingToken"] = due.Text("pendingToken")
	browser.Post("/login/totp", first).Expect(401, "INVALID_CODE")

	next := a.code(1)
	check.Equal(t, "amr", amr(t, step(browser, "totp", due.Text("pendingToken"), next)), "pwd otp mfa")
	check.Equal(t, "a device cookie", browser.Cookie(deviceCookie) != "", true)
	browser.Get("/me").Expect(200, "")
	s.step("totp", s.pending(), next).Expect(401, "INVALID_CODE")
}

func TestAnEnrolmentEndsWithTimeANewSecondStepOrANewPassword(t *testing.T) {
	for name, end := range map[string]func(*site, *servertest.Browser){
		"time": func(s *site, _ *servertest.Browser) { s.DB.Elapse(15 * time.Minute) },
		"TOTP": func(s *site, _ *servertest.Browser) { s.enrol(s.signedIn()) },
		"required passkey": func(s *site, _ *servertest.Browser) {
			other := s.signedIn()
			s.addPasskey(other)
			other.Post("/webauthn/require", object{"password": right, "required": true}).Expect(200, "")
		},
		"password": func(_ *site, owner *servertest.Browser) {
			owner.Post("/password/change", object{"currentPassword": right, "newPassword": fresh}).Expect(204, "")
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newSite(t)
			owner := s.signedIn()
			begun, registration := s.beginTOTP(owner), s.registration(owner)
			end(s, owner)
			owner.Post("/totp/confirm", object{"code": begun.code(0)}).Expect(401, "INVALID_CODE")
			check.Equal(t, "failures counted", s.DB.Count("latch.attempt_log WHERE policy = 'totp' AND cleared_at IS NULL"), 0)
			register(owner, s.authenticator().create(registration)).Expect(401, "INVALID_PASSKEY")
		})
	}
}

func TestOneCodeSentTenTimesAtOnceSignsInOnce(t *testing.T) {
	for _, method := range []string{"totp", "recovery"} {
		t.Run(method, func(t *testing.T) {
			t.Parallel()
			s := newSite(t)
			a := s.enrol(s.signedIn())
			var tokens [10]string
			for i := range tokens {
				tokens[i] = s.pending()
			}
			code := map[string]string{"totp": a.code(1), "recovery": a.recoveryCodes[0]}[method]
			got := burst(10, func(i int) servertest.Reply { return s.step(method, tokens[i], code) })
			if got["200"] != 1 || got["401 INVALID_CODE"]+got["429 CODE_LOCKED"] != 9 {
				t.Errorf("got %v, want one success", got)
			}
			check.Equal(t, "sessions", s.DB.Count("latch.sessions"), 2)
		})
	}
}

func TestABurstOfWrongCodesHasFiveCompared(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	a := s.enrol(s.signedIn())
	token, guess := s.pending(), a.wrong()
	for method, good := range map[string]string{"totp": a.code(1), "recovery": a.recoveryCodes[0]} {
		got := burst(20, func(int) servertest.Reply { return s.step(method, token, guess) })
		if got["401 INVALID_CODE"] != 5 || got["429 CODE_LOCKED"] != 15 {
			t.Errorf("%s: got %v, want 5 wrong and 15 locked", method, got)
		}
		expectPause(t, s.step(method, token, good), "CODE_LOCKED")
		check.Equal(t, method+" secrets read", s.read(method), 5)
	}
	s.DB.Elapse(15 * time.Minute)
	s.step("totp", s.pending(), a.code(1)).Expect(200, "")
	s.step("recovery", s.pending(), a.recoveryCodes[0]).Expect(200, "")
}

func TestTheRightPasswordDoesNotRefillTheCodesBudget(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	owner := s.signedIn()
	guess := s.enrol(owner).wrong()
	for _, browser := range []*servertest.Browser{s.Browser(), owner, s.Browser()} {
		token := browser.Login(bob, right).Expect(403, "SECOND_FACTOR_REQUIRED").Text("pendingToken")
		for range 4 {
			step(browser, "totp", token, guess)
		}
	}
	check.Equal(t, "codes compared", s.read("totp"), 5)
}

func TestTOTPIsBlockedAfterMaxFailuresUntilARecoveryCode(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	a := s.enrol(s.signedIn())
	s.DB.Exec(pgtest.Admin, "UPDATE latch.policies SET max_failures = 7 WHERE name = 'totp'")
	guess := a.wrong()
	for _, guesses := range []int{5, 2} {
		token := s.pending()
		for range guesses {
			s.step("totp", token, guess).Expect(401, "INVALID_CODE")
		}
		s.DB.Elapse(48 * time.Hour)
	}
	token := s.pending()
	s.step("totp", token, a.code(1)).Expect(403, "BLOCKED")
	s.step("recovery", token, a.recoveryCodes[0]).Expect(200, "")
	s.step("totp", s.pending(), a.code(1)).Expect(200, "")
}

func TestRecoveryCodesWorkOnceForTheirOwnAccountUntilReplaced(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	owner := s.signedIn()
	owner.Post("/recovery-codes", object{"password": right}).Expect(409, "CONFLICT")
	codes, adas := s.enrol(owner).recoveryCodes, s.enrol(s.neighbour())

	check.Equal(t, "amr", amr(t, s.step("recovery", s.pending(), strings.ToUpper(codes[0]))), "pwd recovery mfa")
	s.AwaitMail(bob, "recovery code was used")
	check.Equal(t, "codes left", owner.Get("/factors").Text("recoveryCodesLeft"), "9")
	token := s.pending()
	s.step("recovery", token, codes[0]).Expect(401, "INVALID_CODE")
	s.step("recovery", token, adas.recoveryCodes[0]).Expect(401, "INVALID_CODE")

	replaced := recoveryCodes(t, owner.Post("/recovery-codes", object{"password": right}))
	s.step("recovery", token, codes[1]).Expect(401, "INVALID_CODE")
	s.step("recovery", token, replaced[1]).Expect(200, "")
}
