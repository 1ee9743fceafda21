package flows

import (
	"testing"
	"time"

	"github.com/pglatch/pglatch/internal/test/breachtest"
	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/servertest"
)

func TestAPendingTokenLastsFiveMinutesAndOneSuccess(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	owner := s.signedIn()
	a := s.enrol(owner)

	early, late := s.pending(), s.pending()
	holder := s.Browser()
	holder.Bearer = early
	holder.Get("/me").Expect(401, "UNAUTHENTICATED")
	s.step("totp", owner.Cookie(sessionCookie), a.code(1)).Expect(400, "INVALID_TOKEN")

	s.DB.Elapse(4 * time.Minute)
	s.step("totp", early, a.code(1)).Expect(200, "")
	s.step("recovery", early, a.recoveryCodes[0]).Expect(400, "INVALID_TOKEN")
	s.DB.Elapse(time.Minute)
	s.step("recovery", late, a.recoveryCodes[0]).Expect(400, "INVALID_TOKEN")

	token := s.pending()
	got := burst(4, func(i int) servertest.Reply { return s.step("recovery", token, a.recoveryCodes[i]) })
	if got["200"] != 1 || got["400 INVALID_TOKEN"]+got["401 INVALID_CODE"] != 3 {
		t.Errorf("got %v, want one success", got)
	}
	check.Equal(t, "codes left", s.DB.Count("latch.recovery_codes"), 9)

	token = s.pending()
	owner.Post("/password/change", object{"currentPassword": right, "newPassword": fresh}).Expect(204, "")
	s.step("totp", token, a.unspent()).Expect(400, "INVALID_TOKEN")
}

func TestReplacingTheAppEndsPendingTokens(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	owner := s.signedIn()
	s.enrol(owner)
	token := s.pending()
	s.step("totp", token, s.enrol(owner).code(1)).Expect(400, "INVALID_TOKEN")
}

func TestAResetDuringALockNeitherBypassesNorUnlocksAFactor(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	owner := s.signedIn()
	a := s.enrol(owner)
	key := s.addPasskey(owner)
	setPIN(owner)
	before, guess := s.pending(), a.wrong()
	for range 5 {
		s.step("totp", before, guess).Expect(401, "INVALID_CODE")
	}
	for range 3 {
		tryPIN(owner, wrongPIN).Expect(401, "INVALID_PIN")
	}
	s.Guess(bob, 5)

	browser := s.reset()
	browser.Get("/me").Expect(401, "UNAUTHENTICATED")
	s.step("recovery", before, a.recoveryCodes[0]).Expect(400, "INVALID_TOKEN")
	s.Browser().Login(bob, fresh).Expect(403, "SECOND_FACTOR_REQUIRED")
	token := browser.Login(bob, fresh).Expect(403, "SECOND_FACTOR_REQUIRED").Text("pendingToken")
	step(browser, "totp", token, a.code(1)).Expect(429, "CODE_LOCKED")
	s.use(browser, key, token).Expect(200, "")
	tryPIN(browser, rightPIN).Expect(429, "PIN_LOCKED")
}

func TestWithoutTheBreachCheckOnlyASecondStepLetsAPasswordOn(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	a, neighbour := s.enrol(s.signedIn()), s.neighbour()
	api := s.StartWithBreachAPI()
	api.SetMode(breachtest.Down)

	s.Browser().Login(ada, right).Expect(503, "UNAVAILABLE")
	neighbour.At(s.Server).Post("/totp/enroll", object{"password": right}).Expect(503, "UNAVAILABLE")
	check.Equal(t, "enrolments", s.DB.Count("latch.totp_enrolments"), 0)
	owner := s.Browser()
	step(owner, "totp", s.pending(), a.code(1)).Expect(200, "")
	setPIN(owner)

	api.Add(right)
	api.SetMode(breachtest.Up)
	s.Start(servertest.WithBreachSource(api.URL))
	s.Browser().Login(bob, right).Expect(401, "INVALID_CREDENTIALS")
	owner.At(s.Server).Post("/totp/remove", object{"password": right}).Expect(401, "INVALID_CREDENTIALS")
}
