package flows

import (
	"fmt"
	"strings"
	"testing"

	"github.com/pglatch/pglatch/internal/mail"
	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/pgtest"
	"github.com/pglatch/pglatch/internal/test/servertest"
)

func TestEveryKindOfMailMeetsTheLimit(t *testing.T) {
	t.Parallel()
	s := unstartedSite(t)
	writers := pgtest.Values[string](s.DB, pgtest.Owner, `SELECT proname::text FROM pg_proc
		WHERE pronamespace = 'latch'::regnamespace AND prosrc ~* 'INSERT\s+INTO\s+latch\.mail\M'`)
	check.Equal(t, "functions that queue mail", strings.Join(writers, " "), "_queue_mail")

	links := map[string]string{
		"sign_up": "sign_up", "invitation": "invite", "email_change": "email_change", "unlock": "unlock", "lock_notice": "unlock",
		"reset": "reset", "reset_forced": "reset", "already_registered": "reset", "breached": "reset",
	}
	// Any other kind is a notice: five go at once, and one waits. A code's mail needs a code that the gate has granted.
	most := map[string]int{"invitation": 1, "email_taken": 3, "sign_in_code": 0}
	for _, kind := range append(mail.Kinds(), "a_later_kind") {
		email := kind + "@x.test"
		s.DB.Exec(pgtest.Owner, "SELECT latch._create_account($1, NULL, NULL)", email)
		flood := func(request string) int {
			s.DB.Exec(pgtest.Owner, `
				SELECT latch._queue_mail($1, a.email, a.id, nullif($3, ''), NULL, request => json_populate_record(NULL::latch.claim_result, $4::text::json))
				FROM latch.accounts a, generate_series(1, 12) WHERE a.email = $2`, kind, email, links[kind], request)
			return s.queued("kind = '" + kind + "'")
		}
		check.Equal(t, kind+" for a banned requester", flood(`{"compare": false, "outcome": "banned"}`), 0)
		want, listed := most[kind]
		if !listed {
			if want = 6; links[kind] != "" {
				want = 3
			}
		}
		check.Equal(t, kind, flood("{}"), want)
	}
}

func TestManyAccountsCannotFloodOneMailbox(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	// One of the tags has an account, and counts like the rest.
	servertest.AddAccount(s.DB, "target+0@bücher.test", right)
	owners := make([]*servertest.Browser, 8)
	for i := range owners {
		email := fmt.Sprint("asker", i, "@x.test")
		servertest.AddAccount(s.DB, email, right)
		owners[i] = s.Browser()
		owners[i].Login(email, right).Expect(200, "")
	}
	const changes = "kind IN ('email_change', 'email_taken')"

	s.DB.Exec(pgtest.Admin, "SELECT latch.ban_network($1::text::cidr, reason => 'flood')", fmt.Sprint(owners[0].Address))
	askToMove(owners[0], robert).Expect(429, "RATE_LIMITED")
	check.Equal(t, "mails for a known device at a banned address", s.queued(changes), 0)

	askToMove(owners[1], "target+0@bücher.test").Expect(202, "")
	answers := burst(7, func(i int) servertest.Reply {
		return askToMove(owners[i+1], fmt.Sprint("Target+", i+1, []string{"@bücher.test", "@xn--bcher-kva.test"}[i%2]))
	})
	check.Equal(t, "answers", fmt.Sprint(answers), fmt.Sprint(map[string]int{"202": 2, "429 RATE_LIMITED": 5}))
	check.Equal(t, "mails to the tags", s.queued(changes), 3)
	askToMove(owners[1], "target@bücher.test").Expect(202, "")
	s.ask("/register", "target+shop@bücher.test").Expect(202, "")
	check.Equal(t, "sign-up mail", s.queued("kind = 'sign_up'"), 1)
}

func TestABannedAddressIsMailedNoMoreCodes(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.ConfirmStrangers()
	pending := s.Browser().Login(bob, right).Expect(403, "SECOND_FACTOR_REQUIRED").Text("pendingToken")
	s.DB.Exec(pgtest.Admin, "SELECT latch.ban_network('198.51.100.7', reason => 'flood')")
	for address, want := range map[string]string{"198.51.100.7": "banned", "198.51.100.8": "queued"} {
		check.Equal(t, address, pgtest.Value[string](s.DB, pgtest.Server, "SELECT latch.resend_sign_in_code($1, $2::text::inet, '')", pending, address), want)
	}
	check.Equal(t, "codes", s.queued("kind = 'sign_in_code'"), 2)
}
