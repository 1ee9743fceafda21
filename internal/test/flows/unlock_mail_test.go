package flows

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/pgtest"
	"github.com/pglatch/pglatch/internal/test/servertest"
)

// askForAll asks for an unlock link for every account, as a botnet would: no address quota holds it back.
func (s *site) askForAll(times int) {
	s.DB.Exec(pgtest.Owner, "SELECT latch.ask_for_link(email, 'unlock', NULL, '{}') FROM latch.accounts, generate_series(1, $1::int)", times)
}

// finishMail does the work of a relay that takes every mail, or that refuses each for good.
func (s *site) finishMail(failure *string) {
	for pgtest.Value[int](s.DB, pgtest.Server, "SELECT count(latch.finish_mail(id, $1, true)) FROM latch.lease_mail_of_kinds('{unlock,reset,sign_up,already_registered,lock_notice}')", failure) > 0 {
	}
}

func TestStrangersCauseEightUnlockMailsADayAndLeaveALiveLink(t *testing.T) {
	t.Parallel()
	s := unstartedSite(t)
	var byHour []int
	for range 50 {
		before := s.queued("true")
		servertest.Together(5, func(int) { s.askForAll(1) })
		s.finishMail(nil)
		byHour = append(byHour, s.queued("true")-before)
		check.Equal(t, "the owner has a link with 20 hours left",
			s.DB.Count("latch.links WHERE expires_at > now() + interval '20 hours'") > 0, true)
		s.DB.Elapse(time.Hour)
	}
	worstDay := 0
	for start := range len(byHour) - 24 {
		mails := 0
		for _, count := range byHour[start : start+24] {
			mails += count
		}
		worstDay = max(worstDay, mails)
	}
	check.Equal(t, "mails in the worst hour", slices.Max(byHour), 3)
	check.Equal(t, "mails in the worst day", worstDay, 8)
}

func TestUnlockLinksThatAreUsedOrLostHoldNoneBack(t *testing.T) {
	t.Parallel()
	s := unstartedSite(t)
	s.askForAll(5)
	s.finishMail(new("no such mailbox"))
	s.DB.Elapse(time.Hour)
	s.askForAll(5)
	s.finishMail(nil)
	check.Equal(t, "mails after three were lost", s.queued("state = 'sent'"), 3)

	s.DB.Exec(pgtest.Owner, "SELECT latch.unlock_by_link(id) FROM latch.links")
	s.askForAll(1)
	check.Equal(t, "mails after the links were used", s.queued("state = 'queued'"), 1)
	s.DB.Exec(pgtest.Server, "SELECT latch.ask_for_link($1, 'reset', NULL, '{}')", bob)
	check.Equal(t, "resets", s.queued("kind = 'reset'"), 1)
}

func TestAFloodOfUnlockRequestsDelaysOtherMailByOneTurn(t *testing.T) {
	t.Parallel()
	s := unstartedSite(t)
	s.DB.Exec(pgtest.Owner, "SELECT latch._create_account(n || '@x.test', NULL, NULL) FROM generate_series(1, 199) n")
	s.askForAll(1)
	s.DB.Elapse(11 * time.Second)
	s.askForAll(3)
	check.Equal(t, "the backlog for 200 accounts", s.queued("kind = 'unlock'"), 200)

	s.DB.Exec(pgtest.Server, "SELECT latch.ask_for_link($1, 'reset', NULL, '{}')", bob)
	check.Equal(t, "turns", strings.Join(s.lease("kind", 3), " "), "unlock reset unlock")
}
