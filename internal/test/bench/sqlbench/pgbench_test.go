package sqlbench

import (
	"bytes"
	"fmt"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/pglatch/pglatch/internal/test/bench"
	"github.com/pglatch/pglatch/internal/test/pgtest"
)

const clients = 16

// Every contender builds its keys from the same two pgbench variables.
const (
	login   = `'user' || :login::text || '@example.com'`
	address = `'10.0.0.0'::inet + :address::bigint`
	claim   = "SELECT * FROM latch.claim_login_attempt(" + login + ", " + address + ");\n"

	hotKeys = "\\set login 0\n\\set address 0\n"
)

// newKeys are drawn from so many that nearly every attempt makes new counters.
var newKeys = randomKeys(1_000_000_000, 1<<24-1)

func randomKeys(logins, addresses int) string {
	return fmt.Sprintf("\\set login random(1, %d)\n\\set address random(1, %d)\n", logins, addresses)
}

// sized returns full, or quick in a quick run.
func sized[T any](full, quick T) T {
	if bench.Quick() {
		return quick
	}
	return full
}

// output runs a command that must succeed.
func output(b *testing.B, command *exec.Cmd) string {
	b.Helper()
	var complaints bytes.Buffer
	command.Stderr = &complaints
	printed, err := command.Output()
	if err != nil {
		b.Fatalf("%s: %v\n%s%s", command.Args[0], err, printed, &complaints)
	}
	return string(printed)
}

// round is one run of pgbench, with what the server used meanwhile.
type round struct{ transactions, perSecond, walBytes, transactionIDs float64 }

func perSecond(r round) float64 { return r.perSecond }
func walEach(r round) float64   { return r.walBytes / r.transactions }

// contender is a pgbench script and the server that it runs on.
type contender struct {
	name   string
	db     *pgtest.DB
	script string
	rounds []round
}

func (c *contender) summary(figure func(round) float64) bench.Summary {
	var samples []float64
	for _, r := range c.rounds {
		samples = append(samples, figure(r))
	}
	return bench.Summarize(samples)
}

func (c *contender) transactions() (total float64) {
	for _, r := range c.rounds {
		total += r.transactions
	}
	return total
}

// speedOver compares c with other round by round, which cancels the machine's drift.
func (c *contender) speedOver(other *contender) string {
	if c == other {
		return ""
	}
	var ratios []float64
	for i, r := range c.rounds {
		ratios = append(ratios, r.perSecond/other.rounds[i].perSecond)
	}
	return bench.Summarize(ratios).Text(2)
}

// command returns pgbench, ready to run the script as latch_app up to a limit such as --time=3.
func (c *contender) command(b *testing.B, limits ...string) *exec.Cmd {
	flags := append([]string{"--no-vacuum", "--protocol=prepared", fmt.Sprint("--client=", clients), "--jobs=2", "--file=-"}, limits...)
	pgbench := exec.CommandContext(b.Context(), pgtest.Need(b, "pgbench"), append(flags, c.db.URL(pgtest.App))...)
	pgbench.Stdin = strings.NewReader(c.script)
	return pgbench
}

var pgbenchReport = regexp.MustCompile(`(?s)actually processed: (\d+).*failed transactions: 0 .*tps = ([\d.]+)`)

func readReport(b *testing.B, report string) round {
	b.Helper()
	match := pgbenchReport.FindStringSubmatch(report)
	if match == nil {
		b.Fatalf("pgbench did not report a clean run:\n%s", report)
	}
	var r round
	r.transactions, _ = strconv.ParseFloat(match[1], 64) // The pattern admits only numbers.
	r.perSecond, _ = strconv.ParseFloat(match[2], 64)
	return r
}

func (c *contender) run(b *testing.B, limit string) {
	b.Helper()
	used := func() []float64 {
		return pgtest.Value[[]float64](c.db, pgtest.Superuser,
			"SELECT ARRAY[pg_current_wal_insert_lsn() - '0/0', pg_snapshot_xmax(pg_current_snapshot())::text::numeric]::float8[]")
	}
	before := used()
	r := readReport(b, output(b, c.command(b, limit)))
	after := used()
	r.walBytes, r.transactionIDs = after[0]-before[0], after[1]-before[1]
	c.rounds = append(c.rounds, r)
}

// interleave runs each contender once a round, and starts each round with the next one.
func interleave(b *testing.B, limit string, contenders ...*contender) {
	b.Helper()
	for first := range sized(5, 1) {
		for i := range contenders {
			contenders[(first+i)%len(contenders)].run(b, limit)
		}
	}
}

// settle leaves a server with no work of its own to do during the rounds.
func settle(db *pgtest.DB) {
	db.Exec(pgtest.Superuser, "VACUUM ANALYZE")
	db.Exec(pgtest.Superuser, "CHECKPOINT")
}

func describeServer(db *pgtest.DB) string {
	return pgtest.Value[string](db, pgtest.Superuser, `
		SELECT format('PostgreSQL %s, fsync %s, synchronous_commit %s, shared_buffers %s',
		  split_part(current_setting('server_version'), ' ', 1), current_setting('fsync'),
		  current_setting('synchronous_commit'), current_setting('shared_buffers'))`)
}

func describeRounds(c *contender, limit string) string {
	return fmt.Sprintf("%s.\npgbench --protocol=prepared --client=%d %s as latch_app; median (min-max) of %d interleaved rounds.",
		describeServer(c.db), clients, limit, len(c.rounds))
}

// diskBytes is the size of every table with its indexes, PostgreSQL's own apart.
func diskBytes(db *pgtest.DB) float64 {
	return pgtest.Value[float64](db, pgtest.Superuser, "SELECT sum(pg_total_relation_size(relid)) FROM pg_stat_user_tables")
}

func whole(figure float64) string { return fmt.Sprintf("%.0f", figure) }
