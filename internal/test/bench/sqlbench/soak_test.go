package sqlbench

import (
	"bytes"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/pglatch/pglatch/internal/test/bench"
	"github.com/pglatch/pglatch/internal/test/pgtest"
)

const (
	soakRate          = 500
	fromClaimedTables = "FROM pg_stat_user_tables WHERE schemaname = 'latch' AND relname IN ('attempt_log', 'budgets', 'quotas')"
)

// BenchmarkSoak shows whether the tables stay level under steady failed attempts,
// with every period cut to seconds so that the rows turn over many times.
func BenchmarkSoak(b *testing.B) {
	const samples, prunesASample = 10, 5
	retention, naptime := sized(10*time.Second, time.Second), sized("5s", "1s")
	db := pgtest.Durable(b).DB
	shortenRetention(b, db, retention)
	db.Exec(pgtest.Superuser, "ALTER SYSTEM SET autovacuum_naptime = '"+naptime+"'")
	db.Exec(pgtest.Superuser, "SELECT pg_reload_conf()")

	traffic := &contender{db: db, script: newKeys + claim}
	pgbench := traffic.command(b, fmt.Sprint("--rate=", soakRate), fmt.Sprint("--time=", samples*retention.Seconds()))
	var report bytes.Buffer
	pgbench.Stdout, pgbench.Stderr = &report, &report
	if err := pgbench.Start(); err != nil {
		b.Fatal(err)
	}

	var rows [][]string
	var pruned, mostDead int
	started := time.Now()
	for tick := 1; tick <= samples*prunesASample; tick++ {
		time.Sleep(time.Until(started.Add(time.Duration(tick) * retention / prunesASample)))
		pruned += pruneAll(db)
		// The peak, since a reading at each sample could fall in step with autovacuum.
		mostDead = max(mostDead, pgtest.Value[int](db, pgtest.Superuser, "SELECT sum(n_dead_tup) "+fromClaimedTables))
		if tick%prunesASample == 0 {
			row := []string{whole(time.Since(started).Seconds()), fmt.Sprint(pruned), fmt.Sprint(mostDead)}
			rows, mostDead = append(rows, append(row, tableState(db)...)), 0
		}
	}
	if err := pgbench.Wait(); err != nil {
		b.Fatalf("pgbench: %v\n%s", err, &report)
	}
	sent := readReport(b, report.String())
	if kept := loggedAttempts(db); kept == 0 || float64(kept) > sent.transactions/2 {
		b.Fatalf("the log holds %d of %.0f attempts, so it did not turn over", kept, sent.transactions)
	}

	fmt.Printf("\nSoak: %.0f failed attempts at %.0f a second, each with a new login and address.\n"+
		"keep_attempts, forget_after and rate_window are %s, and so, in this database alone, are the 5 minutes\n"+
		"for which an attempt stays open. Pruned every %s; autovacuum_naptime %s.\n%s.\n",
		sent.transactions, sent.perSecond, retention, retention/prunesASample, naptime, describeServer(db))
	bench.Table(os.Stdout, []string{"Second", "Rows pruned", "Dead rows at most", "Live rows", "Tables MiB", "Indexes MiB", "Autovacuums"}, rows...)
}

// shortenRetention also rewrites latch._attempt_lifetime, because prune keeps an open attempt.
// Moving stored times back instead would itself leave a dead row for every live one.
func shortenRetention(b *testing.B, db *pgtest.DB, retention time.Duration) {
	db.Exec(pgtest.Admin, "UPDATE latch.policies SET keep_attempts = $1, forget_after = $1, rate_window = $1 WHERE name = 'login'", retention)
	definition := pgtest.Value[string](db, pgtest.Owner, "SELECT pg_get_functiondef('latch._attempt_lifetime'::regproc)")
	before, after, found := strings.Cut(definition, "'00:05:00'")
	if !found {
		b.Fatalf("latch._attempt_lifetime no longer has its 5 minutes:\n%s", definition)
	}
	db.Exec(pgtest.Owner, fmt.Sprintf("%s'%f seconds'%s", before, retention.Seconds(), after))
}

func pruneAll(db *pgtest.DB) (total int) {
	for {
		removed := pgtest.Value[int](db, pgtest.App, "SELECT latch.prune()")
		if removed == 0 {
			return total
		}
		total += removed
	}
}

func tableState(db *pgtest.DB) []string {
	return pgtest.Value[[]string](db, pgtest.Superuser, `
		SELECT ARRAY[
		  (SELECT count(*) FROM latch.attempt_log) + (SELECT count(*) FROM latch.budgets) + (SELECT count(*) FROM latch.quotas),
		  round(sum(pg_table_size(relid)) / 1048576, 1), round(sum(pg_indexes_size(relid)) / 1048576, 1),
		  sum(autovacuum_count)]::text[] `+fromClaimedTables)
}
