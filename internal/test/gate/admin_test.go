package gate

import (
	"fmt"
	"strings"
	"testing"

	"github.com/pglatch/pglatch/db"
	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/pgtest"
)

// tablesHolding names each table in which any column contains the text, in any case or as bytes.
func (g gate) tablesHolding(text string) string {
	g.t.Helper()
	var holding []string
	for _, table := range pgtest.Values[string](g.DB, pgtest.Owner, "SELECT tablename::text FROM pg_tables WHERE schemaname = 'latch' ORDER BY 1") {
		if pgtest.Value[bool](g.DB, pgtest.Owner, "SELECT EXISTS (SELECT FROM latch."+table+` whole
			WHERE strpos(lower(whole::text), lower($1)) > 0 OR strpos(whole::text, encode(convert_to($1, 'UTF8'), 'hex')) > 0)`, text) {
			holding = append(holding, table)
		}
	}
	return strings.Join(holding, " ")
}

// lockOut spends the budget and the whole quota of each caller.
func (g gate) lockOut(callers ...try) {
	g.t.Helper()
	for _, a := range callers {
		g.claimTimes(10, a)
		g.expect("rate_limited", a)
	}
}

func TestUnlockLoginLiftsEveryLimitOfTheLogin(t *testing.T) {
	t.Parallel()
	g := newGate(t)
	callers := []try{{login: bob, ip: home}, {login: lookAlike, ip: away}, {login: bob, ip: home, device: g.remember(bob)}}
	g.lockOut(callers...)
	g.fail(5, try{login: "ada"})
	check.Equal(t, "unlocked", g.unlock("BOB@X.TEST"), true)
	check.Equal(t, "unlocked again", g.unlock(bob), false)
	for _, a := range callers {
		g.signIn(a)
	}
	check.Equal(t, "the device is still known", g.knows(bob, callers[2].device), true)
	g.expect("locked", try{login: "ada"})
}

func TestAnIncidentFromGo(t *testing.T) {
	t.Parallel()
	g := newGate(t)
	device := g.remember(bob)
	g.exhaust(5, "locked", try{login: bob})

	unlocked, err := g.as(pgtest.Admin).UnlockAll(t.Context(), "login")
	check.NoError(t, err)
	check.Equal(t, "unlocked", unlocked, 1)
	revoked, err := g.as(pgtest.Admin).RevokeAllDevices(t.Context(), "login")
	check.NoError(t, err)
	check.Equal(t, "revoked", revoked, 1)
	check.Equal(t, "known_device", g.expect("compare", try{login: bob, device: device}).KnownDevice, false)
}

func TestResetLoginDropsOnlyItsOwnSpelling(t *testing.T) {
	t.Parallel()
	g := newGate(t)
	own, other := g.remember(bob), g.remember(lookAlike)
	open, othersOpen := g.fail(1, try{login: bob}), g.fail(1, try{login: lookAlike, device: other})
	g.lockOut(try{login: bob, ip: home}, try{login: bob, ip: home, device: own})
	g.fail(3, try{login: bob, policy: "pin"})
	g.reset(bob)
	check.Equal(t, "an attempt with the old password", g.clear(open), false)
	check.Equal(t, "the look-alike's attempt", g.clear(othersOpen), true)
	g.exhaust(5, "locked", try{login: bob, ip: home})
	check.Equal(t, "its device", g.knows(bob, own), false)
	check.Equal(t, "the look-alike's device", g.knows(lookAlike, other), true)
	g.expect("locked", try{login: bob, policy: "pin"})
}

func TestLoginStatusExplainsARefusal(t *testing.T) {
	t.Parallel()
	g := newGate(t)
	fresh := g.status(bob)
	check.Equal(t, "unseen", fmt.Sprintln(fresh.State, fresh.Failures, fresh.LockedUntil, fresh.LimitedAddresses, fresh.Enforced), "open 0 <nil> [] true\n")

	g.remember(bob)
	g.fail(1, try{login: lookAlike, ip: away})
	fifth := g.fail(4, try{login: bob})
	g.lockOut(try{login: bob, ip: home}, try{login: bob, ip: home, device: g.remember(bob)})
	locked := g.status(bob)
	if locked.State != "locked" {
		t.Fatalf("want a lock: %+v", locked)
	}
	check.Equal(t, "failures", locked.Failures, 5)
	check.Equal(t, "locked_until", locked.LockedUntil.Equal(*fifth.LockedUntil), true)
	check.Equal(t, "limited addresses", fmt.Sprint(locked.LimitedAddresses), "[192.0.2.1/32]")
	check.Equal(t, "known, locked and limited devices", [3]int32{locked.KnownDevices, locked.LockedDevices, locked.LimitedDevices}, [3]int32{2, 1, 1})

	g.Elapse(pause)
	over := g.status(bob)
	check.Equal(t, "afterwards", fmt.Sprintln(over.State, over.Failures, over.LockedUntil, over.LimitedAddresses, over.LockedDevices), "open 0 <nil> [] 0\n")
}

func TestForgetLoginLeavesItInNoTable(t *testing.T) {
	t.Parallel()
	g := newGate(t)
	for _, login := range []string{bob, lookAlike, "ada@x.test"} {
		g.unlock(login)
		g.setLockout(login+" ", false)
		g.fail(1, try{login: login, ip: home})
		g.fail(1, try{login: login, ip: home, device: g.remember(login)})
	}
	const everywhere = "admin_actions attempt_log budgets devices exemptions quotas"
	check.Equal(t, "before", g.tablesHolding(bob), everywhere)
	check.NoError(t, g.as(pgtest.Admin).ForgetLogin(t.Context(), db.ForgetLoginParams{Login: bob, Policy: "login"}))
	check.Equal(t, "after", g.tablesHolding(bob), "")
	check.Equal(t, "another login", g.tablesHolding("ada@x.test"), everywhere)
}
