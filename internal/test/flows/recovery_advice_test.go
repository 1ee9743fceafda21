package flows

import (
	"testing"

	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/pgtest"
)

func TestNoResetIsAdvisedOnceTheOwnerHasTheAccountBack(t *testing.T) {
	t.Parallel()
	for _, addsPIN := range []bool{false, true} {
		s, _, intruder := brokenInto(t)
		advised := func() bool { return s.DB.Count("latch.likely_taken(now() - interval '1 hour')") > 0 }
		s.DB.Exec(pgtest.App, "SELECT latch.claim_login_attempt('someone else', $1::text::inet)", intruder.Address)
		if addsPIN {
			setPIN(intruder)
		}
		change(intruder, right, wrong+wrong).Expect(204, "")
		check.Equal(t, "advised after the intruder changes the password", advised(), true)

		s.DB.Exec(pgtest.Support, "SELECT latch.send_reset_link($1)", bob)
		set(s.Browser(), s.AwaitMail(bob, "Reset").Token(), fresh).Expect(204, "")
		check.Equal(t, "advised after a reset, which leaves a factor", advised(), addsPIN)

		takeBack(s.Browser(), s.AwaitMail(bob, "new browser").Token(), fresh+"!").Expect(204, "")
		check.Equal(t, "advised after a take-back", advised(), false)
	}
}
