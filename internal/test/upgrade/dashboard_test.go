package upgrade

import (
	"context"
	"fmt"
	"regexp"
	"testing"

	"github.com/pglatch/pglatch/internal/store"
	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/pgtest"
	"github.com/pglatch/pglatch/internal/test/servertest"
)

func TestMigrateWaitsForADashboardAndSaysSo(t *testing.T) {
	forEachRelease(t, func(t *testing.T, release Release) {
		withoutTimeouts(t, func(late *timeouts) { migrateBehindADashboard(t, release, late) })
	})
}

func migrateBehindADashboard(t *testing.T, release Release, late *timeouts) {
	db := release.database(t)
	dashboard, err := db.Pool(pgtest.Monitor).Begin(t.Context())
	check.NoError(t, err)
	defer func() { _ = dashboard.Rollback(context.Background()) }()
	var pid int
	check.NoError(t, dashboard.QueryRow(t.Context(),
		"SELECT pg_backend_pid() FROM (SELECT count(*) FROM latch.locked_logins) l, (SELECT count(*) FROM latch.attempts) a").Scan(&pid))
	stream := StartStream(t, 4, late.counting(Claims(db, "user", true)))

	var printed servertest.Log
	migrate := current.as(t, db, pgtest.Owner, "migrate")
	migrate.Stdout, migrate.Stderr = &printed, &printed
	check.NoError(t, migrate.Start())
	defer func() { _ = migrate.Process.Kill() }()
	ended := make(chan error, 1)
	go func() { ended <- migrate.Wait() }()

	namesDashboard := regexp.MustCompile(fmt.Sprintf(`(?i)wait.*\b%d\b`, pid))
	servertest.Eventually(t, "migrate to name the dashboard's process", func() bool {
		return len(ended) > 0 || namesDashboard.MatchString(printed.String())
	})
	// Claims get through between the migration's tries.
	stream.Await(200)
	if len(ended) > 0 {
		t.Fatalf("migrate did not wait (%v):\n%s", <-ended, &printed)
	}

	check.NoError(t, dashboard.Commit(t.Context()))
	if err := <-ended; err != nil {
		t.Fatalf("migrate: %v\n%s", err, &printed)
	}
	stream.Await(20)
	stream.Stop()
	check.NoError(t, store.Check(t.Context(), db.Pool(pgtest.App)))
}
