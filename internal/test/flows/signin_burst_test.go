package flows

import (
	"fmt"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/pgtest"
	"github.com/pglatch/pglatch/internal/test/servertest"
)

func TestOfAHundredGuessesOverTwoProcessesFiveAreCompared(t *testing.T) {
	s := unstartedSite(t)
	servers := []*servertest.Process{s.StartProcess(), s.StartProcess()}

	var answered [2]atomic.Int32
	servertest.Together(100, func(i int) {
		// A slow machine may shed some, which are then not claimed at all.
		if reply := servers[i%2].Browser().Login(bob, fmt.Sprint(wrong, i)); reply.Status != 503 {
			reply.Expect(401, "INVALID_CREDENTIALS")
			answered[i%2].Add(1)
		}
	})
	for i, each := range servers {
		each.Stop()
		claimed := slices.DeleteFunc(each.Attempts(), func(a servertest.Attempt) bool { return a.Result == "overloaded" })
		check.Equal(t, "attempts logged", len(claimed), int(answered[i].Load()))
	}
	check.Equal(t, "compared", servers[0].Compared()+servers[1].Compared(), 5)
	check.Equal(t, "hashes read", s.hashesRead(), 5)
}

func TestTwentyRightPasswordsAtOnceAllSignIn(t *testing.T) {
	s := newSite(t)
	check.Equal(t, "signed in", burst(20, func(int) servertest.Reply { return s.Browser().Login(bob, right) })["200"], 20)
	check.Equal(t, "sessions", s.DB.Count("latch.sessions"), 20)
	check.Equal(t, "budgets with failures", s.DB.Count("latch.budgets WHERE failures > 0 OR locked_until > now()"), 0)
}

func TestABurstSignsInOnlyIfTheRightPasswordIsAmongTheFirstFive(t *testing.T) {
	s := newSite(t)
	for _, place := range []int{0, 6, 11} {
		s.DB.Exec(pgtest.Support, "SELECT latch.unlock_login($1)", bob)
		before := s.DB.Count("latch.attempt_log")
		owner := s.Browser()
		var reply servertest.Reply
		servertest.Together(12, func(i int) {
			if i == place {
				reply = untilAdmitted(func() servertest.Reply { return owner.Login(bob, right) })
			} else {
				untilAdmitted(func() servertest.Reply { return s.Browser().Login(bob, wrong) }).Expect(401, "INVALID_CREDENTIALS")
			}
		})

		// Take the order from the database. The server logs a success late, after the next request has started.
		order := pgtest.Values[string](s.DB, pgtest.Owner, "SELECT host(client_ip) FROM latch.attempt_log ORDER BY at OFFSET $1", before)
		check.Equal(t, "attempts claimed", len(order), 12)
		if slices.Index(order, owner.Address) < 5 {
			reply.Expect(200, "")
		} else {
			reply.Expect(401, "INVALID_CREDENTIALS")
		}
	}
}
