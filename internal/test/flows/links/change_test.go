package links

import (
	"testing"

	"github.com/google/uuid"

	"github.com/pglatch/pglatch/internal/test/pgtest"
)

const (
	claimBob  = "SELECT attempt FROM latch.claim_password_attempt('" + bob + "', '192.0.2.1', '{}')"
	givesHash = "SELECT password_hash IS NOT NULL FROM latch.claimed_password_hash($1)"
)

func TestAChangeEndsOtherSessionsLinksAndDevices(t *testing.T) {
	s := newSite(t)
	here, there := s.signedIn(), s.signedIn()
	unlocking, resetting := s.lock(bob), s.resetToken()
	change(s.Browser(), right, fresh).Expect(401, "UNAUTHENTICATED")
	change(here, right, "short").Expect(422, "PASSWORD_TOO_SHORT")
	equal(t, "hashes read", s.hashesRead(), 7)

	change(here, right, fresh).Expect(204, "")
	here.Get("/me").Expect(200, "")
	there.Get("/me").Expect(401, "UNAUTHENTICATED")
	set(s.Browser(), resetting, wrong).Expect(400, "INVALID_TOKEN")
	unlock(s.Browser(), unlocking).Expect(400, "INVALID_TOKEN")
	equal(t, "the owner is told", s.queued("kind = 'password_changed'"), 1)
	equal(t, "its link", s.smtp.Await(bob, 3).Link(), "")

	s.Browser().Login(bob, right).Expect(401, "INVALID_CREDENTIALS")
	s.Browser().Login(bob, fresh).Expect(200, "")
	s.guess(bob, 5)
	there.Login(bob, fresh).Expect(401, "INVALID_CREDENTIALS")
}

func TestASignInInFlightFailsOnceThePasswordChanges(t *testing.T) {
	s := newSite(t)
	begin := func() uuid.UUID {
		attempt := pgtest.Value[uuid.UUID](s.db, pgtest.Server, claimBob)
		equal(t, "hash given", pgtest.Value[bool](s.db, pgtest.Server, givesHash, attempt), true)
		return attempt
	}
	finish := func(attempt uuid.UUID) int {
		return pgtest.Value[int](s.db, pgtest.Server, "SELECT count(session_id) FROM latch.sign_in_with_password($1, true, NULL, '', '', '{}')", attempt)
	}
	equal(t, "sessions with no change", finish(begin()), 1)
	owner := s.signedIn()
	attempt := begin()
	change(owner, right, fresh).Expect(204, "")
	equal(t, "sessions after a change", finish(attempt), 0)
	attempt = begin()
	set(s.Browser(), s.resetToken(), right).Expect(204, "")
	equal(t, "sessions after a reset", finish(attempt), 0)
}

func TestAHashIsGivenOnceForAGrantedCommittedLoginAttempt(t *testing.T) {
	s := unstarted(t)
	given := func(attempt uuid.UUID) bool { return pgtest.Value[bool](s.db, pgtest.Server, givesHash, attempt) }
	equal(t, "invented", given(uuid.New()), false)
	equal(t, "another policy", given(pgtest.Value[uuid.UUID](s.db, pgtest.Server, "SELECT attempt FROM latch.claim_login_attempt($1, policy => 'pin')", bob)), false)

	equal(t, "uncommitted", pgtest.Value[bool](s.db, pgtest.Server,
		"SELECT h.password_hash IS NOT NULL FROM ("+claimBob+") c, latch.claimed_password_hash(c.attempt) h"), false)
	s.db.Exec(pgtest.Support, "SELECT latch.unlock_login($1)", bob)

	for range 5 {
		attempt := pgtest.Value[uuid.UUID](s.db, pgtest.Server, claimBob)
		equal(t, "granted", given(attempt), true)
		equal(t, "again", given(attempt), false)
	}
	s.db.Exec(pgtest.Server, claimBob)
	refused := pgtest.Value[uuid.UUID](s.db, pgtest.Owner, "SELECT id FROM latch.attempt_log WHERE outcome = 'locked'")
	equal(t, "refused", given(refused), false)
}

func TestLogoutWithABadBearerStillEndsTheCookiesSession(t *testing.T) {
	s := newSite(t)
	browser := s.signedIn()
	browser.Bearer = "not.a.token"
	browser.Post("/logout", nil).Expect(204, "")
	equal(t, "sessions", s.count("latch.sessions"), 0)
}
