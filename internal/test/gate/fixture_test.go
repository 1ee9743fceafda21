package gate

import (
	"errors"
	"net/netip"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/pglatch/pglatch/db"
	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/pgtest"
)

const (
	bob       = "bob@x.test"
	lookAlike = "Bob@x.test"
	home      = "192.0.2.1"
	away      = "198.51.100.1"
	pause     = 15 * time.Minute
)

// gate is one test's database. Its methods fail the test on any error.
type gate struct {
	*pgtest.DB
	t     *testing.T
	began time.Time
}

func newGate(t *testing.T) gate { return gate{pgtest.New(t), t, time.Now()} }

// try is what a caller passes to the claim. Empty fields are left to their defaults.
type try struct{ login, ip, device, policy string }

func (a try) params() db.ClaimLoginAttemptParams {
	params := db.ClaimLoginAttemptParams{Login: a.login, Policy: "login"}
	if a.ip != "" {
		params.ClientIP = new(netip.MustParseAddr(a.ip))
	}
	if a.device != "" {
		params.DeviceToken = &a.device
	}
	if a.policy != "" {
		params.Policy = a.policy
	}
	return params
}

func (g gate) as(role pgtest.Role) *db.Queries { return db.New(g.Pool(role)) }

func (g gate) claim(a try) db.Claim {
	g.t.Helper()
	claim, err := g.as(pgtest.App).ClaimLoginAttempt(g.t.Context(), a.params())
	check.NoError(g.t, err)
	if claim.Compare != (claim.Attempt != nil) {
		g.t.Fatalf("an attempt must come with compare, and only then: %+v", claim)
	}
	return claim
}

// claimTimes claims n times and clears none, whatever the answers are.
func (g gate) claimTimes(n int, a try) {
	g.t.Helper()
	for range n {
		g.claim(a)
	}
}

// expect claims once under an enforced policy.
func (g gate) expect(outcome string, a try) db.Claim {
	g.t.Helper()
	claim := g.claim(a)
	if claim.Outcome != outcome || claim.Compare != (outcome == "compare") {
		g.t.Fatalf("%+.60q: outcome %s, compare %t; want %s", a, claim.Outcome, claim.Compare, outcome)
	}
	return claim
}

// fail makes n wrong guesses that must all be compared, and returns the last.
func (g gate) fail(n int, a try) (last db.Claim) {
	g.t.Helper()
	for range n {
		last = g.expect("compare", a)
	}
	return last
}

// exhaust shows that exactly n more guesses are compared, and why the next is not.
func (g gate) exhaust(n int, refusal string, a try) db.Claim {
	g.t.Helper()
	g.fail(n, a)
	return g.expect(refusal, a)
}

func (g gate) clear(claim db.Claim) bool {
	g.t.Helper()
	cleared, err := g.as(pgtest.App).ClearLoginAttempt(g.t.Context(), *claim.Attempt)
	check.NoError(g.t, err)
	return cleared
}

func (g gate) signIn(a try) {
	g.t.Helper()
	if !g.clear(g.expect("compare", a)) {
		g.t.Fatalf("%+q: the attempt did not clear", a)
	}
}

func (g gate) remember(login string) string {
	g.t.Helper()
	token, err := g.as(pgtest.App).RememberDevice(g.t.Context(), db.RememberDeviceParams{Login: login, Policy: "login"})
	check.NoError(g.t, err)
	return token
}

func (g gate) reset(login string) {
	g.t.Helper()
	check.NoError(g.t, g.as(pgtest.App).ResetLogin(g.t.Context(), db.ResetLoginParams{Login: login, Policy: "login"}))
}

func (g gate) unlock(login string) bool {
	g.t.Helper()
	changed, err := g.as(pgtest.Support).UnlockLogin(g.t.Context(), db.UnlockLoginParams{Login: login, Policy: "login"})
	check.NoError(g.t, err)
	return changed
}

func (g gate) setLockout(login string, enabled bool) {
	g.t.Helper()
	check.NoError(g.t, g.as(pgtest.Admin).SetLockoutEnabled(g.t.Context(), db.SetLockoutEnabledParams{Login: login, Enabled: enabled, Policy: "login"}))
}

