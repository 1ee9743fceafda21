package faults

import (
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/pglatch/pglatch/internal/server"
	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/pgtest"
	"github.com/pglatch/pglatch/internal/test/servertest"
)

func TestOfFiveHundredSignInsTheExcessIsShedAndCostsNoAttempt(t *testing.T) {
	db := pgtest.New(t)
	addAccounts(db)
	servertest.Binary(t)
	t.Setenv("GOMAXPROCS", "2") // A big machine would have room for them all.
	process := servertest.StartProcess(t, db, "--metrics-listen=127.0.0.1:0")

	addresses, statuses := make([]string, users), make([]int, users)
	servertest.Together(users, func(i int) {
		browser := process.Browser()
		addresses[i], statuses[i] = browser.Address, browser.Login(user(i), []string{right, wrong}[i%2]).Status
	})

	claimed := pgtest.Values[string](db, pgtest.Monitor, "SELECT host(client_ip) FROM latch.attempts")
	shed := 0
	for i, status := range statuses {
		if status == http.StatusServiceUnavailable {
			shed++
			check.Equal(t, "a shed request was claimed", slices.Contains(claimed, addresses[i]), false)
		} else {
			check.Equal(t, "status", status, []int{http.StatusOK, http.StatusUnauthorized}[i%2])
		}
	}
	if shed == 0 || shed == users {
		t.Errorf("%d of %d were shed", shed, users)
	}
	check.Equal(t, "claims", len(claimed), users-shed)
	check.Equal(t, "refusals for overload", process.Metric("latch_overload_refusals_total"), float64(shed))
	// This is the most that the heap has ever taken. Hashing for all at once would take 9 GiB.
	if mebibytes := process.Metric("go_memstats_heap_sys_bytes") / (1 << 20); mebibytes > 512 {
		t.Errorf("the heap reached %.0f MiB", mebibytes)
	}
	expectNoHashSlotInUse(t, process.Server)
	process.Browser().Login(bob, right).Expect(200, "")
	process.Stop()
	expectAllCounted(t, db, process.Server)
}

func TestWaitingOutTheFloorHoldsNoHashSlotAndNoConnection(t *testing.T) {
	t.Parallel()
	const waiters = 6
	db := pgtest.New(t)
	addAccounts(db)
	// The pool has fewer connections than there are waiters. If each waiter kept one, the others could not be compared.
	s := servertest.Start(t, db, servertest.WithMetrics, func(c *server.Config) {
		c.ResponseFloor = 10 * time.Second
		c.DatabaseURL = withParameter(t, c.DatabaseURL, "pool_max_conns", "2")
	})
	var answered atomic.Int64
	var requests sync.WaitGroup
	defer requests.Wait()
	for i := range waiters {
		requests.Go(func() {
			s.Browser().Login(user(i), wrong).Expect(401, "INVALID_CREDENTIALS")
			answered.Add(1)
		})
	}
	servertest.Eventually(t, "every comparison", func() bool { return s.Compared() == waiters })

	expectNoHashSlotInUse(t, s)
	servertest.Eventually(t, "the server's connections to be idle", func() bool {
		return db.Count("pg_stat_activity WHERE datname = current_database() AND usename LIKE '%server' AND state <> 'idle'") == 0
	})
	s.Browser().Login(bob, right).Expect(200, "")
	check.Equal(t, "failures answered meanwhile", answered.Load(), 0)
}
