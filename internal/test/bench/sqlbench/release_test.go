package sqlbench

import (
	"fmt"
	"os"
	"testing"
	"time"

	"github.com/pglatch/pglatch/internal/store"
	"github.com/pglatch/pglatch/internal/test/bench"
	"github.com/pglatch/pglatch/internal/test/pgtest"
	"github.com/pglatch/pglatch/internal/test/upgrade"
)

// firstRelease returns a database with the first release's schema, on a server of its own.
func firstRelease(b *testing.B) *pgtest.DB {
	db := pgtest.Durable(b).DB
	upgrade.Releases[0].Install(b, db)
	return db
}

// BenchmarkBesideTheLastRelease sets the claim beside the last release's, counted and refused.
func BenchmarkBesideTheLastRelease(b *testing.B) {
	current, released := pgtest.Durable(b).DB, pgtest.Durable(b).DB
	upgrade.Releases[len(upgrade.Releases)-1].Install(b, released)
	settle(current)
	settle(released)
	limit := sized("--time=3", "--time=1")

	counted := []*contender{
		{name: "current", db: current, script: newKeys + claim},
		{name: "released", db: released, script: newKeys + claim},
	}
	interleave(b, limit, counted...)
	var refused []*contender
	var logged []int
	for _, c := range counted {
		checkCounted(b, c, 0)
		refused = append(refused, hotRefusals(b, c.name, c.db))
		logged = append(logged, loggedAttempts(c.db))
		settle(c.db)
	}
	interleave(b, limit, refused...)
	for i, c := range refused {
		checkRefused(b, c, logged[i])
	}

	row := func(name string, pair []*contender) []string {
		return []string{name, pair[0].summary(perSecond).Text(0), pair[1].summary(perSecond).Text(0), pair[0].speedOver(pair[1])}
	}
	fmt.Printf("\nCounted claims each have a new login and address. Refused ones share one of each.\n%s\n", describeRounds(counted[0], limit))
	bench.Table(os.Stdout, []string{"Claims a second", "Current", "Last release", "Ratio"}, row("Counted", counted), row("Refused", refused))
}

// BenchmarkUpgrade migrates the first release's schema, full of attempts, under a stream of claims.
func BenchmarkUpgrade(b *testing.B) {
	const streams = 4
	attempts, db := sized(3_000_000, 20_000), firstRelease(b)
	db.Exec(pgtest.Owner, "ALTER TABLE latch.attempt_log ALTER id SET DEFAULT gen_random_uuid()") // fill gives no id.
	db.Exec(pgtest.Owner, fill, attempts)
	settle(db)

	idle := upgrade.StartStream(b, streams, upgrade.Claims(db, "before", false))
	idle.Await(sized(5000, 100))
	_, longestBefore := idle.Stop()

	stream := upgrade.StartStream(b, streams, upgrade.Claims(db, "during", false))
	started := time.Now()
	applied, err := store.Migrate(b.Context(), db.URL(pgtest.Owner))
	took := time.Since(started)
	if err != nil || len(applied) == 0 {
		b.Fatalf("applied %v: %v", applied, err)
	}
	stream.Await(100)
	_, longest := stream.Stop()

	ms := func(d time.Duration) string { return whole(d.Seconds() * 1000) }
	fmt.Printf("\nOne upgrade from the first release. Each attempt has a budget and two quotas; %d connections claim throughout.\n%s.\n",
		streams, describeServer(db))
	bench.Table(os.Stdout, []string{"Attempts logged", "Upgrade, ms", "Slowest claim during it, ms", "Slowest claim before it, ms"},
		[]string{fmt.Sprint(attempts), ms(took), ms(longest), ms(longestBefore)})
}