func (g gate) status(login string) db.Status {
	g.t.Helper()
	status, err := g.as(pgtest.Monitor).LoginStatus(g.t.Context(), db.LoginStatusParams{Login: login, Policy: "login"})
	check.NoError(g.t, err)
	return status
}

func (g gate) prune() int64 {
	g.t.Helper()
	removed, err := g.as(pgtest.App).Prune(g.t.Context())
	check.NoError(g.t, err)
	return removed
}

func (g gate) now() time.Time {
	g.t.Helper()
	return pgtest.Value[time.Time](g.DB, pgtest.App, "SELECT clock_timestamp()")
}

// startHoursAt makes the summaries count their hours and half days from a moment, and not from midnight UTC. Seeded
// traffic then falls into the same ones at any time of day.
func (g gate) startHoursAt(origin time.Time) {
	g.t.Helper()
	literal := "timestamptz '" + origin.Format(time.RFC3339Nano) + "'"
	moved := strings.NewReplacer(", 'epoch')", ", "+literal+")", "('epoch', t.at)", "('epoch', t.at - "+literal+")")
	for _, definition := range pgtest.Values[string](g.DB, pgtest.Owner,
		`SELECT pg_get_functiondef(oid) FROM pg_proc WHERE pronamespace = 'latch'::regnamespace AND prosrc LIKE '%''epoch''%'`) {
		g.Exec(pgtest.Owner, moved.Replace(definition))
	}
}

// begin opens a transaction that is rolled back when the test ends.
func (g gate) begin(role pgtest.Role, level pgx.TxIsoLevel) pgx.Tx {
	g.t.Helper()
	tx, err := g.Pool(role).BeginTx(g.t.Context(), pgx.TxOptions{IsoLevel: level})
	check.NoError(g.t, err)
	g.t.Cleanup(func() { _ = tx.Rollback(g.t.Context()) })
	return tx
}

// hold claims in a transaction and leaves it open, with its row locks.
func (g gate) hold(a try) (pgx.Tx, db.Claim) {
	g.t.Helper()
	tx := g.begin(pgtest.App, pgx.ReadCommitted)
	claim, err := db.New(tx).ClaimLoginAttempt(g.t.Context(), a.params())
	check.NoError(g.t, err)
	return tx, claim
}

// wantWait expects a wait, less at most the real time that the test has taken so far.
func (g gate) wantWait(what string, got *int32, want time.Duration) {
	g.t.Helper()
	if got == nil {
		g.t.Fatalf("%s: null, want %s", what, want)
	}
	if wait := time.Duration(*got) * time.Second; wait > want || wait < max(time.Second, want-time.Since(g.began)) {
		g.t.Errorf("%s: got %s, want %s", what, wait, want)
	}
}

func wantMisuse(t *testing.T, what string, err error, code string) {
	t.Helper()
	if failure, ok := errors.AsType[*pgconn.PgError](err); !ok || failure.Code != code || failure.Hint == "" {
		t.Errorf("%s: got %v, want %s with a hint", what, err, code)
	}
}

// shows checks the rows that a monitor reads, as PostgreSQL prints records, in byte order.
func (g gate) shows(query string, want ...string) {
	g.t.Helper()
	g.showsTo(pgtest.Monitor, query, want...)
}

func (g gate) showsTo(role pgtest.Role, query string, want ...string) {
	g.t.Helper()
	got := pgtest.Values[string](g.DB, role, `SELECT r::text COLLATE "C" FROM (`+query+`) r ORDER BY 1`)
	if strings.Join(got, "\n") != strings.Join(want, "\n") {
		g.t.Errorf("%s\n got %q\nwant %q", query, got, want)
	}
}

func (g gate) refuses(role pgtest.Role, sql, state string) {
	g.t.Helper()
	if _, err := g.Pool(role).Exec(g.t.Context(), sql); pgtest.SQLState(err) != state {
		g.t.Errorf("as %s: %s: want %s, got %v", role, sql, state, err)
	}
}
