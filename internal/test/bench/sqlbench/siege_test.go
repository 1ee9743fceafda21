package sqlbench

import (
	"fmt"
	"math"
	"os"
	"testing"

	"github.com/pglatch/pglatch/internal/test/bench"
	"github.com/pglatch/pglatch/internal/test/pgtest"
)

// BenchmarkGrowthUnderSiege shows what a million refused strangers, each with a new login and address, leave on disk.
func BenchmarkGrowthUnderSiege(b *testing.B) {
	const siteLimit, samples = 100, 5
	db := pgtest.Durable(b).DB
	db.SetLoginPolicy(fmt.Sprint("site_limit = ", siteLimit))
	db.Exec(pgtest.App, "SELECT count(*) FROM generate_series(1, $1::integer) n, latch.claim_login_attempt('first' || n)", siteLimit)
	settle(db)

	flood := &contender{name: "The siege", db: db, script: newKeys + claim}
	state := func(walBytes float64) []string {
		return []string{whole(flood.transactions()), fmt.Sprint(refusedBySieges(db)), fmt.Sprint(storedRows(db)),
			whole(diskBytes(db) / 1024), whole(walBytes / 1024)}
	}
	rows := [][]string{state(0)}
	for sample := range samples {
		flood.run(b, fmt.Sprint("--transactions=", sized(1_000_000, 4000)/samples/clients))
		rows = append(rows, state(flood.rounds[sample].walBytes))
	}
	checkRefused(b, flood, siteLimit)
	if counted := float64(refusedBySieges(db)); math.Abs(counted/flood.transactions()-1) > 0.2 {
		b.Fatalf("the siege counted %.0f of %.0f requests", counted, flood.transactions())
	}

	fmt.Printf("\nA siege after %d failures, with no pruning. Each request has a new login and address.\n%s.\n", siteLimit, describeServer(db))
	bench.Table(os.Stdout, []string{"Requests", "As the siege counted them", "Rows in all tables", "KiB with indexes", "WAL since the row above, KiB"}, rows...)
}

func refusedBySieges(db *pgtest.DB) int {
	return pgtest.Value[int](db, pgtest.Monitor, "SELECT sum(refused) FROM latch.sieges")
}

func storedRows(db *pgtest.DB) (total int) {
	for _, table := range pgtest.Values[string](db, pgtest.Superuser, "SELECT relid::regclass::text FROM pg_stat_user_tables") {
		total += db.Count(table)
	}
	return total
}

// BenchmarkQuotaAndBans shows what a counted claim pays for the site quota and a long list of bans.
func BenchmarkQuotaAndBans(b *testing.B) {
	// Claims come from even addresses and odd ones are banned, so each look-up goes deep into the index and finds nothing.
	script := newKeys + "\\set address :address / 2 * 2\n" + claim
	bans := sized(100_000, 1000)
	without := &contender{name: "Neither", db: pgtest.Durable(b).DB, script: script}
	with := &contender{name: fmt.Sprintf("The quota and %d bans", bans), db: pgtest.Durable(b).DB, script: script}
	with.db.SetLoginPolicy("site_limit = 100000000")
	with.db.Exec(pgtest.Admin, "SELECT count(latch.ban_network((inet '10.0.0.1' + n * 166)::cidr)) FROM generate_series(1, $1::integer) n", bans)
	if stored := with.db.Count("latch.banned_networks"); stored != bans {
		b.Fatalf("%d of %d bans are in force", stored, bans)
	}
	settle(without.db)
	settle(with.db)

	limit := sized("--time=3", "--time=1")
	interleave(b, limit, without, with)
	if used := pgtest.Value[float64](with.db, pgtest.Monitor, "SELECT used FROM latch.site_quotas WHERE policy = 'login'"); used < 0.999*with.transactions() {
		b.Fatalf("%.0f claims spent %.0f units of the site quota", with.transactions(), used)
	}
	var rows [][]string
	for _, c := range []*contender{without, with} {
		checkCounted(b, c, 0)
		rows = append(rows, []string{c.name, c.summary(perSecond).Text(0), c.speedOver(without), c.summary(walEach).Text(0)})
	}
	fmt.Printf("\nCounted claims, each with a new login and address. The quota is never spent, and no ban applies.\n%s\n", describeRounds(with, limit))
	bench.Table(os.Stdout, []string{"With", "Claims a second", "Ratio", "WAL bytes each"}, rows...)
}
