package links

import (
	"fmt"
	"testing"
	"time"

	"github.com/pglatch/pglatch/internal/test/pgtest"
	"github.com/pglatch/pglatch/internal/test/servertest"
)

func TestTheReplyDoesNotWaitForMailAndAKilledServersMailArrives(t *testing.T) {
	s := unstarted(t)
	s.smtp.SetDelay(time.Hour)
	process := servertest.StartProcess(t, s.db, "--smtp-url", s.smtp.URL)
	s.Server = process.Server
	s.ask("/password/reset", bob).Expect(202, "")
	s.awaitQueue("state = 'queued' AND tries = 1 AND last_error IS NULL", 1)
	process.Kill()
	equal(t, "mails before the kill", len(s.smtp.Messages()), 0)

	s.smtp.SetDelay(0)
	s.db.Elapse(30 * time.Second)
	s.start()
	set(s.Browser(), s.smtp.Await(bob, 1).Token(), fresh).Expect(204, "")
}

func TestMailOutlastsAnOutageLongerThanItsLink(t *testing.T) {
	s := newSite(t)
	s.smtp.Down()
	s.ask("/password/reset", bob).Expect(202, "")
	s.awaitQueue("state = 'queued' AND last_error IS NOT NULL", 1)
	s.db.Elapse(3 * time.Hour)
	s.smtp.Up()
	set(s.Browser(), s.smtp.Await(bob, 1).Token(), fresh).Expect(204, "")
}

func TestTwoServersSendEachMailOnce(t *testing.T) {
	const mails = 30
	s := newSite(t)
	s.start()
	s.smtp.SetDelay(200 * time.Millisecond)
	s.db.Exec(pgtest.Server, "SELECT latch.request_link(n || '@x.test', true, NULL) FROM generate_series(1, $1::int) n", mails)
	for n := range mails {
		equal(t, "copies", len(s.delivered(fmt.Sprint(n+1, "@x.test"))), 1)
	}
}

func TestMailIsDeadAfterTwoDaysUntilItIsRetried(t *testing.T) {
	s := newSite(t)
	s.smtp.Reject(451)
	s.ask("/password/reset", bob).Expect(202, "")
	s.awaitQueue("state = 'queued' AND last_error IS NOT NULL", 1)
	s.db.Elapse(48 * time.Hour)
	s.awaitQueue("state = 'dead'", 1)
	s.smtp.Reject(0)
	equal(t, "retried", pgtest.Value[int](s.db, pgtest.Admin, "SELECT latch.retry_dead_mail()"), 1)
	set(s.Browser(), s.smtp.Await(bob, 1).Token(), fresh).Expect(204, "")
}

func TestMailToARefusedRecipientIsDeadAtOnce(t *testing.T) {
	s := newSite(t)
	s.smtp.RejectRecipients(550, [3]int{5, 1, 1})
	s.ask("/register", ada).Expect(202, "")
	s.awaitQueue("state = 'dead' AND tries = 1 AND last_error IS NOT NULL", 1)
}

func TestPruningKeepsLiveSessionsAndUnsentMail(t *testing.T) {
	s := newSite(t)
	s.signedIn()
	s.resetToken()
	s.Stop()
	s.db.Exec(pgtest.Server, "SELECT latch.request_link($1, true, NULL)", ada)
	prune := func(days int) int {
		s.db.Elapse(time.Duration(days) * 24 * time.Hour)
		return pgtest.Value[int](s.db, pgtest.Server, "SELECT latch.prune_accounts()")
	}
	equal(t, "after 6 days", prune(6), 0)
	equal(t, "after 7 days", prune(1), 1)
	equal(t, "sessions", s.count("latch.sessions"), 1)
	equal(t, "after 31 days", prune(24), 1)
	equal(t, "sessions", s.count("latch.sessions"), 0)
	equal(t, "unsent mail", s.queued("state = 'queued'"), 1)
	equal(t, "links", s.count("latch.links"), 1)
}
