package flows

import (
	"testing"
	"time"

	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/pgtest"
)

// Strangers try everything four times, twice an hour, from so many addresses that no quota holds them back.
func TestTheMailThatStrangersCauseInADayIsBounded(t *testing.T) {
	t.Parallel()
	s := unstartedSite(t)
	s.ConfirmStrangers()
	const claim = "latch.claim_password_attempt($1, NULL, '{}')"
	for range 48 {
		attempt := pgtest.Value[string](s.DB, pgtest.Server, "SELECT attempt::text FROM "+claim, bob)
		s.DB.Exec(pgtest.Server, "SELECT latch.claimed_password_hash($1)", attempt)
		s.DB.Exec(pgtest.Server, `SELECT latch.resend_sign_in_code(r.pending_token, NULL, '')
			FROM latch.sign_in_with_password($1, true, NULL, '', '', '{}', true) r, generate_series(1, 4)`, attempt)
		for range 5 {
			s.DB.Exec(pgtest.Server, "SELECT latch.confirm_lock(c.attempt) FROM "+claim+" c WHERE c.compare", bob)
		}
		s.DB.Exec(pgtest.Server, `SELECT latch.ask_for_link($1, purpose, NULL, '{}')
			FROM unnest('{unlock,reset,sign_up}'::text[]) purpose, generate_series(1, 4)`, bob)
		s.finishMail(nil)
		s.DB.Elapse(30 * time.Minute)
	}
	check.Equal(t, "reset links", s.queued("kind IN ('reset', 'already_registered')"), 72)
	check.Equal(t, "unlock mails", s.queued("kind = 'unlock'"), 8)
	check.Equal(t, "lock notices", s.queued("kind = 'lock_notice'"), 1)
	check.Equal(t, "codes, which take the password", s.queued("kind = 'sign_in_code'"), 72)
	check.Equal(t, "all mail", s.queued("true"), 153)
}
