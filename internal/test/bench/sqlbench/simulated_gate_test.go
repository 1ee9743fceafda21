package sqlbench

import (
	"cmp"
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
	guesses, compared        int
	found, taken             int // Right guesses that were compared, and those that signed in.
	signIns, refused, sieged int
	asked, knownDevicesAsked int
}

type browser struct {
	person int
	place  place
}

// simulatedGate is an app that calls the gate as latch_app, at simulated times. It serves one simulation.
type simulatedGate struct {
	b   *testing.B
	db  *pgtest.DB
	now time.Duration
	// devices has the token in each browser that has been used, or nil.
	devices map[browser]*string
	// startsUnknown makes every browser a stranger at first, as on a site that has just adopted Latch.
	startsUnknown bool
	visits        int
}

func newSimulatedGate(b *testing.B) *simulatedGate {
	g := &simulatedGate{b: b, db: pgtest.New(b), devices: map[browser]*string{}}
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

// text calls a function that returns a token or a code.
func (g *simulatedGate) text(sql string, args ...any) (result *string) {
	g.call(pgtest.App, sql, args, &result)
	return result
}

func (g *simulatedGate) remember(v visit) *string {
	return g.text("SELECT latch.remember_device($1)", loginOf(v.person))
}

func (g *simulatedGate) redeem(v visit, code *string) (device *string) {
	if device = g.text("SELECT latch.redeem_code($1, $2, $3)", loginOf(v.person), code, v.address); device == nil {
		g.b.Fatalf("%s: a mailed code was refused", loginOf(v.person))
	}
	return device
}

// answer is the gate's last word on a password: the finish if it was compared and right, and otherwise the claim.
type answer struct {
	outcome      string
	code, device *string
}

func (g *simulatedGate) try(v visit, device *string, right bool) (a answer) {
	var attempt *string
	g.call(pgtest.App, "SELECT outcome, attempt::text FROM latch.claim_login_attempt($1, $2, $3)",
		[]any{loginOf(v.person), v.address, device}, &a.outcome, &attempt)
	if a.outcome == "compare" && right {
		g.call(pgtest.App, "SELECT outcome, code, device_token FROM latch.finish_login_attempt($1, $2)",
			[]any{attempt, v.address}, &a.outcome, &a.code, &a.device)
	}
	return a
}

func (g *simulatedGate) signIn(v visit, t *tally) {
	t.signIns++
	device, used := g.devices[browser{v.person, v.place}]
	if v.newBrowser {
		device = nil
	} else if !used && !g.startsUnknown {
		device = g.remember(v) // A browser that was known from the start is stored when it is first needed.
	}
	defer func() { g.devices[browser{v.person, v.place}] = device }()

	for _, right := range v.passwords {
		a := g.try(v, device, right)
		if a.outcome == "besieged" {
			if code := g.text("SELECT latch.request_code($1, $2)", loginOf(v.person), v.address); code != nil {
				t.sieged++
				device = g.redeem(v, code)
				a = g.try(v, device, right)
			}
		}
		switch a.outcome {
		case "compare": // A typo.
		case "signed_in":
			device = cmp.Or(a.device, device)
			return
		case "confirm":
			t.asked++
			if device != nil {
				t.knownDevicesAsked++
			}
			device = g.redeem(v, a.code)
			return
		default:
			t.refused++
			return
		}
	}
	// They reset the password, after which only this browser is known.
	g.call(pgtest.App, "SELECT latch.reset_login($1)", []any{loginOf(v.person)})
	for _, where := range []place{home, work, phone} {
		g.devices[browser{v.person, where}] = nil
	}
	device = g.remember(v)
}

func (g *simulatedGate) guess(v visit, t *tally) {
	t.guesses++
	a := g.try(v, nil, v.passwords[0])
	if a.outcome == "compare" {
		t.compared++
	}
	if a.outcome != "confirm" && a.outcome != "signed_in" {
		return
	}
	t.compared++
	t.found++
	switch {
	case a.outcome == "signed_in":
		t.taken++
	case v.readsMail:
		g.redeem(v, a.code)
		t.taken++
	case g.try(v, nil, true).outcome == "signed_in": // The first try must have earned nothing.
		t.taken++
	}
}

// setSiteLimit takes effect at a midnight, so that the windows are the hours of the clock.
func (g *simulatedGate) setSiteLimit(midnight time.Duration, limit int) {
	g.now = midnight
	g.call(pgtest.Admin, "UPDATE latch.policies SET site_limit = $1 WHERE name = 'login'", []any{limit})
}

// run plays visits that are later than those of the last run.
func (g *simulatedGate) run(visits []visit) (t tally) {
	for _, v := range visits {
		if g.visits++; g.visits%20_000 == 1000 {
			g.db.Exec(pgtest.Superuser, "VACUUM ANALYZE latch.attempt_log, latch.budgets, latch.quotas, latch.devices") // Autovacuum keeps real time.
		}
		g.now = max(g.now, v.at)
		if v.honest {
			g.signIn(v, &t)
		} else {
			g.guess(v, &t)
		}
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
