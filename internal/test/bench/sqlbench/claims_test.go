package sqlbench

import (
	"fmt"
	"os"
	"testing"

	"github.com/pglatch/pglatch/internal/test/bench"
	"github.com/pglatch/pglatch/internal/test/pgtest"
)

// BenchmarkCountedClaims sets one claim beside the three limiters that would count
// the same things, and beside a single upsert.
func BenchmarkCountedClaims(b *testing.B) {
	latch := &contender{name: "Latch: one claim", db: pgtest.Durable(b).DB, script: newKeys + claim}
	three := &contender{name: "Three upserts: address, pair, login", db: pgtest.Durable(b).DB}
	three.script = newKeys +
		addLimiter(b, three.db, "by_address", "host("+address+")") +
		addLimiter(b, three.db, "by_pair", login+" || '_' || host("+address+")") +
		addLimiter(b, three.db, "by_login", login)
	one := &contender{name: "One upsert: login", db: pgtest.Durable(b).DB}
	one.script = newKeys + addLimiter(b, one.db, "by_login", login)

	contenders := []*contender{latch, three, one}
	emptyBytes := map[*contender]float64{}
	for _, c := range contenders {
		settle(c.db)
		emptyBytes[c] = diskBytes(c.db)
	}
	limit := sized("--time=3", "--time=1")
	interleave(b, limit, contenders...)

	checkCounted(b, latch, 0)
	for _, table := range []string{"by_address", "by_pair", "by_login"} {
		checkPoints(b, three, table)
	}
	checkPoints(b, one, "by_login")

	var rows [][]string
	for _, c := range contenders {
		rows = append(rows, []string{c.name, c.summary(perSecond).Text(0), latch.speedOver(c),
			whole((diskBytes(c.db) - emptyBytes[c]) / c.transactions()), c.summary(walEach).Text(0)})
	}
	fmt.Printf("\nCounted attempts, each with a new login and address. The upsert is that of %s,\n"+
		"and each commits by itself, as the library's do. Disk includes indexes and Latch's attempt log.\n%s\n",
		limiterPackage, describeRounds(latch, limit))
	bench.Table(os.Stdout, []string{"Counter", "Attempts a second", "Latch's speed over it", "Disk bytes each", "WAL bytes each"}, rows...)
}

// BenchmarkHotRefusals floods one login from one address.
func BenchmarkHotRefusals(b *testing.B) {
	latch := hotRefusals(b, "Latch: a refused claim", pgtest.Durable(b).DB)
	upsert := &contender{name: "One upsert", db: pgtest.Durable(b).DB}
	upsert.script = hotKeys + addLimiter(b, upsert.db, "by_login", login)
	settle(latch.db)
	settle(upsert.db)

	logged := loggedAttempts(latch.db)
	limit := sized("--time=2", "--time=1")
	interleave(b, limit, latch, upsert)
	checkRefused(b, latch, logged)
	checkPoints(b, upsert, "by_login")

	var rows [][]string
	for _, c := range []*contender{latch, upsert} {
		rows = append(rows, []string{c.name, c.summary(perSecond).Text(0), latch.speedOver(c),
			c.summary(func(r round) float64 { return r.walBytes }).Text(0),
			c.summary(func(r round) float64 { return r.transactionIDs }).Text(0)})
	}
	fmt.Printf("\nRefusals on one login and address. The upsert is that of %s, without its optional\n"+
		"block in each process's memory. WAL is the whole server's, background work included.\n%s\n",
		limiterPackage, describeRounds(latch, limit))
	bench.Table(os.Stdout, []string{"Counter", "Refusals a second", "Latch's speed over it", "WAL bytes a round", "Transaction ids a round"}, rows...)
}

// hotRefusals uses up every allowance of the hot login and address.
func hotRefusals(b *testing.B, name string, db *pgtest.DB) *contender {
	c := &contender{name: name, db: db, script: hotKeys + claim}
	allowance := pgtest.Value[int](db, pgtest.Owner, "SELECT address_limit FROM latch.policies WHERE name = 'login'")
	output(b, c.command(b, fmt.Sprint("--transactions=", allowance)))
	return c
}

func loggedAttempts(db *pgtest.DB) int {
	return pgtest.Value[int](db, pgtest.Owner, "SELECT count(*) FROM latch.attempt_log")
}

// checkRefused fails if the log has grown, as it does with every granted claim.
func checkRefused(b *testing.B, c *contender, loggedBefore int) {
	b.Helper()
	if logged := loggedAttempts(c.db); logged != loggedBefore {
		b.Fatalf("%s: %d claims were not plain refusals", c.name, logged-loggedBefore)
	}
}

// checkCounted fails unless the claims were granted, logged and counted at all three
// gates, on top of the attempts that were there before. One in a thousand may have
// drawn a login that was locked by then.
func checkCounted(b *testing.B, c *contender, before int) {
	b.Helper()
	for what, query := range map[string]string{
		"granted":           "SELECT count(*) FROM latch.attempt_log WHERE outcome = 'compare'",
		"counted by login":  "SELECT sum(failures) FROM latch.budgets",
		"counted by quotas": "SELECT sum(used) / 2 FROM latch.quotas",
	} {
		got := pgtest.Value[float64](c.db, pgtest.Owner, query) - float64(before)
		if got < 0.999*c.transactions() || got > c.transactions() {
			b.Fatalf("%s: %.0f of %.0f claims were %s", c.name, got, c.transactions(), what)
		}
	}
}
