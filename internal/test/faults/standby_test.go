package faults

import (
	"sync"
	"sync/atomic"
	"testing"

	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/pgtest"
	"github.com/pglatch/pglatch/internal/test/servertest"
)

// whicheverIsPrimary returns a URL that names both hosts.
func whicheverIsPrimary(t *testing.T, first, second *pgtest.DurableDB) string {
	t.Helper()
	hosts := parseURL(t, first.URL(pgtest.Server)).Query().Get("host") + "," + parseURL(t, second.URL(pgtest.Server)).Query().Get("host")
	return withParameter(t, withParameter(t, first.URL(pgtest.Server), "host", hosts), "target_session_attrs", "read-write")
}

func withStandby(t *testing.T) (primary, standby *pgtest.DurableDB) {
	primary = pgtest.Durable(t)
	addAccounts(primary.DB)
	return primary, primary.AddStandby()
}

func TestAPromotedStandbyHasEveryClaimOfTwoServers(t *testing.T) {
	t.Parallel()
	primary, standby := withStandby(t)
	storm := startStorm(t,
		servertest.Start(t, primary.DB, at(whicheverIsPrimary(t, primary, standby))),
		servertest.Start(t, primary.DB, at(whicheverIsPrimary(t, standby, primary))))
	storm.awaitComparisons()
	primary.Kill()
	storm.expectOutage()
	standby.Promote()
	storm.expectRecovery(standby.DB)
}

func TestAClaimThatNoStandbyHasIsNotGranted(t *testing.T) {
	t.Parallel()
	const waiting = "pg_stat_activity WHERE wait_event = 'SyncRep'"
	primary, standby := withStandby(t)
	s := servertest.Start(t, primary.DB, at(whicheverIsPrimary(t, primary, standby)))
	s.Browser().Login(bob, wrong).Expect(401, "INVALID_CREDENTIALS")
	standby.Kill()

	var request sync.WaitGroup
	defer request.Wait()
	request.Go(func() { s.Browser().Login(user(0), right).Expect(503, "UNAVAILABLE") })
	servertest.Eventually(t, "the commit to wait", func() bool { return primary.Count(waiting) > 0 })
	request.Wait()

	// Cancelling such a wait, as a script that ends slow queries would, makes PostgreSQL report the commit as a success.
	var answered atomic.Bool
	request.Go(func() {
		defer answered.Store(true)
		s.Browser().Login(user(1), wrong).Expect(503, "UNAVAILABLE")
	})
	servertest.Eventually(t, "an answer", func() bool {
		primary.Exec(pgtest.Superuser, "SELECT pg_cancel_backend(pid) FROM "+waiting)
		return answered.Load()
	})
	check.Equal(t, "compared", s.Compared(), 1)

	primary.Kill()
	standby.Restart()
	standby.Promote()
	check.Equal(t, "claims that reached the standby", standby.Count("latch.attempts"), 1)
	expectAllCounted(t, standby.DB, s)
	awaitSignIn(t, s)
}
