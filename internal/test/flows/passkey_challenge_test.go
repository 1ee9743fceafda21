package flows

import (
	"testing"
	"time"

	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/pgtest"
	"github.com/pglatch/pglatch/internal/test/servertest"
)

func TestAChallengeIsGoodOnceAndExpires(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	owner, key := s.signedIn(), s.authenticator()
	key.stride = 0 // So that no counter stops a replay.
	registration := s.registration(owner)
	register(owner, key.create(registration)).Expect(201, "")
	register(owner, s.authenticator().create(registration)).Expect(401, "INVALID_PASSKEY")

	assertion := key.assert(s.challenge())
	got := burst(10, func(int) servertest.Reply { return verify(s.Browser(), assertion) })
	if got["200"] != 1 || got["401 INVALID_PASSKEY"] != 9 {
		t.Errorf("got %v, want one success", got)
	}

	failed := s.challenge()
	verify(s.Browser(), s.authenticator().assert(failed)).Expect(401, "INVALID_PASSKEY")
	verify(s.Browser(), key.assert(failed)).Expect(401, "INVALID_PASSKEY")

	early, late, registration := s.challenge(), s.challenge(), s.registration(owner)
	s.DB.Elapse(4 * time.Minute)
	verify(s.Browser(), key.assert(early)).Expect(200, "")
	s.DB.Elapse(time.Minute)
	verify(s.Browser(), key.assert(late)).Expect(401, "INVALID_PASSKEY")
	register(owner, s.authenticator().create(registration)).Expect(401, "INVALID_PASSKEY")
}

func TestAChallengeServesOnlyItsOwnCeremonyAndSession(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	owner := s.signedIn()
	key, second := s.addPasskey(owner), s.authenticator()
	signIn, replaced, registration := s.challenge(), s.registration(owner), s.registration(owner)

	verify(owner, key.assert(registration)).Expect(401, "INVALID_PASSKEY")
	verify(owner, key.assert(ceremony{Challenge: urlText(make([]byte, 32))})).Expect(401, "INVALID_PASSKEY")
	register(owner, second.create(signIn)).Expect(401, "INVALID_PASSKEY")
	register(owner, second.create(replaced)).Expect(401, "INVALID_PASSKEY")
	register(s.signedIn(), second.create(registration)).Expect(401, "INVALID_PASSKEY")
	register(s.neighbour(), second.create(registration)).Expect(401, "INVALID_PASSKEY")

	register(owner, second.create(registration)).Expect(201, "")
	verify(owner, second.assert(signIn)).Expect(200, "")
}

func TestChallengesAreRateLimitedByAddressOrKnownDevice(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	owner, stranger := s.signedIn(), s.Browser()
	stranger.Address = owner.Address
	s.DB.Exec(pgtest.Admin, "UPDATE latch.policies SET address_limit = 4 WHERE name = 'login'")
	for _, browser := range []*servertest.Browser{stranger, owner, s.Browser()} {
		got := burst(10, func(int) servertest.Reply { return browser.Get("/webauthn/login/options") })
		if got["200"] != 4 || got["429 RATE_LIMITED"] != 6 {
			t.Errorf("got %v, want 4 granted and 6 limited", got)
		}
	}
	check.Equal(t, "challenges stored", s.DB.Count("latch.challenges"), 12)
	stranger.Login(bob, right).Expect(200, "")
	s.DB.Elapse(15 * time.Minute)
	check.Equal(t, "RateLimit is sent", owner.Get("/webauthn/login/options").Expect(200, "").Header.Get("RateLimit") != "", true)
}
