package flows

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/pglatch/pglatch/internal/mail"
	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/pgtest"
	"github.com/pglatch/pglatch/internal/test/servertest"
)

// backlog queues mail of a kind for made-up people, who have accounts unless it is sign-up mail.
func (s *site) backlog(kind string, mails int) {
	s.DB.Exec(pgtest.Owner, `
		SELECT latch._queue_mail($1, email, CASE WHEN $1 <> 'sign_up' THEN (latch._create_account(email, NULL, NULL)).id END, NULL, NULL)
		FROM generate_series(1, $2::int) n, concat($1::text, n, '@x.test') email`, kind, mails)
}

// lease takes mails in one statement, so that no time passes between them, and returns a column of each.
func (s *site) lease(column string, mails int) []string {
	return pgtest.Values[string](s.DB, pgtest.Server,
		"SELECT (latch.lease_mail_of_kinds($2))."+column+" FROM generate_series(1, $1::int)", mails, append(mail.Kinds(), "a_later_kind"))
}

func TestKindsOfMailTakeTurnsAndSignUpsGoLast(t *testing.T) {
	t.Parallel()
	s := unstartedSite(t)
	s.backlog("sign_up", 200)
	s.backlog("pin_set", 20)
	s.backlog("a_later_kind", 20)
	s.DB.Exec(pgtest.Server, "SELECT latch.ask_for_link($1, 'reset', NULL, '{}')", bob)
	check.Equal(t, "turns", strings.Join(s.lease("kind", 8), " "),
		"pin_set a_later_kind reset sign_up pin_set a_later_kind pin_set a_later_kind")
	s.DB.Elapse(6 * time.Second)
	check.Equal(t, "sign-ups get a turn", slices.Contains(s.lease("kind", 5), "sign_up"), true)
}

func TestANewResetDoesNotWaitOutACrowdsResets(t *testing.T) {
	t.Parallel()
	s := unstartedSite(t)
	s.backlog("reset", 100)
	s.DB.Elapse(11 * time.Second)
	s.DB.Exec(pgtest.Server, "SELECT latch.ask_for_link($1, 'reset', NULL, '{}')", bob)
	check.Equal(t, "recipients", strings.Join(s.lease("recipient", 3), " "), "reset1@x.test "+bob+" reset2@x.test")
}

func TestNoticesAreBoundedAndNoChangeGoesUntold(t *testing.T) {
	t.Parallel()
	s := unstartedSite(t)
	tell := func(kind string) {
		s.DB.Exec(pgtest.Owner, "SELECT latch._tell_owner(a, $1) FROM latch.accounts a", kind)
	}
	servertest.Together(20, func(int) { tell("pin_set") })
	tell("totp_removed")
	check.Equal(t, "due at once", s.queued("kind = 'pin_set' AND next_try_at <= now()"), 5)
	check.Equal(t, "the first of another kind", s.queued("kind = 'totp_removed' AND next_try_at <= now()"), 1)
	s.DB.Elapse(30 * time.Minute)
	tell("pin_set")
	check.Equal(t, "waiting, with the time of the last change",
		s.queued("next_try_at > now() AND queued_at > now() - interval '10 minutes'"), 1)
	s.DB.Elapse(30 * time.Minute)
	s.Start()
	check.Equal(t, "mails after an hour", len(s.delivered(bob)), 7)
}

func TestAKnownDeviceAsksForAResetWhenItsAddressMayNot(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.DB.Exec(pgtest.Admin, "UPDATE latch.policies SET address_limit = 1, pair_limit = 2 WHERE name = 'mail'")
	owner := s.signedIn()
	neighbour := s.Browser()
	neighbour.Address = owner.Address
	neighbour.Post("/password/reset", object{"email": ada}).Expect(202, "")
	neighbour.Post("/password/reset", object{"email": bob}).Expect(429, "RATE_LIMITED")
	owner.Post("/password/reset", object{"email": ada}).Expect(429, "RATE_LIMITED")

	owner.Post("/password/reset", object{"email": bob}).Expect(202, "")
	set(owner, s.Mail.Await(bob, 1).Token(), fresh).Expect(204, "")
	// The reset made a new device, which does not bring a new quota.
	owner.Post("/password/reset", object{"email": bob}).Expect(202, "")
	owner.Post("/password/reset", object{"email": bob}).Expect(429, "RATE_LIMITED")
	check.Equal(t, "requests logged without an address", s.DB.Count("latch.attempt_log WHERE client_ip IS NULL"), 0)
}

func TestResetsDoNotUseUpSignUpMail(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	for range 3 {
		s.ask("/password/reset", ada).Expect(202, "")
	}
	servertest.Together(6, func(int) { s.ask("/register", ada).Expect(202, "") })
	check.Equal(t, "mails", len(s.delivered(ada)), 3)
	set(s.Browser(), s.Mail.Await(ada, 1).Token(), fresh).Expect(204, "")
}

