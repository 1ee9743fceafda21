package main

import (
	"io"
	"net/http"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/pgtest"
	"github.com/pglatch/pglatch/internal/test/servertest"
)

// watch runs `latch watch` until the test ends, when it must stop cleanly.
func watch(t *testing.T, db *pgtest.DB, role pgtest.Role, flags ...string) *servertest.Log {
	t.Helper()
	log, command := new(servertest.Log), as(t, db, role, append([]string{"watch"}, flags...)...)
	command.Stdout, command.Stderr = log, log
	check.NoError(t, command.Start())
	t.Cleanup(func() {
		check.NoError(t, command.Process.Signal(syscall.SIGTERM))
		if err := command.Wait(); err != nil || strings.Contains(log.String(), "ERROR") {
			t.Errorf("latch watch ended with %v:\n%s", err, log)
		}
	})
	servertest.Eventually(t, "latch to watch", func() bool { return strings.Contains(log.String(), `"watching"`) })
	return log
}

func TestWatchServesMetricsAndLogsAlerts(t *testing.T) {
	t.Parallel()
	db := pgtest.New(t)
	stuff(db, 30, "203.0.113.0")
	for _, role := range []pgtest.Role{pgtest.Monitor, pgtest.Admin} {
		log := watch(t, db, role, "--metrics-listen=127.0.0.1:0").String()
		check.Equal(t, "alerts logged", strings.Count(log, `"kind":"stuffing"`), 1)
		check.Equal(t, "a warning of no pruning", strings.Contains(log, "nothing is pruned"), role == pgtest.Monitor)
		response, err := http.Get(regexp.MustCompile(`http://[^"]+/metrics`).FindString(log))
		check.NoError(t, err)
		page, err := io.ReadAll(response.Body)
		check.NoError(t, err)
		check.NoError(t, response.Body.Close())
		for _, line := range []string{`latch_alerts{kind="stuffing",policy="login"} 1`, `latch_under_siege{policy="login"} 0`, "latch_database_up 1"} {
			if !strings.Contains(string(page), "\n"+line+"\n") {
				t.Errorf("as %v, no %s in:\n%s", role, line, page)
			}
		}
	}
}

func TestWatchPrunes(t *testing.T) {
	t.Parallel()
	for _, role := range []pgtest.Role{pgtest.App, pgtest.Admin} {
		db := pgtest.New(t)
		// More rows than the one batch by which it learns what it may do.
		db.Exec(pgtest.App, "SELECT latch.claim_login_attempt('ada')")
		db.Exec(pgtest.Owner, `INSERT INTO latch.attempt_log
			SELECT copy.* FROM latch.attempt_log t, generate_series(1, 6000) n,
			jsonb_populate_record(t, jsonb_build_object('id', md5(n::text))) copy`)
		db.Elapse(40 * 24 * time.Hour)
		watch(t, db, role)
		servertest.Eventually(t, "the log to be pruned", func() bool {
			return pgtest.Value[int](db, pgtest.Monitor, "SELECT count(*) FROM latch.attempts") == 0
		})
	}
}

func TestWatchNamesTheRoleThatItLacks(t *testing.T) {
	t.Parallel()
	db := pgtest.New(t)
	refuses(t, as(t, db, pgtest.App, "watch", "--metrics-listen=127.0.0.1:0"), "", "GRANT latch_monitor")
	refuses(t, as(t, db, pgtest.Nobody, "watch"), "", "GRANT latch_")
	refuses(t, as(t, db, pgtest.Admin, "watch", "--metrics-listen=127.0.0.1"), "", "--metrics-listen")
}
