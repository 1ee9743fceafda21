package gate

import (
	"fmt"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/pglatch/pglatch/db"
	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/pgtest"
	"github.com/pglatch/pglatch/internal/test/servertest"
)

const lockNotAvailable = "55P03"

// storm runs n calls at once over two pools. None may fail.
func (g gate) storm(n int, call func(i int, q *db.Queries) error) {
	g.t.Helper()
	g.WaitLongForLocks()
	pools := []*db.Queries{g.as(pgtest.App), g.as(pgtest.Server)}
	servertest.Together(n, func(i int) {
		if err := call(i, pools[i%2]); err != nil {
			g.t.Error(err)
		}
	})
}

// behind starts a claim, waits until it is blocked on a lock, calls release, and returns the claim.
func (g gate) behind(a try, release func() error) db.Claim {
	g.t.Helper()
	g.WaitLongForLocks()
	var claim db.Claim
	done := make(chan error, 1)
	app := g.as(pgtest.App)
	go func() {
		var err error
		claim, err = app.ClaimLoginAttempt(g.t.Context(), a.params())
		done <- err
	}()
	for !pgtest.Value[bool](g.DB, pgtest.Superuser,
		"SELECT EXISTS (SELECT FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock')") {
		select {
		case err := <-done:
			g.t.Fatalf("the claim did not wait: %+v, %v", claim, err)
		case <-time.After(2 * time.Millisecond):
		}
	}
	check.NoError(g.t, release())
	check.NoError(g.t, <-done)
	return claim
}

func (g gate) commit(tx pgx.Tx) func() error { return func() error { return tx.Commit(g.t.Context()) } }

func TestStormIsGrantedExactlyTheLimit(t *testing.T) {
	g := newGate(t)
	g.Exec(pgtest.Admin, `INSERT INTO latch.policies (name, delays, address_limit, max_failures)
		VALUES ('pair', '{0}', NULL, NULL), ('address', '{0}', 20, NULL), ('block', '{0}', NULL, 7)`)
	token := g.remember("device")
	for _, c := range []struct {
		name             string
		granted, latched int32
		try              func(i int) try
	}{
		{"one login", 5, 1, func(int) try { return try{login: "ada"} }},
		{"one address", 5, 1, func(int) try { return try{login: "eve", ip: home} }},
		{"many spellings and addresses", 5, 1, func(i int) try { return try{login: families[0][i%6], ip: fmt.Sprint("203.0.113.", i)} }},
		{"one device", 5, 1, func(int) try { return try{login: "device", device: token} }},
		{"pair limit", 10, 0, func(int) try { return try{login: bob, ip: home, policy: "pair"} }},
		{"address limit", 20, 0, func(i int) try { return try{login: fmt.Sprint(i), ip: home, policy: "address"} }},
		{"max_failures", 7, 0, func(int) try { return try{login: bob, policy: "block"} }},
	} {
		var granted, latched atomic.Int32
		g.storm(100, func(i int, q *db.Queries) error {
			claim, err := q.ClaimLoginAttempt(t.Context(), c.try(i).params())
			if claim.Compare {
				granted.Add(1)
			}
			if claim.Latched {
				latched.Add(1)
			}
			return err
		})
		check.Equal(t, c.name+": granted", granted.Load(), c.granted)
		check.Equal(t, c.name+": latched", latched.Load(), c.latched)
	}
}

func TestStormClearsAnAttemptOnce(t *testing.T) {
	g := newGate(t)
	claim := g.fail(3, try{login: bob, ip: home})
	var successes atomic.Int32
	g.storm(20, func(_ int, q *db.Queries) error {
		cleared, err := q.ClearLoginAttempt(t.Context(), *claim.Attempt)
		if cleared {
			successes.Add(1)
		}
		return err
	})
	check.Equal(t, "successes", successes.Load(), 1)
	check.Equal(t, "rate_remaining", *g.fail(1, try{login: bob, ip: home}).RateRemaining, 7)
}

func TestStormKeepsMaxDevices(t *testing.T) {
	g := newGate(t)
	g.storm(30, func(_ int, q *db.Queries) error {
		_, err := q.RememberDevice(t.Context(), db.RememberDeviceParams{Login: bob, Policy: "login"})
		return err
	})
	check.Equal(t, "devices", g.status(bob).KnownDevices, 10)
}