func TestNoOrderOfRequestsTellsWhoHasAnAccount(t *testing.T) {
	t.Parallel()
	const requests = 5
	s := unstartedSite(t)
	s.DB.Exec(pgtest.Admin, "UPDATE latch.policies SET reveals_wait = true, pair_limit = 4 WHERE name = 'mail'")
	for order := range 1 << requests {
		var purposes []string
		for i := range requests {
			purposes = append(purposes, []string{"reset", "sign_up"}[order>>i&1])
		}
		answers := func(email string) string {
			return fmt.Sprint(pgtest.Values[string](s.DB, pgtest.Server, `
				SELECT (compare, outcome, latched, known_device, retry_after IS NULL, rate_remaining, message)::text
				FROM unnest($2::text[]) purpose, latch.ask_for_link($1, purpose, $3::text::inet, '{}')`,
				email, purposes, fmt.Sprint("192.0.2.", order)))
		}
		known := fmt.Sprint("real", order, "@x.test")
		s.DB.Exec(pgtest.Owner, "SELECT latch._create_account($1, NULL, NULL)", known)
		check.Equal(t, fmt.Sprint(purposes), answers(fmt.Sprint("unknown", order, "@x.test")), answers(known))
	}
}

func TestTheTagsOfAMailboxShareItsSignUpMail(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	servertest.Together(8, func(i int) { s.ask("/register", fmt.Sprint("Ada+", i, "@x.test")).Expect(202, "") })
	check.Equal(t, "mails to tags", s.queued("true"), 3)
	s.mailed("/register", ada)
	s.mailed("/register", "ada+1@y.test")
	s.DB.Elapse(time.Hour)
	s.mailed("/register", "ada+shop@x.test")
}

func TestARelayThatNeverAnswersGetsTwoCopies(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.Mail.Reject(554) // A refusal is an answer, so these tries are not among the two.
	s.ask("/password/reset", bob).Expect(202, "")
	s.awaitQueue("state = 'queued' AND tries >= 2", 1)
	s.Mail.NeverAnswer()
	s.Mail.Reject(0)
	for copies := 1; copies <= 2; copies++ {
		s.Mail.Await(bob, copies)
		check.Equal(t, "leased for the wait", s.queued("next_try_at > now() + interval '1 minute'"), 1)
		s.DB.Elapse(150 * time.Second)
	}
	s.awaitQueue("state = 'dead' AND last_error LIKE '%may have arrived'", 1)
	check.Equal(t, "copies", len(s.Mail.Messages()), 2)

	// A retry that came before the last try was recorded would be put off as that try's failure.
	servertest.Eventually(t, "the last try's outcome", func() bool { return strings.Contains(s.String(), "twice already") })
	s.DB.Exec(pgtest.Admin, "SELECT latch.retry_dead_mail()")
	set(s.Browser(), s.Mail.Await(bob, 3).Token(), fresh).Expect(204, "")
}

func TestSignUpRefusesAnAddressThatCannotBeMailed(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	for _, email := range []string{"ada@x..test", "ada@.test", "ada@x.test.", "ada@x。test", "a\u2003b@x.test", strings.Repeat("a", 250) + "@x.test"} {
		check.Equal(t, email, s.ask("/register", email).Status, 400)
	}
	s.mailed("/register", "taro..k@carrier.example")
}

func TestALeaseReadsAFewRowsOfALongQueue(t *testing.T) {
	t.Parallel()
	s := unstartedSite(t)
	tx, err := s.DB.Pool(pgtest.Owner).Begin(t.Context())
	check.NoError(t, err)
	defer func() { check.NoError(t, tx.Rollback(t.Context())) }()
	// The first leases fix their plans while the queue is short.
	_, err = tx.Exec(t.Context(), `
		SELECT latch.ask_for_link(n || '@x.test', 'sign_up', NULL, '{}'), latch.lease_mail_of_kinds('{sign_up,reset}') FROM generate_series(1, 10) n;
		INSERT INTO latch.mail (kind, recipient, email_key) SELECT 'sign_up', n, n FROM generate_series(1, 5000) n;
		SELECT latch.ask_for_link('`+bob+`', 'reset', NULL, '{}')`)
	check.NoError(t, err)
	rowsRead := func() (rows int) {
		check.NoError(t, tx.QueryRow(t.Context(),
			"SELECT seq_tup_read + idx_tup_fetch FROM pg_stat_xact_user_tables WHERE relid = 'latch.mail'::regclass").Scan(&rows))
		return rows
	}
	before := rowsRead()
	var recipient string
	check.NoError(t, tx.QueryRow(t.Context(), "SELECT recipient FROM latch.lease_mail_of_kinds('{sign_up,reset}')").Scan(&recipient))
	check.Equal(t, "first out", recipient, bob)
	if read := rowsRead() - before; read < 1 || read > 20 {
		t.Errorf("a lease read %d rows", read)
	}
}
