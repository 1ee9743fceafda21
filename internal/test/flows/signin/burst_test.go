package signin

import (
	"fmt"
	"slices"
	"testing"

	"github.com/pglatch/pglatch/internal/test/pgtest"
	"github.com/pglatch/pglatch/internal/test/servertest"
)

func TestOfAHundredGuessesOverTwoProcessesFiveAreCompared(t *testing.T) {
	db := pgtest.New(t)
	servertest.AddAccount(db, bob, right)
	servers := []*servertest.Process{servertest.StartProcess(t, db), servertest.StartProcess(t, db)}

	servertest.Together(100, func(i int) {
		// A slow machine may shed some, which are then not claimed at all.
		if reply := servers[i%2].Browser().Login(bob, fmt.Sprint(wrong, i)); reply.Status != 503 {
			reply.Expect(401, "INVALID_CREDENTIALS")
		}
	})
	for _, s := range servers {
		s.Stop()
		equal(t, "attempts logged", len(s.Attempts()), 50)
	}
	equal(t, "compared", servers[0].Compared()+servers[1].Compared(), 5)
	equal(t, "hashes read", hashesRead(db), 5)
}

func TestTwentyRightPasswordsAtOnceAllSignIn(t *testing.T) {
	db, s := withBob(t)
	servertest.Together(20, func(int) { s.Browser().Login(bob, right).Expect(200, "") })
	equal(t, "sessions", count(db, "latch.sessions"), 20)
	equal(t, "budgets with failures", count(db, "latch.budgets WHERE failures > 0 OR locked_until > now()"), 0)
}

func TestABurstSignsInOnlyIfTheRightPasswordIsAmongTheFirstFive(t *testing.T) {
	db, s := withBob(t)
	for _, place := range []int{0, 6, 11} {
		db.Exec(pgtest.Support, "SELECT latch.unlock_login($1)", bob)
		before := len(s.Attempts())
		owner := s.Browser()
		var reply servertest.Reply
		servertest.Together(12, func(i int) {
			if i == place {
				reply = owner.Login(bob, right)
			} else {
				guess(t, s.Browser(), bob, 1)
			}
		})

		// The database's order, since a success is logged only after its turn has passed to the next.
		order := pgtest.Values[string](db, pgtest.Owner, "SELECT host(client_ip) FROM latch.attempt_log ORDER BY at OFFSET $1", before)
		equal(t, "attempts claimed", len(order), 12)
		if slices.Index(order, owner.Address) < 5 {
			reply.Expect(200, "")
		} else {
			reply.Expect(401, "INVALID_CREDENTIALS")
		}
	}
}
