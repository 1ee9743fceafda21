package sqlbench

import (
	"fmt"
	"os"
	"testing"
	"time"

	"github.com/pglatch/pglatch/internal/test/bench"
	"github.com/pglatch/pglatch/internal/test/pgtest"
)

// aMonthAndAnAttack logs %[1]d honest attempts by %[2]d people over 29 days, and an hour of stuffing that ended two
// hours ago: %[3]d attempts, four to an address on average, which reach half of the people and take one in 1,000.
// Of the honest attempts a tenth come from a strange address, half from a known device, a tenth are a wrong password
// and one in 50 is a mistyped login.
const aMonthAndAnAttack = `
SELECT setseed(0.5);
WITH honest AS MATERIALIZED (
  SELECT now() - interval '29 days' * (1 - n::float8 / %[1]d) AS at, floor(random() * %[2]d)::integer AS person,
         random() AS place, random() AS browser, random() AS slip
  FROM generate_series(1, %[1]d) n
), stuffed AS MATERIALIZED (
  SELECT now() - interval '3 hours' + interval '1 hour' * random() AS at, n,
         CASE WHEN n <= %[2]d / 2 THEN n ELSE n + %[2]d END AS person, floor(random() * %[3]d / 4)::integer AS address
  FROM generate_series(1, %[3]d) n
), attempts (at, login, ip, device, cleared) AS (
  SELECT at, left(md5(person::text), 12) || '@example.com' || CASE WHEN slip < 0.02 THEN 'm' ELSE '' END,
         CASE WHEN place < 0.1 THEN inet '100.64.0.0' + (place * 4e7)::integer ELSE inet '172.16.0.0' + person END,
         CASE WHEN browser < 0.5 AND slip >= 0.02 THEN person + 1 ELSE 0 END, slip >= 0.12
  FROM honest
  UNION ALL
  SELECT at, left(md5(person::text), 12) || '@example.com', inet '10.9.0.0' + address, 0, n <= %[3]d / 1000 FROM stuffed
)
INSERT INTO latch.attempt_log (at, xact, policy, login, login_key, client_ip, device_id, outcome, compared, latched, cleared_at)
SELECT at, '1', 'login', login, login, ip, device, 'compare', true, false, CASE WHEN cleared THEN at END
FROM attempts ORDER BY at`

// BenchmarkReports times the reports on a large log, and counts whom suspect_sign_ins finds.
func BenchmarkReports(b *testing.B) {
	honest, people, stuffed := sized(4_800_000, 96_000), sized(100_000, 2000), sized(200_000, 4000)
	db := pgtest.Durable(b).DB
	db.Exec(pgtest.Owner, fmt.Sprintf(aMonthAndAnAttack, honest, people, stuffed))
	settle(db)
	started := time.Now()
	pruneAll(db)
	summarising := time.Since(started)
	settle(db)

	const day, month = "now() - interval '1 day'", "now() - interval '30 days'"
	var rows [][]string
	for _, report := range []struct {
		name    string
		queries []string
	}{
		{"One login's recent attempts", []string{"latch.recent_attempts(left(md5('7'), 12) || '@example.com')"}},
		{"A month's activity, by the hour", []string{"latch.activity(" + month + ")"}},
		{"A day's activity, attacks, alerts, top networks and suspects", []string{"latch.activity(" + day + ", bucket => '20 min')",
			"latch.attacks", "latch.alerts", "latch.top_networks(" + day + ")", "latch.suspect_sign_ins(" + day + ")"}},
	} {
		var milliseconds []float64
		for range 5 {
			started := time.Now()
			for _, query := range report.queries {
				db.Exec(pgtest.Monitor, "SELECT * FROM "+query)
			}
			milliseconds = append(milliseconds, time.Since(started).Seconds()*1000)
		}
		rows = append(rows, []string{report.name, bench.Summarize(milliseconds).Text(1)})
	}
	fmt.Printf("\n%d attempts. The first summary of them all took %.0f s.\n%s.\n", honest+stuffed, summarising.Seconds(), describeServer(db))
	bench.Table(os.Stdout, []string{"Report", "Milliseconds"}, rows...)

	bench.Table(os.Stdout, []string{"Accounts taken", "Listed high", "Listed low", "Honest people listed high"},
		pgtest.Value[[]string](db, pgtest.Monitor, `
			SELECT ARRAY[$1::integer, count(*) FILTER (WHERE stolen AND confidence = 'high'),
			             count(*) FILTER (WHERE stolen AND confidence = 'low'),
			             count(DISTINCT login) FILTER (WHERE NOT stolen AND confidence = 'high')]::text[]
			FROM latch.suspect_sign_ins(`+day+`), LATERAL (SELECT client_ip << '10.9.0.0/16') s (stolen)`, stuffed/1000))
}
