package flows

import (
	"testing"

	"github.com/google/uuid"

	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/pgtest"
)

const (
	claimBob  = "SELECT attempt FROM latch.claim_password_attempt('" + bob + "', '192.0.2.1', '{}')"
	givesHash = "SELECT password_hash IS NOT NULL FROM latch.claimed_password_hash($1)"
)

func TestAChangeEndsOtherSessionsLinksAndDevices(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	here, there := s.signedIn(), s.signedIn()
	unlocking, resetting := s.lock(bob), s.resetToken()
	change(s.Browser(), right, fresh).Expect(401, "UNAUTHENTICATED")
	change(here, right, "short").Expect(422, "PASSWORD_TOO_SHORT")
	check.Equal(t, "hashes read", s.hashesRead(), 7)

	change(here, right, fresh).Expect(204, "")
	here.Get("/me").Expect(200, "")
	there.Get("/me").Expect(401, "UNAUTHENTICATED")
	set(s.Browser(), resetting, wrong).Expect(400, "INVALID_TOKEN")
	unlock(s.Browser(), unlocking).Expect(400, "INVALID_TOKEN")
	check.Equal(t, "the owner is told", s.queued("kind = 'password_changed'"), 1)
	check.Equal(t, "its link", s.AwaitMail(bob, "was changed").Link(), "")

	s.Browser().Login(bob, right).Expect(401, "INVALID_CREDENTIALS")
	s.Browser().Login(bob, fresh).Expect(200, "")
	s.Guess(bob, 5)
	there.Login(bob, fresh).Expect(401, "INVALID_CREDENTIALS")
}

func TestASignInInFlightFailsOnceThePasswordChanges(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	begin := func() uuid.UUID {
		attempt := pgtest.Value[uuid.UUID](s.DB, pgtest.Server, claimBob)
		check.Equal(t, "hash given", pgtest.Value[bool](s.DB, pgtest.Server, givesHash, attempt), true)
		return attempt
	}
	finish := func(attempt uuid.UUID) int {
		return pgtest.Value[int](s.DB, pgtest.Server, "SELECT count(session_id) FROM latch.sign_in_with_password($1, true, NULL, '', '', '{}')", attempt)
	}
	check.Equal(t, "sessions with no change", finish(begin()), 1)
	owner := s.signedIn()
	attempt := begin()
	change(owner, right, fresh).Expect(204, "")
	check.Equal(t, "sessions after a change", finish(attempt), 0)
	attempt = begin()
	set(s.Browser(), s.resetToken(), right).Expect(204, "")
	check.Equal(t, "sessions after a reset", finish(attempt), 0)
}

func TestAHashIsGivenOnceForAGrantedCommittedLoginAttempt(t *testing.T) {
	t.Parallel()
	s := unstartedSite(t)
	given := func(attempt uuid.UUID) bool { return pgtest.Value[bool](s.DB, pgtest.Server, givesHash, attempt) }
	check.Equal(t, "invented", given(uuid.New()), false)
	check.Equal(t, "another policy", given(pgtest.Value[uuid.UUID](s.DB, pgtest.Server, "SELECT attempt FROM latch.claim_login_attempt($1, policy => 'pin')", bob)), false)

	check.Equal(t, "uncommitted", pgtest.Value[bool](s.DB, pgtest.Server,
		"SELECT h.password_hash IS NOT NULL FROM ("+claimBob+") c, latch.claimed_password_hash(c.attempt) h"), false)
	s.DB.Exec(pgtest.Support, "SELECT latch.unlock_login($1)", bob)

	for range 5 {
		attempt := pgtest.Value[uuid.UUID](s.DB, pgtest.Server, claimBob)
		check.Equal(t, "granted", given(attempt), true)
		check.Equal(t, "again", given(attempt), false)
	}
	s.DB.Exec(pgtest.Server, claimBob)
	refused := pgtest.Value[uuid.UUID](s.DB, pgtest.Owner, "SELECT id FROM latch.attempt_log WHERE outcome = 'locked'")
	check.Equal(t, "refused", given(refused), false)
}

func TestLogoutWithABadBearerStillEndsTheCookiesSession(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	browser := s.signedIn()
	browser.Bearer = "not.a.token"
	browser.Post("/logout", nil).Expect(204, "")
	check.Equal(t, "sessions", s.DB.Count("latch.sessions"), 0)
}
