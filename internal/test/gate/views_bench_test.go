package gate

import (
	"testing"
	"time"

	"github.com/pglatch/pglatch/internal/test/pgtest"
)

// fill writes a million attempts, budgets and quotas, and a tenth as many devices, evenly over a span that ends now.
// One login in 100 is locked and has spent its quota, and one attempt in 50 is on one of 100 victims.
const fill = `
WITH source AS (
  SELECT n, 'user' || n || '@example.com' AS login, inet '10.0.0.0' + n % 50000 AS ip,
         now() - $1::interval * (1 - n / 1e6) AS at, CASE WHEN n % 100 = 0 THEN 5 ELSE 1 END AS failures
  FROM generate_series(1, 1000000) n
), budgets AS (
  INSERT INTO latch.budgets (login_key, policy, device_id, spellings, failures, streak, last_failure_at, locked_until)
  SELECT login, 'login', 0, ARRAY[ROW(login, failures, failures, at)::latch.spelling_failures], failures, failures, at,
         CASE WHEN failures = 5 THEN at + '15 min' END
  FROM source
), devices AS (
  INSERT INTO latch.devices (created_at, token_hash, policy, login, login_key)
  SELECT at, sha256(login::bytea), 'login', login, login FROM source WHERE n % 10 = 0
), quotas AS (
  INSERT INTO latch.quotas (login_key, network, policy, device_id, used, opened_at, spelling)
  SELECT login, ip, 'login', 0, 2 * failures, at, login FROM source
)
INSERT INTO latch.attempt_log (id, at, xact, policy, login, login_key, client_ip, device_id, outcome, compared, latched,
                               address_window, pair_window)
SELECT gen_random_uuid(), at, '1', 'login', tried, tried, ip, 0, 'compare', true, false, at, at
FROM source, LATERAL (SELECT CASE WHEN n % 50 = 0 THEN 'victim' || n % 5000 ELSE login END) AS t (tried)`

// BenchmarkViews times each query as latch_monitor, reading every row that it returns.
func BenchmarkViews(b *testing.B) {
	for _, spread := range []struct {
		name string
		span time.Duration
	}{{"in the window", 5 * time.Minute}, {"over 30 days", 30 * 24 * time.Hour}} {
		b.Run(spread.name, func(b *testing.B) {
			database := pgtest.New(b)
			database.Exec(pgtest.Owner, fill, spread.span)
			database.Exec(pgtest.Superuser, "VACUUM ANALYZE")
			for _, query := range []struct{ name, sql string }{
				{"locked_logins", "TABLE latch.locked_logins"},
				{"limited_addresses", "TABLE latch.limited_addresses"},
				{"alerts", "TABLE latch.alerts"},
				{"newest attempts", "SELECT * FROM latch.attempts ORDER BY at DESC LIMIT 100"},
				{"attempts by login", "SELECT * FROM latch.attempts WHERE login = 'user777@example.com' ORDER BY at DESC LIMIT 100"},
				{"attempts by address", "SELECT * FROM latch.attempts WHERE client_ip = '10.0.3.9' ORDER BY at DESC LIMIT 100"},
				{"login_status", "SELECT * FROM latch.login_status('user1000000@example.com')"},
			} {
				b.Run(query.name, func(b *testing.B) { timeQuery(b, database, query.sql) })
			}
		})
	}
}

func timeQuery(b *testing.B, database *pgtest.DB, sql string) {
	fastest, rows := time.Hour, int64(0)
	for b.Loop() {
		start := time.Now()
		tag, err := database.Pool(pgtest.Monitor).Exec(b.Context(), sql)
		if err != nil {
			b.Fatal(err)
		}
		fastest, rows = min(fastest, time.Since(start)), tag.RowsAffected()
	}
	b.ReportMetric(fastest.Seconds()*1000, "fastest-ms")
	b.ReportMetric(float64(rows), "rows")
}
