package flows

import (
	"fmt"
	"testing"
	"time"

	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/pgtest"
)

func TestTheReplyDoesNotWaitForMailAndAKilledServersMailArrives(t *testing.T) {
	t.Parallel()
	s := unstartedSite(t)
	s.Mail.SetDelay(time.Hour)
	process := s.StartProcess()
	s.ask("/password/reset", bob).Expect(202, "")
	s.awaitQueue("state = 'queued' AND tries = 1 AND last_error IS NULL", 1)
	process.Kill()
	check.Equal(t, "mails before the kill", len(s.Mail.Messages()), 0)

	s.Mail.SetDelay(0)
	s.DB.Elapse(30 * time.Second)
	s.Start()
	set(s.Browser(), s.Mail.Await(bob, 1).Token(), fresh).Expect(204, "")
}

func TestMailOutlastsAnOutageLongerThanItsLink(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.Mail.Down()
	s.ask("/password/reset", bob).Expect(202, "")
	s.awaitQueue("state = 'queued' AND last_error IS NOT NULL", 1)
	s.DB.Elapse(3 * time.Hour)
	s.Mail.Up()
	set(s.Browser(), s.Mail.Await(bob, 1).Token(), fresh).Expect(204, "")
}

func TestTwoServersSendEachMailOnce(t *testing.T) {
	t.Parallel()
	const mails = 30
	s := newSite(t)
	s.Start()
	s.Mail.SetDelay(200 * time.Millisecond)
	s.DB.Exec(pgtest.Server, "SELECT latch.ask_for_link(n || '@x.test', 'sign_up', NULL, '{}') FROM generate_series(1, $1::int) n", mails)
	for n := range mails {
		check.Equal(t, "copies", len(s.delivered(fmt.Sprint(n+1, "@x.test"))), 1)
	}
}

func TestMailIsDeadAfterTwoDaysUntilItIsRetried(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.Mail.Reject(451)
	s.ask("/password/reset", bob).Expect(202, "")
	s.awaitQueue("state = 'queued' AND last_error IS NOT NULL", 1)
	s.DB.Elapse(48 * time.Hour)
	s.awaitQueue("state = 'dead'", 1)
	s.Mail.Reject(0)
	check.Equal(t, "retried", pgtest.Value[int](s.DB, pgtest.Admin, "SELECT latch.retry_dead_mail()"), 1)
	set(s.Browser(), s.Mail.Await(bob, 1).Token(), fresh).Expect(204, "")
}

func TestMailToARefusedRecipientIsDeadAtOnce(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.Mail.RejectRecipients(550, [3]int{5, 1, 1})
	s.ask("/register", ada).Expect(202, "")
	s.awaitQueue("state = 'dead' AND tries = 1 AND last_error IS NOT NULL", 1)
}

func TestPruningKeepsLiveSessionsAndUnsentMail(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.signedIn()
	s.resetToken()
	s.Stop()
	s.DB.Exec(pgtest.Server, "SELECT latch.ask_for_link($1, 'sign_up', NULL, '{}')", ada)
	prune := func(days int) int {
		s.DB.Elapse(time.Duration(days) * 24 * time.Hour)
		return pgtest.Value[int](s.DB, pgtest.Server, "SELECT latch.prune_accounts()")
	}
	check.Equal(t, "after 6 days", prune(6), 0)
	check.Equal(t, "after 7 days, the sent mail and the take-back", prune(1), 2)
	check.Equal(t, "sessions", s.DB.Count("latch.sessions"), 1)
	check.Equal(t, "after 31 days", prune(24), 1)
	check.Equal(t, "sessions", s.DB.Count("latch.sessions"), 0)
	check.Equal(t, "unsent mail", s.queued("state = 'queued'"), 1)
	check.Equal(t, "links", s.DB.Count("latch.links"), 1)
}