func TestClaimWaitingBehindTheLastIsRefused(t *testing.T) {
	for _, c := range []struct {
		name, policy, ip string
		limit            int
		outcome          string
	}{
		{"fifth", "delays = DEFAULT", "", 5, "locked"},
		{"no row yet", "delays = '{1 hour}'", "", 1, "locked"},
		{"max_failures", "max_failures = 2", "", 2, "blocked"},
		{"pair", "pair_limit = 2, address_limit = NULL", home, 2, "rate_limited"},
		{"address", "address_limit = 2, pair_limit = NULL", home, 2, "rate_limited"},
	} {
		t.Run(c.name, func(t *testing.T) {
			g := newGate(t)
			g.SetLoginPolicy(c.policy)
			a := try{login: bob, ip: c.ip}
			g.fail(c.limit-1, a)
			tx, last := g.hold(a)
			check.Equal(t, "the last is compared", last.Compare, true)
			next := g.behind(a, g.commit(tx))
			check.Equal(t, "outcome", next.Outcome, c.outcome)
			check.Equal(t, "compare", next.Compare, false)
			check.Equal(t, "failures", int(g.status(bob).Failures), c.limit)
		})
	}
}

func TestPauseStartsAfterTheLockWait(t *testing.T) {
	for _, c := range []struct {
		name, delays string
		commits      bool
	}{
		{"behind a commit", "{0,15 min}", true},
		{"first attempt, behind a rollback", "{15 min}", false},
	} {
		t.Run(c.name, func(t *testing.T) {
			g := newGate(t)
			g.SetLoginPolicy("delays = '" + c.delays + "'")
			tx, _ := g.hold(try{login: bob})
			var released time.Time
			claim := g.behind(try{login: bob}, func() error {
				released = g.now()
				if c.commits {
					return tx.Commit(t.Context())
				}
				return tx.Rollback(t.Context())
			})
			if !claim.Latched {
				t.Fatalf("no pause: %+v", claim)
			}
			if short := released.Add(pause).Sub(*claim.LockedUntil); short > 0 {
				t.Errorf("the wait took %s off the pause", short)
			}
			check.Equal(t, "stored", g.status(bob).LockedUntil.Equal(*claim.LockedUntil), true)
		})
	}
}

func TestClaimWaitingBehindASuccessIsCounted(t *testing.T) {
	g := newGate(t)
	right := g.fail(3, try{login: bob})
	tx := g.begin(pgtest.App, pgx.ReadCommitted)
	_, err := db.New(tx).ClearLoginAttempt(t.Context(), *right.Attempt)
	check.NoError(t, err)
	check.Equal(t, "compare", g.behind(try{login: bob}, g.commit(tx)).Compare, true)
	g.exhaust(4, "locked", try{login: bob})
}

func TestOpenTransactionGivesOthersAnErrorNotAGuess(t *testing.T) {
	g := newGate(t)
	tx, _ := g.hold(try{login: bob, ip: home})
	blocked := []try{{login: bob, ip: away}, {login: lookAlike}, {login: "ada", ip: home}}
	app := g.as(pgtest.App)
	servertest.Together(9, func(i int) {
		_, err := app.ClaimLoginAttempt(t.Context(), blocked[i%3].params())
		check.Equal(t, "SQLSTATE", pgtest.SQLState(err), lockNotAvailable)
	})
	g.fail(1, try{login: "ada", ip: away})
	check.NoError(t, tx.Commit(t.Context()))
	g.exhaust(4, "locked", try{login: bob})
}

func TestStaleSnapshotRaisesASerializationFailure(t *testing.T) {
	g := newGate(t)
	for _, level := range []pgx.TxIsoLevel{pgx.RepeatableRead, pgx.Serializable} {
		for _, seen := range []int{0, 4} {
			a := try{login: fmt.Sprint(level, seen)}
			g.fail(seen, a)
			tx := g.begin(pgtest.App, level)
			_, err := tx.Exec(t.Context(), "SELECT 1")
			check.NoError(t, err)
			g.fail(5-seen, a)
			_, err = db.New(tx).ClaimLoginAttempt(t.Context(), a.params())
			check.Equal(t, a.login, pgtest.SQLState(err), "40001")
			check.NoError(t, tx.Rollback(t.Context()))
		}
	}
}
