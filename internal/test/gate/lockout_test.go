package gate

import (
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/pglatch/pglatch/db"
	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/pgtest"
)

func TestFifthIsComparedAndLatches(t *testing.T) {
	t.Parallel()
	g := newGate(t)
	for range 4 {
		claim := g.fail(1, try{login: bob})
		check.Equal(t, "an early attempt paused", claim.Latched || claim.LockedUntil != nil || claim.LockedFor != nil, false)
	}
	before := g.now()
	fifth := g.fail(1, try{login: bob})
	if !fifth.Latched || fifth.LockedUntil.Before(before.Add(pause)) || fifth.LockedUntil.After(g.now().Add(pause)) {
		t.Fatalf("the fifth must latch for 15 minutes: %+v", fifth)
	}
	sixth := g.expect("locked", try{login: bob})
	check.Equal(t, "latched", sixth.Latched, false)
	check.Equal(t, "same end", sixth.LockedUntil.Equal(*fifth.LockedUntil), true)
	g.wantWait("locked_for", sixth.LockedFor, pause)
	check.Equal(t, "retry_after", sixth.RetryAfter, nil)
	check.Equal(t, "message", sixth.Message, fifth.Message)
	g.fail(1, try{login: "ada@x.test"})
}

func TestUnknownLoginsLockLikeAccounts(t *testing.T) {
	t.Parallel()
	g := newGate(t)
	g.Exec(pgtest.Admin, "SELECT latch.add_account($1, '$argon2id$v=19$m=19456,t=2,p=1$c2FsdHNhbHQ$aGFzaGhhc2g', 'argon2id m=19456,t=2,p=1')", bob)
	for _, login := range []string{bob, "nobody@x.test"} {
		g.exhaust(5, "locked", try{login: login, ip: home})
		g.expect("locked", try{login: login, ip: away})
	}
}

func TestLockEndsOnTimeWithAFullWindow(t *testing.T) {
	t.Parallel()
	g := newGate(t)
	a := try{login: bob, ip: home}
	for range 3 {
		g.fail(5, a)
		g.Elapse(pause - 30*time.Second)
		for range 4 {
			g.expect("locked", a)
		}
		check.Equal(t, "failures", g.status(bob).Failures, 5)
		g.Elapse(30 * time.Second)
	}
	g.fail(4, a)
	g.signIn(a)
	g.exhaust(5, "locked", a)
}

func TestSuccessClearsAtEveryCount(t *testing.T) {
	t.Parallel()
	g := newGate(t)
	for wrong := range 5 {
		g.fail(wrong, try{login: bob})
		g.signIn(try{login: bob})
		check.Equal(t, "budgets left", g.Count("latch.budgets"), 0)
	}
}

func TestAttemptClearsOnceWithinFiveMinutes(t *testing.T) {
	t.Parallel()
	g := newGate(t)
	a := try{login: bob, ip: home}
	first, second := g.fail(1, a), g.fail(1, a)
	g.Elapse(4*time.Minute + 30*time.Second)
	check.Equal(t, "in time", g.clear(first), true)
	g.fail(2, a)
	check.Equal(t, "again", g.clear(first), false)
	g.Elapse(30 * time.Second)
	check.Equal(t, "late", g.clear(second), false)
	check.Equal(t, "invented", g.clear(db.Claim{Attempt: new(uuid.New())}), false)
	check.Equal(t, "null", pgtest.Value[bool](g.DB, pgtest.App, "SELECT latch.clear_login_attempt(NULL)"), false)
	check.Equal(t, "quota left", *g.exhaust(3, "locked", a).RateRemaining, 3)

	refused := pgtest.Value[uuid.UUID](g.DB, pgtest.Owner, "SELECT id FROM latch.attempt_log WHERE NOT compared")
	check.Equal(t, "refused", g.clear(db.Claim{Attempt: &refused}), false)
}

