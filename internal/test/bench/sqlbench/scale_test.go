package sqlbench

import (
	"fmt"
	"os"
	"testing"

	"github.com/pglatch/pglatch/internal/test/bench"
	"github.com/pglatch/pglatch/internal/test/pgtest"
)

// fill leaves what one failed attempt on each of $1 logins would, each from its own address.
const fill = `
WITH tried AS (
  SELECT 'user' || n || '@example.com' AS login, '10.0.0.0'::inet + n AS ip, now() AS at FROM generate_series(1, $1::integer) n
), budgets AS (
  INSERT INTO latch.budgets (login_key, policy, device_id, spellings, failures, streak, last_failure_at)
  SELECT login, 'login', 0, ARRAY[ROW(login, 1, 1, at)::latch.spelling_failures], 1, 1, at FROM tried
), quotas AS (
  INSERT INTO latch.quotas (login_key, network, policy, device_id, used, opened_at, spelling)
  SELECT coalesce(spelling, ''), ip, 'login', 0, 1, at, spelling FROM tried, LATERAL (VALUES (NULL), (login)) AS q (spelling)
)
INSERT INTO latch.attempt_log (at, xact, policy, login, login_key, client_ip, device_id, outcome, compared, latched,
                               address_window, pair_window)
SELECT at, '1', 'login', login, login, ip, 0, 'compare', true, false, at, at FROM tried`

// BenchmarkAMillionCounters shows what is lost when the counters outgrow shared_buffers.
func BenchmarkAMillionCounters(b *testing.B) {
	sizes := sized([]int{100_000, 1_000_000}, []int{10_000, 20_000})
	var counted, refused []*contender
	var filledBytes []float64
	for _, size := range sizes {
		db := pgtest.Durable(b).DB
		db.Exec(pgtest.Owner, fill, size)
		counted = append(counted, &contender{name: fmt.Sprint(size), db: db, script: randomKeys(size, size) + claim})
	}
	for _, c := range counted {
		settle(c.db)
		filledBytes = append(filledBytes, diskBytes(c.db))
	}

	// A count, not a time: a fast machine would go on to lock the smaller set of logins.
	countedLimit := sized("--transactions=500", "--transactions=50")
	interleave(b, countedLimit, counted...)
	var logged []int
	for i, c := range counted {
		checkCounted(b, c, sizes[i])
		if budgets := pgtest.Value[int](c.db, pgtest.Owner, "SELECT count(*) FROM latch.budgets"); budgets != sizes[i] {
			b.Fatalf("the claims missed the %d counters that were filled in: there are now %d", sizes[i], budgets)
		}
		refused = append(refused, hotRefusals(b, c.name, c.db))
		logged = append(logged, loggedAttempts(c.db))
	}
	const refusedLimit = "--time=1"
	interleave(b, refusedLimit, refused...)

	var rows [][]string
	for i, c := range counted {
		checkRefused(b, refused[i], logged[i])
		rows = append(rows, []string{c.name, whole(filledBytes[i] / (1 << 20)), whole(filledBytes[i] / float64(sizes[i])),
			c.summary(perSecond).Text(0), c.speedOver(counted[0]), c.summary(walEach).Text(0),
			refused[i].summary(perSecond).Text(0), refused[i].speedOver(refused[0])})
	}
	fmt.Printf("\nEach counter is a login with one failed attempt: its budget, two rate quotas and a log row.\n"+
		"Claims draw from those logins and addresses. They follow a checkpoint, so WAL includes whole pages.\n%s Refusals: %s.\n",
		describeRounds(counted[0], countedLimit), refusedLimit)
	bench.Table(os.Stdout, []string{"Counters", "MiB with indexes", "Disk bytes each", "Counted claims a second", "Ratio",
		"WAL bytes a claim", "Hot refusals a second", "Ratio"}, rows...)
}
