package gate

import (
	"fmt"
	"testing"
	"time"

	"github.com/pglatch/pglatch/db"
	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/pgtest"
)

func TestPruneRemovesInventedLoginsInBatches(t *testing.T) {
	t.Parallel()
	const invented = 10_000
	g := newGate(t)
	g.SetLoginPolicy("delays = '{1 year}'")
	g.fail(1, try{login: bob})
	g.SetLoginPolicy("delays = DEFAULT")
	g.Exec(pgtest.App, "SELECT count(*) FROM generate_series(1, $1) n, latch.claim_login_attempt('invented' || n)", invented)
	g.fail(1, try{login: "ada", ip: home})
	check.Equal(t, "removed while fresh", g.prune(), 0)

	g.Elapse(31 * 24 * time.Hour)
	batches := 0
	for g.prune() > 0 {
		batches++
	}
	check.Equal(t, "batches of 5,000", batches, 3)
	check.Equal(t, "budgets", g.Count("latch.budgets"), 1)
	check.Equal(t, "other rows", g.Count("latch.quotas")+g.Count("latch.attempt_log"), 0)
	g.expect("locked", try{login: bob})
}

func TestPruneKeepsWhatIsStillInUse(t *testing.T) {
	t.Parallel()
	g := newGate(t)
	g.SetLoginPolicy("keep_attempts = '0'")
	token := g.remember(bob)
	open := g.fail(1, try{login: bob, ip: home, device: token})
	check.Equal(t, "removed", g.prune(), 0)
	check.Equal(t, "cleared", g.clear(open), true)
	g.Elapse(5 * time.Minute)
	check.Equal(t, "removed once it is summarised", g.prune(), 1)
	g.Elapse(181 * 24 * time.Hour)
	g.prune()
	check.Equal(t, "devices", g.Count("latch.devices"), 0)
}

func TestPruneSkipsRowsThatAClaimHolds(t *testing.T) {
	t.Parallel()
	g := newGate(t)
	g.fail(1, try{login: bob, ip: home})
	g.fail(1, try{login: "ada"})
	g.Elapse(25 * time.Hour)
	tx, _ := g.hold(try{login: bob, ip: home})
	check.Equal(t, "removed", g.prune(), 1)
	check.NoError(t, tx.Commit(t.Context()))
	g.exhaust(4, "locked", try{login: bob})
}

func TestPruneInAStormNeverDeadlocks(t *testing.T) {
	g := newGate(t)
	// At its default, the deadlock check would lose to the 100 ms that prune's summaries wait for a lock.
	g.Exec(pgtest.Superuser, "DO $$ BEGIN EXECUTE format('ALTER DATABASE %I SET deadlock_timeout = 20', current_database()); END $$")
	g.SetLoginPolicy("rate_window = '1 ms', forget_after = '1 ms', keep_attempts = '0', delays = '{0,1 ms}'")
	token := g.remember("0")
	g.storm(10, func(worker int, q *db.Queries) error {
		for i := range 60 {
			if worker < 2 {
				if _, err := q.Prune(t.Context()); err != nil {
					return fmt.Errorf("prune: %w", err)
				}
				continue
			}
			a := try{login: fmt.Sprint((worker + i) % 4), ip: fmt.Sprint("192.0.2.", i%3), device: token}
			claim, err := q.ClaimLoginAttempt(t.Context(), a.params())
			if err == nil && claim.Compare && i%2 == 0 {
				_, err = q.ClearLoginAttempt(t.Context(), *claim.Attempt)
			}
			if err == nil && i%7 == 0 {
				err = q.ResetLogin(t.Context(), db.ResetLoginParams{Login: a.login, Policy: "login"})
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}
