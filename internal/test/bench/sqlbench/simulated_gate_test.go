package sqlbench

import (
	"slices"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/pglatch/pglatch/internal/test/pgtest"
)

// replaceClock makes every function read the time from a setting, in this database alone. Moving stored times back, as
// the tests do, would rewrite every row at every step.
const replaceClock = `
CREATE FUNCTION latch._simulated_now() RETURNS timestamptz STABLE RETURN current_setting('simulation.now')::timestamptz;
DO $$
DECLARE
  v_clocks text := '\m(clock_timestamp|statement_timestamp|now)\(\)';
  v_definition text;
BEGIN
  FOR v_definition IN
    SELECT pg_get_functiondef(oid) FROM pg_proc WHERE pronamespace = 'latch'::regnamespace AND prokind = 'f'
  LOOP
    CONTINUE WHEN v_definition !~ v_clocks;
    EXECUTE regexp_replace(v_definition, v_clocks, 'latch._simulated_now()', 'g');
  END LOOP;
END $$`

var simulationStart = time.Date(2030, time.January, 1, 0, 0, 0, 0, time.UTC)

// tally is what a run did to the attacker and to honest people.
type tally struct {
	guesses, compared, taken                      int
	signIns, refused, mailed, knownDevicesRefused int
	sieges                                        int
}

// simulatedGate is an app that calls the gate as latch_app, at simulated times.
type simulatedGate struct {
	b       *testing.B
	db      *pgtest.DB
	now     time.Duration
	devices []*string // The token in each person's browser.
}

func newSimulatedGate(b *testing.B) *simulatedGate {
	g := &simulatedGate{b: b, db: pgtest.New(b), devices: make([]*string, people)}
	g.db.Exec(pgtest.Owner, replaceClock)
	return g
}

// call runs one statement in a transaction of its own, a millisecond after the last.
func (g *simulatedGate) call(role pgtest.Role, sql string, args []any, results ...any) {
	g.now += time.Millisecond
	var batch pgx.Batch
	batch.Queue("SELECT set_config('simulation.now', $1, true)", simulationStart.Add(g.now).Format(time.RFC3339Nano))
	if query := batch.Queue(sql, args...); len(results) > 0 {
		query.QueryRow(func(row pgx.Row) error { return row.Scan(results...) })
	}
	if err := g.db.Pool(role).SendBatch(g.b.Context(), &batch).Close(); err != nil {
		g.b.Fatalf("%s: %v", sql, err)
	}
}

func (g *simulatedGate) remember(person int) {
	var token string
	g.call(pgtest.App, "SELECT latch.remember_device($1)", []any{loginOf(person)}, &token)
	g.devices[person] = &token
}

// try claims an attempt, clears it if it is compared and right, and returns the claim's outcome.
func (g *simulatedGate) try(v visit, right bool) (outcome string) {
	var device, attempt *string
	if v.honest {
		device = g.devices[v.person]
	}
	var known bool
	g.call(pgtest.App, "SELECT outcome, attempt::text, known_device FROM latch.claim_login_attempt($1, $2, $3)",
		[]any{loginOf(v.person), v.address, device}, &outcome, &attempt, &known)
	if known != (device != nil) {
		g.b.Fatalf("%s: known_device is %t, with a token: %t", loginOf(v.person), known, device != nil)
	}
	if outcome == "compare" && right {
		var cleared bool
		if g.call(pgtest.App, "SELECT latch.clear_login_attempt($1)", []any{attempt}, &cleared); !cleared {
			g.b.Fatalf("%s: a right password was not cleared", loginOf(v.person))
		}
	}
	return outcome
}

func (g *simulatedGate) signIn(v visit, t *tally) {
	t.signIns++
	if v.newBrowser {
		g.devices[v.person] = nil
	} else if g.devices[v.person] == nil {
		g.remember(v.person) // Everyone starts with a known device, which is stored when it is first needed.
	}
	for _, right := range v.passwords {
		outcome := g.try(v, right)
		if outcome == "besieged" && g.devices[v.person] == nil {
			t.mailed++
			g.remember(v.person) // As the mailed link does.
			outcome = g.try(v, right)
		}
		if outcome != "compare" {
			t.refused++
			if g.devices[v.person] != nil {
				t.knownDevicesRefused++
			}
			return
		}
	}
	if !slices.Contains(v.passwords, true) {
		g.call(pgtest.App, "SELECT latch.reset_login($1)", []any{loginOf(v.person)})
		g.devices[v.person] = nil
	}
	if g.devices[v.person] == nil {
		g.remember(v.person)
	}
}

// run plays the visits under a site_limit, which is nil for none. A gate serves one run.
func (g *simulatedGate) run(visits []visit, siteLimit *int) (t tally) {
	// Set at midnight, so that the windows are the hours of the clock.
	g.now = visits[0].at.Truncate(day)
	g.call(pgtest.Admin, "UPDATE latch.policies SET site_limit = $1 WHERE name = 'login'", []any{siteLimit})
	for i, v := range visits {
		if i%20_000 == 1000 {
			g.db.Exec(pgtest.Superuser, "VACUUM ANALYZE latch.attempt_log, latch.budgets, latch.quotas, latch.devices") // Autovacuum keeps real time.
		}
		g.now = max(g.now, v.at)
		if v.honest {
			g.signIn(v, &t)
			continue
		}
		t.guesses++
		if g.try(v, v.passwords[0]) == "compare" {
			t.compared++
			if v.passwords[0] {
				t.taken++
			}
		}
	}
	t.sieges = g.db.Count("latch.sieges")
	if most := g.busiestHour(); siteLimit != nil && most > *siteLimit {
		g.b.Fatalf("%d of strangers' wrong passwords were compared in an hour, at a site_limit of %d", most, *siteLimit)
	}
	return t
}

// busiestHour returns the most of strangers' wrong passwords that the log shows as compared in one window.
func (g *simulatedGate) busiestHour() int {
	return pgtest.Value[int](g.db, pgtest.Superuser, `
		SELECT max(failures) FROM (
		  SELECT count(*) FILTER (WHERE compared AND cleared_at IS NULL AND device_id = 0) AS failures
		  FROM latch.attempt_log GROUP BY date_bin('1 hour', at, $1)) hours`, simulationStart.Add(time.Millisecond))
}