func TestIdleFailuresAreForgotten(t *testing.T) {
	t.Parallel()
	g := newGate(t)
	g.fail(3, try{login: bob})
	g.Elapse(23 * time.Hour)
	g.fail(1, try{login: bob})
	g.Elapse(23 * time.Hour)
	check.Equal(t, "failures", g.status(bob).Failures, 4)
	g.Elapse(time.Hour)
	g.exhaust(5, "locked", try{login: bob})
}

func TestSteppedBackoff(t *testing.T) {
	t.Parallel()
	g := newGate(t)
	g.SetLoginPolicy("delays = '{0,0,2 min,8 min,30 min,120 min}', restarts = false, reveals_wait = true")
	a := try{login: bob}
	g.fail(2, a)
	for _, minutes := range []int{2, 8, 30, 120, 120, 120} {
		wait := time.Duration(minutes) * time.Minute
		granted := g.fail(1, a)
		check.Equal(t, "latched", granted.Latched, true)
		check.Equal(t, "retry_after of a grant", granted.RetryAfter, nil)
		g.wantWait("retry_after", g.expect("locked", a).RetryAfter, wait)
		g.Elapse(wait)
	}
	g.signIn(a)
	g.exhaust(3, "locked", a)
}

func TestMaxFailuresBlocksUntilResetOrUnlocked(t *testing.T) {
	t.Parallel()
	g := newGate(t)
	g.SetLoginPolicy("max_failures = 7, reveals_wait = true")
	a := try{login: bob}
	for _, reopen := range []func(){func() { g.reset(bob) }, func() { g.unlock(bob) }} {
		g.exhaust(5, "locked", a)
		g.Elapse(1000 * time.Hour)
		g.prune()
		blocked := g.exhaust(2, "blocked", a)
		check.Equal(t, "retry_after", blocked.RetryAfter, nil)
		check.Equal(t, "locked_until", blocked.LockedUntil, nil)
		g.Elapse(1000 * time.Hour)
		g.prune()
		g.reset(lookAlike)
		g.expect("blocked", a)
		check.Equal(t, "state", g.status(bob).State, "blocked")
		check.Equal(t, "consecutive failures", g.status(bob).ConsecutiveFailures, 7)
		reopen()
	}
	g.fail(5, a)
	g.Elapse(pause)
	g.fail(1, a)
	g.signIn(a)
	g.exhaust(5, "locked", a)
}

func TestDryRunReportsAndComparesEverything(t *testing.T) {
	t.Parallel()
	g := newGate(t)
	g.SetLoginPolicy("enforced = false, reveals_wait = true")
	a := try{login: bob, ip: home}
	for _, step := range []struct {
		times   int
		outcome string
		try     try
	}{{5, "compare", a}, {5, "locked", a}, {2, "rate_limited", a}, {1, "invalid", try{login: " "}}} {
		for range step.times {
			claim := g.claim(step.try)
			check.Equal(t, "outcome", claim.Outcome, step.outcome)
			check.Equal(t, "compare", claim.Compare, true)
			check.Equal(t, "retry_after", claim.RetryAfter, nil)
		}
	}
	check.Equal(t, "an invalid login clears", g.clear(g.claim(try{})), true)
	check.Equal(t, "a limited login clears", g.clear(g.claim(a)), true)
	g.SetLoginPolicy("enforced = true")
	g.expect("rate_limited", a)
}

func TestExemptLogin(t *testing.T) {
	t.Parallel()
	g := newGate(t)
	g.exhaust(5, "locked", try{login: bob})
	g.setLockout(bob, false)
	g.exhaust(10, "rate_limited", try{login: bob, ip: home})
	check.Equal(t, "budgets", g.Count("latch.budgets"), 0)
	check.Equal(t, "state", g.status(bob).State, "exempt")

	g.exhaust(5, "locked", try{login: lookAlike})
	g.signIn(try{login: bob})
	g.expect("locked", try{login: lookAlike})
	g.exhaust(3, "locked", try{login: bob, policy: "pin"})

	g.unlock(bob)
	g.setLockout(bob, true)
	g.exhaust(5, "locked", try{login: bob})
}
