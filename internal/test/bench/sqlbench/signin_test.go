package sqlbench

import (
	"fmt"
	"net/netip"
	"os"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/pglatch/pglatch/internal/credential/password"
	"github.com/pglatch/pglatch/internal/test/bench"
	"github.com/pglatch/pglatch/internal/test/pgtest"
	"github.com/pglatch/pglatch/internal/test/upgrade"
)

// caller makes the database calls of a sign-in with the right password, and counts them.
type caller struct {
	b          *testing.B
	db         *pgtest.DB
	conn       *pgxpool.Conn
	released   bool
	roundTrips int
}

func newCaller(b *testing.B, db *pgtest.DB, role pgtest.Role, released bool) *caller {
	conn, err := db.Pool(role).Acquire(b.Context())
	if err != nil {
		b.Fatal(err)
	}
	b.Cleanup(conn.Release)
	return &caller{b: b, db: db, conn: conn, released: released}
}

// cpu is how long the connection's PostgreSQL process has run. It leaves out waiting for the disk or for a core.
func (c *caller) cpu() (ran time.Duration) {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/schedstat", c.conn.Conn().PgConn().PID()))
	if err == nil {
		_, err = fmt.Sscan(string(stat), &ran)
	}
	if err != nil {
		c.b.Fatalf("read PostgreSQL's CPU time, which needs Linux: %v", err)
	}
	return ran
}

// timings are the milliseconds that sign-ins took, by the clock and in PostgreSQL's CPU time.
type timings struct{ elapsed, cpu []float64 }

func (t *timings) add(elapsed, cpu float64) {
	t.elapsed, t.cpu = append(t.elapsed, elapsed), append(t.cpu, cpu)
}

// ratioText divides round by round.
func ratioText(numerators, denominators []float64) string {
	ratios := make([]float64, len(numerators))
	for i := range ratios {
		ratios[i] = numerators[i] / denominators[i]
	}
	return bench.Summarize(ratios).Text(2)
}

// arrival is one sign-in. A caller that cannot mail lets a stranger in, which sets an account up.
type arrival struct {
	login   string
	address netip.Addr
	device  *string
	canMail bool
}

func (c *caller) call(sql string, args []any, results ...any) {
	c.roundTrips++
	if err := c.conn.QueryRow(c.b.Context(), sql, args...).Scan(results...); err != nil {
		c.b.Fatalf("%s: %v", sql, err)
	}
}

// asApp signs in as docs/sql.md teaches, and enters the code if one is asked for.
func (c *caller) asApp(a arrival) (device *string, asked bool) {
	var attempt, outcome string
	var code *string
	c.call("SELECT attempt::text FROM latch.claim_login_attempt($1, $2, $3)", []any{a.login, a.address, a.device}, &attempt)
	if c.released {
		var cleared bool
		if c.call("SELECT latch.clear_login_attempt($1)", []any{attempt}, &cleared); cleared && a.device == nil {
			c.call("SELECT latch.remember_device($1)", []any{a.login}, &device)
		}
		return device, false
	}
	c.call("SELECT outcome, code, device_token FROM latch.finish_login_attempt($1, $2, $3)",
		[]any{attempt, a.address, a.canMail}, &outcome, &code, &device)
	if outcome == "confirm" {
		c.call("SELECT latch.redeem_code($1, $2, $3)", []any{a.login, code, a.address}, &device)
	}
	return device, outcome != "signed_in"
}

// asServer makes the calls of POST /login. It stops where a code is asked for, since that is another request.
func (c *caller) asServer(a arrival) (device *string, asked bool) {
	devices := []string{}
	if a.device != nil {
		devices = append(devices, *a.device)
	}
	var attempt, hash, outcome string
	c.call("SELECT attempt::text FROM latch.claim_password_attempt($1, $2, $3)", []any{a.login, a.address, devices}, &attempt)
	c.call("SELECT h::text FROM latch.claimed_password_hash($1) h", []any{attempt}, &hash)
	const finish = "SELECT outcome, device_token FROM latch.sign_in_with_password($1, true, $2, 'Firefox', '', $3"
	if c.released {
		c.call(finish+")", []any{attempt, a.address, devices}, &outcome, &device)
	} else {
		c.call(finish+", $4, $2)", []any{attempt, a.address, devices, a.canMail}, &outcome, &device)
	}
	return device, outcome != "signed_in"
}

// BenchmarkSignInCost times a whole sign-in's calls, one at a time, beside the last release's. The two take turns at
// every sign-in, and a round's figure is its median, so other work on the machine matters little.
func BenchmarkSignInCost(b *testing.B) {
	rounds, accounts := sized(5, 1), sized(50, 10)
	current, released := pgtest.Durable(b).DB, pgtest.Durable(b).DB
	upgrade.Releases[len(upgrade.Releases)-1].Install(b, released)
	cases := []struct {
		name             string
		known, elsewhere bool
	}{{"known device", true, false}, {"new browser, familiar address", false, false}, {"new browser and address", false, true}}

	var rows [][]string
	next := 0
	for _, side := range []struct {
		name   string
		role   pgtest.Role
		signIn func(*caller, arrival) (*string, bool)
	}{{"An app", pgtest.App, (*caller).asApp}, {"The server", pgtest.Server, (*caller).asServer}} {
		callers := [2]*caller{newCaller(b, current, side.role, false), newCaller(b, released, side.role, true)}
		medians, roundTrips := make([][2]timings, len(cases)), make([][2]int, len(cases))
		for range rounds {
			times := make([][2]timings, len(cases))
			for range accounts {
				next++
				for turn := range callers {
					which := (next + turn) % len(callers)
					c, first := callers[which], arrival{login: loginOf(next), address: homeOf(next)}
					c.db.Exec(pgtest.Admin, "SELECT latch.add_account($1, $2, $3)", first.login, resetHash, password.LiveKind)
					device, _ := side.signIn(c, first)
					for i, kind := range cases {
						a := arrival{login: first.login, address: first.address, canMail: true}
						if kind.known {
							a.device = device
						}
						if kind.elsewhere {
							a.address = addressOf(102, next)
						}
						c.roundTrips = 0
						ran, started := c.cpu(), time.Now()
						_, asked := side.signIn(c, a)
						times[i][which].add(time.Since(started).Seconds()*1000, (c.cpu()-ran).Seconds()*1000)
						roundTrips[i][which] = c.roundTrips
						if device == nil || asked != (kind.elsewhere && !c.released) {
							b.Fatalf("%s, %s: asked for a code: %t; had a device: %t", side.name, kind.name, asked, device != nil)
						}
					}
				}
			}
			for i := range cases {
				for which := range callers {
					medians[i][which].add(bench.Summarize(times[i][which].elapsed).Median, bench.Summarize(times[i][which].cpu).Median)
				}
			}
		}
		for i, kind := range cases {
			now, before := medians[i][0], medians[i][1]
			rows = append(rows, []string{side.name + ": " + kind.name, fmt.Sprint(roundTrips[i][0]), fmt.Sprint(roundTrips[i][1]),
				bench.Summarize(now.elapsed).Text(2), ratioText(now.elapsed, before.elapsed),
				bench.Summarize(now.cpu).Text(2), ratioText(now.cpu, before.cpu)})
		}
	}
	fmt.Printf("\nA sign-in's calls, without the hash. Median (min-max) of %d rounds of %d sign-ins.\n%s.\n", rounds, accounts, describeServer(current))
	bench.Table(os.Stdout, []string{"Sign-in", "Round trips", "In the last release", "Milliseconds", "Over the last release",
		"CPU milliseconds", "Over the last release"}, rows...)
}
