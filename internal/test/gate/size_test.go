package gate

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/pglatch/pglatch/db"
	"github.com/pglatch/pglatch/internal/store"
	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/pgtest"
)

// Each of these adds $2 rows, named after $1, that were made $3 ago.
const (
	addBudgets = `
INSERT INTO latch.budgets (login_key, policy, device_id, spellings, failures, streak, last_failure_at)
SELECT $1::text || n, 'login', 0, ARRAY[ROW($1 || n, 1, 1, at)::latch.spelling_failures], 1, 1, at
FROM generate_series(1, $2::integer) n, (SELECT now() - $3::interval) made (at)`
	addAttempts = `
INSERT INTO latch.attempt_log (at, xact, policy, login, login_key, device_id, outcome, compared, latched)
SELECT now() - $3::interval, '1', 'login', $1::text || n, $1 || n, 0, 'compare', true, false
FROM generate_series(1, $2::integer) n`
	addChallenges = `
INSERT INTO latch.challenges (token_hash, expires_at)
SELECT convert_to($1::text || n, 'UTF8'), now() - $3::interval + interval '5 minutes' FROM generate_series(1, $2::integer) n`
	addMail = `
INSERT INTO latch.mail (kind, recipient, email_key, state, due_at)
SELECT 'sign_up', $1::text || n, $1 || n, 'sent', now() - $3::interval FROM generate_series(1, $2::integer) n`
	addActions = `
INSERT INTO latch.admin_actions (action, policy, login, login_key, at)
SELECT 'unlock_login', 'login', $1::text || n, $1 || n, now() - $3::interval FROM generate_series(1, $2::integer) n`
)

const day = 24 * time.Hour

func (g gate) add(rows, name string, count int, age time.Duration) {
	g.t.Helper()
	g.Exec(pgtest.Owner, rows, name, count, age)
}

func (g gate) pages(table string) int {
	return pgtest.Value[int](g.DB, pgtest.Owner, "SELECT pg_relation_size($1::text) / 8192", table)
}

// pruneLoop is the documented loop. It calls between after each call that removed something.
func (g gate) pruneLoop(function string, between func(call int)) (buffers int) {
	g.t.Helper()
	for call := range 20 {
		var removed int
		buffers += g.Buffers(pgtest.Admin, "SELECT latch."+function+"()", &removed)
		if removed == 0 {
			return buffers
		}
		between(call)
	}
	g.t.Fatalf("%s has not returned 0 in 20 calls", function)
	return 0
}

func TestThePruneLoopEndsWhileRowsKeepExpiring(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		function, table, rows string
		lifetime              time.Duration
	}{
		{"prune", "budgets", addBudgets, day},
		{"prune", "attempt_log", addAttempts, 30 * day},
		{"prune_accounts", "challenges", addChallenges, 5 * time.Minute},
		{"prune_accounts", "mail", addMail, 7 * day},
	} {
		t.Run(c.table, func(t *testing.T) {
			t.Parallel()
			g := newGate(t)
			g.add(c.rows, "old", 5_001, c.lifetime)
			g.pruneLoop(c.function, func(call int) { g.add(c.rows, fmt.Sprint("new", call, "-"), 1, c.lifetime) })
			check.Equal(t, "left of what had expired", g.Count("latch."+c.table+` t WHERE t::text ~ 'old\d|x6f6c64'`), 0)
		})
	}
}

func TestALoopThatJoinsARunRemovesWhatExpiredBeforeIt(t *testing.T) {
	t.Parallel()
	g := newGate(t)
	g.add(addBudgets, "first", 1, day)
	check.Equal(t, "removed by a lone call", g.prune(), 1)
	g.add(addBudgets, "second", 1, day)
	g.pruneLoop("prune", func(int) {})
	check.Equal(t, "budgets", g.Count("latch.budgets"), 0)
}

func TestPruneReadsLiveCountersAtMostTwiceARun(t *testing.T) {
	buffers := func(live int) (read, livePages int) {
		g := newGate(t)
		g.Exec(pgtest.Owner, "ALTER TABLE latch.budgets SET (autovacuum_enabled = false)")
		g.add(addBudgets, "live", live, 0)
		livePages = g.pages("latch.budgets")
		g.add(addBudgets, "old", 20_001, day)
		read = g.pruneLoop("prune", func(int) {})
		check.Equal(t, "budgets", g.Count("latch.budgets"), live)
		return read, livePages
	}
	alone, _ := buffers(0)
	if amongLive, pages := buffers(20_000); amongLive-alone > pages*5/2 {
		t.Errorf("%d pages of live budgets cost %d more buffers", pages, amongLive-alone)
	}
}

