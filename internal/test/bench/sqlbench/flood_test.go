package sqlbench

import (
	"fmt"
	"os"
	"testing"
	"time"

	"github.com/pglatch/pglatch/db"
	"github.com/pglatch/pglatch/internal/operate/report"
	"github.com/pglatch/pglatch/internal/test/bench"
	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/pgtest"
)

// aFlood logs attempts at the logins numbered $1 to $2 over the last 4 minutes, four to an address, and locks each of
// those logins. One in 1,000 succeeds.
const aFlood = `
WITH flood AS (
  SELECT n, 'user' || n || '@example.com' AS login, now() - interval '4 minutes' * ($2 - n) / ($2 - $1) AS at
  FROM generate_series($1::integer, $2::integer) n
), locks AS (
  INSERT INTO latch.budgets (login_key, policy, device_id, spellings, failures, streak, last_failure_at, locked_until)
  SELECT login, 'login', 0, ARRAY[ROW(login, 5, 5, at)::latch.spelling_failures], 5, 5, at, at + '15 min' FROM flood
)
INSERT INTO latch.attempt_log (id, at, xact, policy, login, login_key, client_ip, device_id, outcome, compared, latched, cleared_at)
SELECT lpad(to_hex(n), 32, '0')::uuid, at, '1', 'login', login, login, inet '11.0.0.0' + n::bigint * 7919 % (($2 - $1) / 4), 0,
       'compare', true, false, CASE WHEN n % 1000 = 0 THEN at END
FROM flood`

// BenchmarkOnCallInAFlood times what is read during an attack that fills the alert window, as the attack doubles.
func BenchmarkOnCallInAFlood(b *testing.B) {
	size := sized(1_000_000, 15_000)
	database := pgtest.Durable(b).DB
	monitor := db.New(database.Pool(pgtest.Monitor))
	var rows [][]string
	measure := func(name string, runs int, read func()) {
		var milliseconds []float64
		for range runs {
			started := time.Now()
			read()
			milliseconds = append(milliseconds, time.Since(started).Seconds()*1000)
		}
		rows = append(rows, []string{name, fmt.Sprint(database.Count("latch.attempt_log")), bench.Summarize(milliseconds).Text(0)})
	}
	health := func() { database.Exec(pgtest.Server, "SELECT latch.server_health()") }

	database.Exec(pgtest.Owner, aFlood, 1, size)
	database.Exec(pgtest.Owner, "ANALYZE latch.attempt_log, latch.budgets") // As autovacuum would have.
	measure("server_health, before any prune", 3, health)
	measure("Pruning, to the end of the loop", 1, func() { pruneAll(database) })
	measure("latch report", 3, func() {
		request := report.Request{Policy: "login"}
		check.NoError(b, request.Since.UnmarshalText([]byte("24h")))
		_, err := report.Read(b.Context(), monitor, request)
		check.NoError(b, err)
	})
	database.Exec(pgtest.Owner, aFlood, size+1, 2*size)
	measure("server_health", 3, health)
	measure("alerts", 3, func() { database.Exec(pgtest.Monitor, "TABLE latch.alerts") })
	bench.Table(os.Stdout, []string{"Read", "Attempts in the window", "Milliseconds"}, rows...)
}
