package faults

import (
	"net/http"
	"testing"
	"time"

	"github.com/pglatch/pglatch/internal/operate/doctor"
	"github.com/pglatch/pglatch/internal/store"
	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/pgtest"
	"github.com/pglatch/pglatch/internal/test/servertest"
)

// awaitReadiness waits for /readyz, the metrics and doctor all to say that a claim can, or cannot, be committed.
func awaitReadiness(t *testing.T, s *servertest.Server, db *pgtest.DB, ready bool) {
	t.Helper()
	status, up, problems := http.StatusServiceUnavailable, 0.0, 1
	if ready {
		status, up, problems = http.StatusOK, 1, 0
	}
	servertest.Eventually(t, "/readyz", func() bool { return s.Browser().Get("/readyz").Status == status })
	servertest.Eventually(t, "latch_database_up", func() bool { return s.Metric("latch_database_up") == up })
	servertest.Eventually(t, "doctor", func() bool {
		pool, err := store.Connect(t.Context(), db.URL(pgtest.Monitor))
		check.NoError(t, err)
		defer pool.Close()
		report, err := doctor.Examine(t.Context(), pool)
		check.NoError(t, err)
		return len(report[0].Findings) == problems
	})
}

func TestAServerOnAStandbyIsNotReadyUntilItIsPromoted(t *testing.T) {
	t.Parallel()
	primary, standby := withStandby(t)

	// The standby comes first, and the URL asks for no primary.
	hosts := parseURL(t, whicheverIsPrimary(t, standby, primary)).Query().Get("host")
	both := servertest.Start(t, primary.DB, at(withParameter(t, standby.URL(pgtest.Server), "host", hosts)))
	awaitSignIn(t, both)

	s := servertest.Start(t, standby.DB, servertest.WithMetrics)
	awaitReadiness(t, s, standby.DB, false)
	output, err := servertest.Command(t, []string{"DATABASE_URL=" + standby.URL(pgtest.Support)}, "status", bob).CombinedOutput()
	if err != nil {
		t.Errorf("status on a standby: %v: %s", err, output)
	}

	primary.Kill()
	standby.Promote()
	awaitReadiness(t, s, standby.DB, true)
	awaitSignIn(t, s)
	awaitSignIn(t, both)
}

func TestAServerIsNotReadyWithoutItsSynchronousStandby(t *testing.T) {
	t.Parallel()
	primary, standby := withStandby(t)
	// A claim waits for the standby even so.
	primary.Exec(pgtest.Superuser, "ALTER ROLE ALL SET synchronous_commit = off")
	s := servertest.Start(t, primary.DB, servertest.WithMetrics)
	awaitReadiness(t, s, primary.DB, true)
	standby.Kill()
	awaitReadiness(t, s, primary.DB, false)
	standby.Restart()
	awaitReadiness(t, s, primary.DB, true)
}

// A connection that was made while the database was read-only stays so, like one to a primary that became a standby.
func TestConnectionsThatCannotWriteAreDropped(t *testing.T) {
	t.Parallel()
	for name, address := range map[string]func(*testing.T, *pgtest.DB) string{
		"direct":    func(_ *testing.T, db *pgtest.DB) string { return db.URL(pgtest.Server) },
		"PgBouncer": func(t *testing.T, db *pgtest.DB) string { return db.StartPooler(pgtest.Server, 3) + execMode },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			db := pgtest.New(t)
			servertest.AddAccount(db, bob, right)
			database := pgtest.Value[string](db, pgtest.Owner, "SELECT current_database()")
			db.Exec(pgtest.Owner, "ALTER DATABASE "+database+" SET default_transaction_read_only = on")
			s := servertest.Start(t, db, at(address(t, db)), servertest.WithMetrics)
			awaitReadiness(t, s, db, false)
			s.Browser().Login(bob, right).Expect(503, "UNAVAILABLE")

			db.Exec(pgtest.Owner, "BEGIN READ WRITE; ALTER DATABASE "+database+" RESET ALL; COMMIT")
			awaitReadiness(t, s, db, true)
			awaitSignIn(t, s)
		})
	}
}

// On a full disk, rows can be rewritten in place while adding one fails.
func TestAServerIsNotReadyWhileTheClaimsTablesCannotGrow(t *testing.T) {
	t.Parallel()
	db := pgtest.New(t)
	s := servertest.Start(t, db, servertest.WithMetrics)
	awaitReadiness(t, s, db, true)
	db.Exec(pgtest.Owner, `CREATE FUNCTION public.full_disk() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE disk_full; END';
		CREATE TRIGGER full_disk BEFORE INSERT ON latch.attempt_log EXECUTE FUNCTION public.full_disk()`)
	awaitReadiness(t, s, db, false)
	db.Exec(pgtest.Owner, "DROP TRIGGER full_disk ON latch.attempt_log")
	awaitReadiness(t, s, db, true)
}

func TestAFloodOfProbesWritesOnceASecondAndLeavesNothing(t *testing.T) {
	t.Parallel()
	db := pgtest.New(t)
	s := servertest.Start(t, db)
	db.Exec(pgtest.Owner, `CREATE TABLE public.beats ();
		CREATE FUNCTION public.beat() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN INSERT INTO public.beats DEFAULT VALUES; RETURN NULL; END';
		CREATE TRIGGER beat AFTER UPDATE ON latch.heartbeat FOR EACH ROW EXECUTE FUNCTION public.beat()`)
	started := time.Now()
	servertest.Eventually(t, "a probe to write", func() bool {
		servertest.Together(50, func(int) { s.Browser().Get("/readyz") })
		return db.Count("public.beats") > 0
	})
	if writes, allowed := db.Count("public.beats"), 1+int(time.Since(started).Seconds()); writes > allowed {
		t.Errorf("%d writes, want at most %d", writes, allowed)
	}
	for table, rows := range map[string]int{"heartbeat": 1, "budgets": 0, "quotas": 0, "attempt_log": 0} {
		check.Equal(t, table, db.Count("latch."+table), rows)
	}

	// A monitor who leaves a rehearsal open cannot take the servers out of service.
	open, err := db.Pool(pgtest.Monitor).Begin(t.Context())
	check.NoError(t, err)
	_, err = open.Exec(t.Context(), "SELECT latch.rehearse_claim()")
	check.NoError(t, err)
	db.Exec(pgtest.Server, "SELECT latch.rehearse_claim()")
	check.NoError(t, open.Rollback(t.Context()))
}
