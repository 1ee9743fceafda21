package store_test

import (
	"context"
	"regexp"
	"strings"
	"testing"

	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/pgtest"
	"github.com/pglatch/pglatch/internal/test/servertest"
	"github.com/pglatch/pglatch/internal/test/upgrade"
)

// stalledBuild starts to upgrade the first release, and returns once the first index is half built and waits for a
// claim. finish commits that claim and returns the migrator's error.
func stalledBuild(t *testing.T, migrate migrator) (db *pgtest.DB, finish func() error) {
	db = pgtest.New(t)
	upgrade.Releases[0].Install(t, db)
	// A lock without a snapshot or a write stops the build itself, and not the wait that comes before it.
	writer, err := db.Pool(pgtest.Owner).Begin(t.Context())
	check.NoError(t, err)
	t.Cleanup(func() { _ = writer.Rollback(context.Background()) })
	_, err = writer.Exec(t.Context(), "LOCK latch.attempt_log IN ROW EXCLUSIVE MODE")
	check.NoError(t, err)

	url, ended := db.URL(pgtest.Owner), make(chan error, 1)
	go func() { ended <- migrate(t, url) }()
	servertest.Eventually(t, "a half-built index", func() bool { return db.Count("pg_index WHERE NOT indisvalid") == 1 })
	return db, func() error {
		check.NoError(t, writer.Commit(t.Context()))
		return <-ended
	}
}

func TestAnInterruptedIndexBuildIsDoneAgain(t *testing.T) {
	for name, migrate := range migrators(t) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			db, finish := stalledBuild(t, migrate)
			db.Exec(pgtest.App, "SELECT latch.claim_login_attempt('ada')")
			db.Exec(pgtest.Superuser,
				"SELECT pg_terminate_backend(pid, 60000) FROM pg_stat_progress_create_index WHERE datname = current_database()")
			if finish() == nil {
				t.Fatal("the interrupted migration succeeded")
			}
			check.NoError(t, migrate(t, db.URL(pgtest.Owner)))
			check.Equal(t, "invalid indexes", db.Count("pg_index WHERE NOT indisvalid"), 0)
			check.Equal(t, "the index", db.Count("pg_indexes WHERE indexname = 'attempt_log_by_login'"), 1)
		})
	}
}

func TestMigratorsThatArriveDuringAnIndexBuildWaitForIt(t *testing.T) {
	t.Parallel()
	db, finish := stalledBuild(t, withLatch)
	url, psql, ended := db.URL(pgtest.Owner), withPsql(pgtest.Need(t, "psql")), make(chan error, 2)
	go func() { ended <- withLatch(t, url) }()
	go func() { ended <- psql(t, url) }()
	servertest.Eventually(t, "both to poll", func() bool {
		return db.Count("pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid() AND query LIKE '%pg_try_advisory_lock%'") == 2
	})
	// The first release's script queues for this lock, which would deadlock if the builder held it.
	db.Exec(pgtest.Owner, "SET LOCAL lock_timeout = '30s'; SELECT pg_advisory_xact_lock(hashtext('latch migration'))")
	check.NoError(t, finish())
	check.NoError(t, <-ended)
	check.NoError(t, <-ended)
	check.Equal(t, "invalid indexes", db.Count("pg_index WHERE NOT indisvalid"), 0)
}

func TestEveryConcurrentIndexIsListedForMending(t *testing.T) {
	built := regexp.MustCompile(`CREATE (?:UNIQUE )?INDEX CONCURRENTLY (IF NOT EXISTS )?(\w+)`)
	for name, text := range sourceFiles(t, "migrations") {
		for _, found := range built.FindAllStringSubmatch(text, -1) {
			if found[1] == "" || !strings.Contains(text, "'"+found[2]+"'") {
				t.Errorf("%s: %s needs IF NOT EXISTS, and a place in the list of indexes to mend", name, found[2])
			}
		}
	}
}
