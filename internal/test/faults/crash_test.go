package faults

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/pglatch/pglatch/internal/test/breachtest"
	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/pgtest"
	"github.com/pglatch/pglatch/internal/test/servertest"
)

// forgetful returns a database that loses recent commits in a crash: it has synchronous_commit off and writes late.
func forgetful(t *testing.T) *pgtest.DurableDB {
	db := pgtest.Durable(t)
	addAccounts(db.DB)
	db.Exec(pgtest.Superuser, "ALTER SYSTEM SET synchronous_commit = off")
	db.Exec(pgtest.Superuser, "ALTER SYSTEM SET wal_writer_delay = '10s'")
	db.Kill()
	db.Restart()
	check.Equal(t, "synchronous_commit", pgtest.Value[string](db.DB, pgtest.App, "SHOW synchronous_commit"), "off")
	return db
}

func TestPostgreSQLKilledInAStormLosesNoClaim(t *testing.T) {
	t.Parallel()
	db := forgetful(t)
	storm := startStorm(t, servertest.Start(t, db.DB))
	storm.awaitComparisons()
	db.Kill()
	storm.expectOutage()
	db.Restart()
	storm.expectRecovery(db.DB)
}

func TestACrashLosesNoClaimOfACallerWithSynchronousCommitOff(t *testing.T) {
	t.Parallel()
	db := forgetful(t)
	pool := db.Pool(pgtest.App)
	granted := make([][]string, 4)
	var total atomic.Int64
	var callers sync.WaitGroup
	for caller := range granted {
		callers.Go(func() {
			for n := 0; ; n++ {
				login := fmt.Sprint(caller, "-", n)
				rows, _ := pool.Query(t.Context(), "SELECT compare FROM latch.claim_login_attempt($1)", login) // Collecting reports the error.
				if compare, err := pgx.CollectExactlyOneRow(rows, pgx.RowTo[bool]); err != nil || !compare {
					return
				}
				granted[caller] = append(granted[caller], login)
				total.Add(1)
			}
		})
	}
	servertest.Eventually(t, "claims to be granted", func() bool { return total.Load() >= 200 })
	db.Kill()
	callers.Wait()
	db.Restart()

	lost := pgtest.Values[string](db.DB, pgtest.Monitor,
		"SELECT name FROM unnest($1::text[]) name WHERE (SELECT failures FROM latch.login_status(name)) IS DISTINCT FROM 1", slices.Concat(granted...))
	check.Equal(t, "granted claims that were lost", len(lost), 0)
}

func TestAServerKilledBetweenClaimAndClearLeavesTheAttemptCounted(t *testing.T) {
	t.Parallel()
	db := pgtest.New(t)
	servertest.AddAccount(db, bob, right)
	// The breach lookup comes after the password verifies and before the clear, so a slow one holds the server there.
	api := breachtest.Start(t)
	api.SetMode(breachtest.Slow)
	killed := servertest.StartProcess(t, db, "--breach-source="+api.URL)
	var request sync.WaitGroup
	request.Go(func() {
		body := fmt.Sprintf(`{"email":%q,"password":%q}`, bob, right)
		if reply, err := killed.Browser().Try(http.MethodPost, "/login", strings.NewReader(body)); err == nil {
			t.Errorf("a killed server answered %d", reply.Status)
		}
	})
	servertest.Eventually(t, "the password to verify", func() bool { return len(api.Requests()) > 0 })
	killed.Kill()
	request.Wait()
	check.Equal(t, "failures", failures(db, bob), 1)
	check.Equal(t, "sessions", db.Count("latch.sessions"), 0)

	next := servertest.Start(t, db)
	servertest.Together(20, func(int) {
		if reply := next.Browser().Login(bob, wrong); reply.Status != http.StatusServiceUnavailable {
			reply.Expect(401, "INVALID_CREDENTIALS")
		}
	})
	check.Equal(t, "compared after the kill", next.Compared(), limit-1)
	expectAllCounted(t, db, next)
	db.Elapse(15 * time.Minute)
	next.Browser().Login(bob, right).Expect(200, "")
}
