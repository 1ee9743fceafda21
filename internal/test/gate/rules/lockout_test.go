package rules

import (
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/pglatch/pglatch/db"
	"github.com/pglatch/pglatch/internal/test/pgtest"
)

func TestFifthIsComparedAndLatches(t *testing.T) {
	g := newGate(t)
	for range 4 {
		claim := g.fail(1, try{login: bob})
		equal(t, "an early attempt paused", claim.Latched || claim.LockedUntil != nil || claim.LockedFor != nil, false)
	}
	before := g.now()
	fifth := g.fail(1, try{login: bob})
	if !fifth.Latched || fifth.LockedUntil.Before(before.Add(pause)) || fifth.LockedUntil.After(g.now().Add(pause)) {
		t.Fatalf("the fifth must latch for 15 minutes: %+v", fifth)
	}
	sixth := g.expect("locked", try{login: bob})
	equal(t, "latched", sixth.Latched, false)
	equal(t, "same end", sixth.LockedUntil.Equal(*fifth.LockedUntil), true)
	wantWait(t, "locked_for", sixth.LockedFor, pause)
	equal(t, "retry_after", sixth.RetryAfter, nil)
	equal(t, "message", sixth.Message, fifth.Message)
	g.fail(1, try{login: "ada@x.test"})
}

func TestUnknownLoginsLockLikeAccounts(t *testing.T) {
	g := newGate(t)
	g.Exec(pgtest.Admin, "SELECT latch.add_account($1, '$argon2id$v=19$m=19456,t=2,p=1$c2FsdHNhbHQ$aGFzaGhhc2g', 'argon2id')", bob)
	for _, login := range []string{bob, "nobody@x.test"} {
		g.exhaust(5, "locked", try{login: login, ip: home})
		g.expect("locked", try{login: login, ip: away})
	}
}

func TestLockEndsOnTimeWithAFullWindow(t *testing.T) {
	g := newGate(t)
	a := try{login: bob, ip: home}
	for range 3 {
		g.fail(5, a)
		g.Elapse(pause - 30*time.Second)
		for range 4 {
			g.expect("locked", a)
		}
		equal(t, "failures", g.status(bob).Failures, 5)
		g.Elapse(30 * time.Second)
	}
	g.fail(4, a)
	g.signIn(a)
	g.exhaust(5, "locked", a)
}

func TestSuccessClearsAtEveryCount(t *testing.T) {
	g := newGate(t)
	for wrong := range 5 {
		g.fail(wrong, try{login: bob})
		g.signIn(try{login: bob})
		equal(t, "budgets left", g.rows("budgets"), 0)
	}
}

func TestAttemptClearsOnceWithinFiveMinutes(t *testing.T) {
	g := newGate(t)
	a := try{login: bob, ip: home}
	first, second := g.fail(1, a), g.fail(1, a)
	g.Elapse(4*time.Minute + 30*time.Second)
	equal(t, "in time", g.clear(first), true)
	g.fail(2, a)
	equal(t, "again", g.clear(first), false)
	g.Elapse(30 * time.Second)
	equal(t, "late", g.clear(second), false)
	equal(t, "invented", g.clear(db.Claim{Attempt: new(uuid.New())}), false)
	equal(t, "null", pgtest.Value[bool](g.DB, pgtest.App, "SELECT latch.clear_login_attempt(NULL)"), false)
	equal(t, "quota left", *g.exhaust(3, "locked", a).RateRemaining, 3)

	refused := pgtest.Value[uuid.UUID](g.DB, pgtest.Owner, "SELECT id FROM latch.attempt_log WHERE NOT compared")
	equal(t, "refused", g.clear(db.Claim{Attempt: &refused}), false)
}

func TestIdleFailuresAreForgotten(t *testing.T) {
	g := newGate(t)
	g.fail(3, try{login: bob})
	g.Elapse(23 * time.Hour)
	g.fail(1, try{login: bob})
	g.Elapse(23 * time.Hour)
	equal(t, "failures", g.status(bob).Failures, 4)
	g.Elapse(time.Hour)
	g.exhaust(5, "locked", try{login: bob})
}

func TestSteppedBackoff(t *testing.T) {
	g := newGate(t)
	g.setPolicy("delays = '{0,0,2 min,8 min,30 min,120 min}', restarts = false, reveals_wait = true")
	a := try{login: bob}
	g.fail(2, a)
	for _, minutes := range []int{2, 8, 30, 120, 120, 120} {
		wait := time.Duration(minutes) * time.Minute
		granted := g.fail(1, a)
		equal(t, "latched", granted.Latched, true)
		equal(t, "retry_after of a grant", granted.RetryAfter, nil)
		wantWait(t, "retry_after", g.expect("locked", a).RetryAfter, wait)
		g.Elapse(wait)
	}
	g.signIn(a)
	g.exhaust(3, "locked", a)
}

func TestMaxFailuresBlocksUntilResetOrUnlocked(t *testing.T) {
	g := newGate(t)
	g.setPolicy("max_failures = 7, reveals_wait = true")
	a := try{login: bob}
	for _, reopen := range []func(){func() { g.reset(bob) }, func() { g.unlock(bob) }} {
		g.exhaust(5, "locked", a)
		g.Elapse(1000 * time.Hour)
		g.prune()
		blocked := g.exhaust(2, "blocked", a)
		equal(t, "retry_after", blocked.RetryAfter, nil)
		equal(t, "locked_until", blocked.LockedUntil, nil)
		g.Elapse(1000 * time.Hour)
		g.prune()
		g.reset(lookAlike)
		g.expect("blocked", a)
		equal(t, "state", g.status(bob).State, "blocked")
		equal(t, "consecutive failures", g.status(bob).ConsecutiveFailures, 7)
		reopen()
	}
	g.fail(5, a)
	g.Elapse(pause)
	g.fail(1, a)
	g.signIn(a)
	g.exhaust(5, "locked", a)
}

func TestDryRunReportsAndComparesEverything(t *testing.T) {
	g := newGate(t)
	g.setPolicy("enforced = false, reveals_wait = true")
	a := try{login: bob, ip: home}
	for _, step := range []struct {
		times   int
		outcome string
		try     try
	}{{5, "compare", a}, {5, "locked", a}, {2, "rate_limited", a}, {1, "invalid", try{login: " "}}} {
		for range step.times {
			claim := g.claim(step.try)
			equal(t, "outcome", claim.Outcome, step.outcome)
			equal(t, "compare", claim.Compare, true)
			equal(t, "retry_after", claim.RetryAfter, nil)
		}
	}
	equal(t, "an invalid login clears", g.clear(g.claim(try{})), true)
	equal(t, "a limited login clears", g.clear(g.claim(a)), true)
	g.setPolicy("enforced = true")
	g.expect("rate_limited", a)
}

func TestExemptLogin(t *testing.T) {
	g := newGate(t)
	g.exhaust(5, "locked", try{login: bob})
	g.setLockout(bob, false)
	g.exhaust(10, "rate_limited", try{login: bob, ip: home})
	equal(t, "budgets", g.rows("budgets"), 0)
	equal(t, "state", g.status(bob).State, "exempt")

	g.exhaust(5, "locked", try{login: lookAlike})
	g.signIn(try{login: bob})
	g.expect("locked", try{login: lookAlike})
	g.exhaust(3, "locked", try{login: bob, policy: "pin"})

	g.unlock(bob)
	g.setLockout(bob, true)
	g.exhaust(5, "locked", try{login: bob})
}
