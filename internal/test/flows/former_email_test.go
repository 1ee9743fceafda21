package flows

import (
	"strings"
	"testing"

	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/pgtest"
	"github.com/pglatch/pglatch/internal/test/servertest"
)

const worse = "another@evil.test"

// robbed returns a site where an intruder has moved Bob's account, and has a take-back link of their own.
func robbed(t *testing.T) (s *site, owner, intruder *servertest.Browser, intrudersLink string) {
	s, owner, intruder = brokenInto(t)
	s.moveTo(intruder, evil)
	s.Browser().Login(evil, right).Expect(200, "")
	return s, owner, intruder, s.AwaitMail(evil, "new browser").Token()
}

func TestAnIntrudersLinkEndsWhenTheEmailIsPutRight(t *testing.T) {
	t.Parallel()
	for name, putRight := range map[string]func(*site, *servertest.Browser){
		"by the owner":                func(s *site, owner *servertest.Browser) { s.moveTo(owner, bob) },
		"by an admin":                 func(s *site, _ *servertest.Browser) { s.setEmail(evil, bob) },
		"by an admin, to a new email": func(s *site, _ *servertest.Browser) { s.setEmail(evil, robert) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s, owner, intruder, link := robbed(t)
			putRight(s, owner)
			takeBack(intruder, link, fresh).Expect(400, "INVALID_TOKEN")
		})
	}
}

func TestAnIntruderWhoChangesBackToTheirOwnEmailEndsNoEarlierLink(t *testing.T) {
	t.Parallel()
	s, owner, intruder, _ := robbed(t)
	s.moveTo(intruder, worse)
	confirmMove(intruder, s.moveToken(intruder, evil)).Expect(204, "")
	takeBack(owner, s.AwaitMail(bob, "was changed").Token(), fresh).Expect(204, "")
}

func TestAnIntruderCannotUseUpTheOwnersReminder(t *testing.T) {
	t.Parallel()
	s, owner, _, _ := robbed(t)
	second := s.Browser()
	second.Login(evil, right).Expect(200, "")
	s.moveTo(second, worse)
	reminders := func(email string) int {
		before := s.queued("kind = 'email_changed'")
		s.ask("/password/reset", email).Expect(202, "")
		return s.queued("kind = 'email_changed'") - before
	}
	check.Equal(t, "to the intruder", reminders(evil), 1)
	check.Equal(t, "to the owner", reminders(bob), 1)
	check.Equal(t, "on asking in turn", reminders(evil)+reminders(bob), 0)
	takeBack(owner, s.lastMail(bob, "was changed").Token(), fresh).Expect(204, "")
}

// The request holds the email's budget, which the undoing needs next.
func TestARequestForTheOldEmailDoesNotWaitForTheUndoing(t *testing.T) {
	t.Parallel()
	s, _, _, _ := robbed(t)
	undoing, err := s.DB.Pool(pgtest.Owner).Begin(t.Context())
	check.NoError(t, err)
	defer func() { _ = undoing.Rollback(t.Context()) }()
	_, err = undoing.Exec(t.Context(), "SELECT latch._undo_since(a, now() - interval '1 hour', $1) FROM latch.accounts a", bob)
	check.NoError(t, err)
	check.Equal(t, "error", s.sqlState(pgtest.Server, "SELECT latch.ask_for_link($1, 'reset', '192.0.2.1', NULL)", bob), "")
}

func TestAChangeToAHeldEmailIsAnsweredAndMailedAsForATakenOne(t *testing.T) {
	t.Parallel()
	s, _, intruder, _ := robbed(t)
	servertest.AddAccount(s.DB, ada, right)
	other := s.Browser()
	other.Login(ada, right).Expect(200, "")
	for range 3 {
		check.Equal(t, "link", s.moveToken(other, bob), "")
	}
	askToMove(other, bob).Expect(429, "RATE_LIMITED")
	intruder.Get("/me").Expect(200, "")
}

func TestAForcedResetRestoresNoLookAlikeUnasked(t *testing.T) {
	t.Parallel()
	s, _, intruder := brokenInto(t)
	confirmMove(intruder, s.moveToken(intruder, strings.Replace(bob, "b", "B", 1))).Expect(204, "")
	s.moveTo(intruder, evil)
	since := pgtest.Value[string](s.DB, pgtest.Owner, "SELECT max(left_at)::text FROM latch.former_emails")
	check.Equal(t, "error", s.sqlState(pgtest.Admin, "SELECT latch.force_reset($1, $2::text::timestamptz)", bob, since), "55000")
}

func TestErasureTakesNothingFromAnotherHolderOfTheEmail(t *testing.T) {
	t.Parallel()
	const remove = "SELECT latch.remove_account($1)"
	t.Run("removing twice", func(t *testing.T) {
		t.Parallel()
		s := newSite(t)
		s.setEmail(bob, robert)
		servertest.AddAccount(s.DB, bob, right)
		s.DB.Exec(pgtest.Admin, remove, bob)
		check.Equal(t, "the second time", s.sqlState(pgtest.Admin, remove, bob), "P0002")
	})
	t.Run("the later holder's link", func(t *testing.T) {
		t.Parallel()
		s := newSite(t)
		s.setEmail(bob, robert)
		servertest.AddAccount(s.DB, bob, right)
		owner := s.signedIn()
		s.moveTo(s.signedIn(), evil)
		link := s.AwaitMail(bob, "new browser").Token()
		s.DB.Exec(pgtest.Admin, remove, robert)
		takeBack(owner, link, fresh).Expect(204, "")
	})
}

func TestErasureReachesAPendingEmail(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.moveToken(s.signedIn(), robert)
	s.DB.Exec(pgtest.Admin, "SELECT latch.remove_account($1)", bob)
	check.Equal(t, "a trace", strings.Contains(s.dump(), robert), false)
}