func TestPruneDoesNotRereadThePoliciesThatKeepAttemptsLonger(t *testing.T) {
	buffers := func(kept int) int {
		g := newGate(t)
		g.Exec(pgtest.Admin, "UPDATE latch.policies SET keep_attempts = '1 day' WHERE name = 'pin'")
		g.add(addAttempts, "kept", kept, 2*day)
		g.pruneLoop("prune", func(int) {})
		g.fail(1, try{login: bob, policy: "pin"})
		g.Exec(pgtest.Owner, "UPDATE latch.attempt_log SET at = at - interval '1 day' WHERE policy = 'pin'")
		read := g.pruneLoop("prune", func(int) {})
		check.Equal(t, "attempts", g.Count("latch.attempt_log"), kept)
		return read
	}
	// Those attempts fill about 300 pages.
	if alone, amongKept := buffers(0), buffers(20_000); amongKept-alone > 100 {
		t.Errorf("removing one attempt read %d buffers, and %d among those of another policy", alone, amongKept)
	}
}

func TestAFailingLayerDoesNotStopTheOtherFromBeingPruned(t *testing.T) {
	t.Parallel()
	g := newGate(t)
	g.add(addBudgets, "old", 1, day)
	removed, err := store.Prune(t.Context(), db.New(g.Pool(pgtest.App)))
	check.Equal(t, "the accounts layer's error", pgtest.SQLState(err), "42501")
	check.Equal(t, "removed", removed, 1)
}

func TestWorkOnOneLoginDoesNotReadTheTables(t *testing.T) {
	const others = 20_000
	g := newGate(t)
	g.Exec(pgtest.Admin, "SELECT latch.add_account($1, NULL, NULL)", bob)
	g.fail(3, try{login: bob, ip: home})
	for _, rows := range []string{addAttempts, addBudgets, addChallenges, addMail, addActions} {
		g.add(rows, "other", others, 0)
	}
	// The smallest of those tables has over 100 pages, and the log over 300.
	for _, c := range []struct {
		role pgtest.Role
		call string
		most int
	}{
		{pgtest.App, "reset_login('bob@x.test')", 115},
		{pgtest.Admin, "forget_login('bob@x.test')", 130},
		{pgtest.Admin, "prune_accounts()", 100},
		{pgtest.Admin, "remove_account('bob@x.test')", 740}, // It visits each of five policies twice.
	} {
		if read := g.Buffers(c.role, "SELECT latch."+c.call); read > c.most {
			t.Errorf("%s read %d buffers, want at most %d", c.call, read, c.most)
		}
	}
	check.Equal(t, "attempts", g.Count("latch.attempt_log"), others)
}

func TestRemoveAccountErasesOldAttemptsBeforeItLocksTheAccount(t *testing.T) {
	t.Parallel()
	g := newGate(t)
	g.Exec(pgtest.Admin, "SELECT latch.add_account($1, NULL, NULL)", bob)
	g.fail(1, try{login: bob})
	g.Elapse(time.Hour)
	// With both held, the error names the one that it asked for first.
	holder := g.begin(pgtest.Owner, pgx.ReadCommitted)
	_, err := holder.Exec(t.Context(), "SELECT FROM latch.accounts, latch.attempt_log FOR UPDATE")
	check.NoError(t, err)
	_, err = g.Pool(pgtest.Admin).Exec(t.Context(), "SELECT latch.remove_account($1)", bob)
	if failure, ok := errors.AsType[*pgconn.PgError](err); !ok || !strings.Contains(failure.Where, "attempt_log") {
		t.Errorf("got %#v, want a wait for the attempt", err)
	}
}

func TestRevokingAllDevicesMakesNoSignInWait(t *testing.T) {
	t.Parallel()
	g := newGate(t)
	g.SetLoginPolicy("max_devices = 1")
	token := g.remember(bob)
	g.remember("ada")
	revoking := g.begin(pgtest.Admin, pgx.ReadCommitted)
	_, err := db.New(revoking).RevokeAllDevices(t.Context(), "login")
	check.NoError(t, err)

	// However long it takes, nothing meets a lock.
	g.signIn(try{login: bob, ip: home, device: token})
	g.reset("ada")
	check.NoError(t, revoking.Commit(t.Context()))

	check.Equal(t, "the revoked device is known", g.claim(try{login: bob, device: token}).KnownDevice, false)
	check.Equal(t, "known devices", g.status(bob).KnownDevices, 0)
	g.showsTo(pgtest.Admin, "SELECT latch.revoke_all_devices()", "(0)")
	fresh := g.remember("ada")
	g.pruneLoop("prune", func(int) {})
	check.Equal(t, "devices after pruning", g.Count("latch.devices"), 1)
	check.Equal(t, "a new device is known", g.claim(try{login: "ada", device: fresh}).KnownDevice, true)
}
