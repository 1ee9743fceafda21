package gate

import (
	"fmt"
	"math/rand/v2"
	"sync/atomic"
	"testing"
	"time"

	"github.com/pglatch/pglatch/db"
	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/pgtest"
)

const siteUsed = "SELECT used FROM latch.site_quotas WHERE policy = 'login'"

// fromHome is one try of an attack on many logins from one address.
func fromHome(i int) try { return try{login: stranger(i).login, ip: home} }

// failTenTimes waits out the first lock, and leaves the login in its second.
func (g gate) failTenTimes(login string) {
	g.t.Helper()
	g.fail(5, try{login: login})
	g.Elapse(pause)
	g.fail(5, try{login: login})
}

func TestOneAddressBesiegesOnlyItself(t *testing.T) {
	t.Parallel()
	g := newGate(t)
	g.SetLoginPolicy("site_limit = 50")
	for range 3 {
		var last db.Claim
		for i := range 50 {
			if i < 10 {
				last = g.expect("compare", fromHome(i))
			} else {
				g.expect("besieged", fromHome(i))
			}
		}
		g.shows(siteUsed, "(10)")
		g.signIn(try{login: bob, ip: away})
		g.signIn(try{login: bob, ip: home, device: g.remember(bob)})
		g.signIn(try{login: bob, ip: home, device: g.pass(bob)})
		g.clear(last)
		g.exhaust(1, "besieged", try{login: "ada", ip: "::ffff:" + home})
		g.Elapse(time.Hour)
	}
	g.shows("SELECT count(*) FROM latch.sieges", "(0)")
	g.prune()
	g.showsTo(pgtest.Owner, "SELECT count(*) FROM latch.site_addresses", "(0)")
}

func TestStormFromOneAddressIsGrantedExactlyItsPart(t *testing.T) {
	for _, c := range []struct {
		settings string
		part     int32
	}{{"site_limit = 50", 10}, {"site_limit = 259, address_limit = NULL", 25}} {
		g := newGate(t)
		g.SetLoginPolicy(c.settings)
		var granted atomic.Int32
		g.storm(80, func(i int, q *db.Queries) error {
			claim, err := q.ClaimLoginAttempt(t.Context(), try{login: stranger(i).login, ip: fmt.Sprintf("2001:db8:0:%x::1", i)}.params())
			if claim.Compare {
				granted.Add(1)
			}
			return err
		})
		check.Equal(t, "granted", granted.Load(), c.part)
		g.shows(siteUsed, fmt.Sprintf("(%d)", c.part))
		g.shows("SELECT count(*) FROM latch.sieges", "(0)")
	}
}

func TestALoginThatKeepsFailingBesiegesOnlyItself(t *testing.T) {
	t.Parallel()
	g := newGate(t)
	g.SetLoginPolicy("site_limit = 50")
	g.failTenTimes(lookAlike)
	a := try{login: bob, ip: home}
	g.expect("locked", a) // The limit applies only to an attempt that would be compared.
	g.Elapse(pause)
	before := g.rowsStored()
	check.Equal(t, "needs_pass", g.expect("besieged", a).NeedsPass, true)
	check.Equal(t, "rows", g.rowsStored(), before)
	g.shows(siteUsed, "(10)")
	g.signIn(try{login: "ada", ip: home})

	g.setLockout(bob, false)
	g.signIn(a)
	g.setLockout(bob, true)
	g.Elapse(day - time.Hour)
	g.expect("besieged", a)
	g.Elapse(time.Hour)
	g.signIn(a)

	g.failTenTimes(bob)
	g.Elapse(pause)
	g.signIn(try{login: bob, device: g.pass(bob)})
	g.signIn(a)
	g.shows("SELECT count(*) FROM latch.sieges", "(0)")
}

func TestClientsWithAStalePasswordSeldomBesiegeTheSite(t *testing.T) {
	t.Parallel()
	g := newGate(t)
	g.SetLoginPolicy("site_limit = 50")
	random := rand.New(rand.NewPCG(1, 1))
	var begins []int
	for range 10 {
		begins = append(begins, random.IntN(120))
	}
	// Every client has had its ten tries within three hours. Longer steps then cover the rest of the day.
	besieged := 0
	for now, step := 0, 1; now < 24*60; now += step {
		if now >= 180 {
			step = 60
		}
		g.Exec(pgtest.App, `SELECT latch.claim_login_attempt('client' || n, inet '10.0.0.0' + n)
			FROM unnest($1::integer[]) WITH ORDINALITY c (begins, n) WHERE begins <= $2`, begins, now)
		besieged += step * g.Count("latch.site_quotas WHERE besieged_until IS NOT NULL")
		g.Elapse(time.Duration(step) * time.Minute)
	}
	t.Logf("under siege for %d minutes of the day", besieged)
	check.Equal(t, "under siege for less than a twentieth of the day", besieged < 24*60/20, true)
	g.shows("SELECT count(*) FROM latch.attempts WHERE compared", "(100)")

	for n := range 10 {
		owner := try{login: fmt.Sprint("client", n+1), ip: fmt.Sprint("10.0.0.", n+1)}
		g.expect("besieged", owner)
		owner.device = g.redeem(owner, g.request(owner))
		g.right("signed_in", owner)
	}
}

func TestStormIsNotRefusedWhileTheSiteLimitChanges(t *testing.T) {
	g := newGate(t)
	g.SetLoginPolicy("site_limit = 1000")
	admin := g.Pool(pgtest.Admin)
	var uncleared, changes atomic.Int32
	g.storm(200, func(i int, q *db.Queries) error {
		claim, err := q.ClaimLoginAttempt(t.Context(), stranger(i).params())
		if err != nil || !claim.Compare {
			t.Errorf("claim %d: %s, %v", i, claim.Outcome, err)
			return nil
		}
		uncleared.Add(1)
		if i%20 == 0 {
			if _, err = admin.Exec(t.Context(), "UPDATE latch.policies SET site_limit = site_limit + 7 WHERE name = 'login'"); err == nil {
				changes.Add(1)
			}
		} else if i%3 == 0 {
			if _, err = q.ClearLoginAttempt(t.Context(), *claim.Attempt); err == nil {
				uncleared.Add(-1)
			}
		}
		return err
	})
	check.Equal(t, "the limit changed", changes.Load() > 0, true)
	g.shows(siteUsed, fmt.Sprintf("(%d)", uncleared.Load()))
	g.shows("SELECT count(*) FROM latch.sieges", "(0)")
}

func TestAClaimThatWaitsForANewSiteLimitIsCounted(t *testing.T) {
	t.Parallel()
	g := newGate(t)
	g.SetLoginPolicy("site_limit = 5")
	g.spray(0, 2)
	tx := g.begin(pgtest.Admin, "")
	_, err := tx.Exec(t.Context(), "UPDATE latch.policies SET site_limit = 6 WHERE name = 'login'")
	check.NoError(t, err)
	check.Equal(t, "outcome", g.behind(stranger(2), func() error { return tx.Commit(t.Context()) }).Outcome, "compare")
	g.spray(3, 3)
	g.expect("besieged", stranger(6))
}

func TestUnlockingLiftsEachKindOfSiege(t *testing.T) {
	t.Parallel()
	g := newGate(t)
	g.SetLoginPolicy("site_limit = 31")
	g.failTenTimes(bob)
	g.Elapse(pause)
	for i := range 20 {
		g.fail(1, fromHome(i))
		if i == 9 {
			g.expect("besieged", fromHome(99))
			g.Exec(pgtest.Support, "SELECT latch.unlock_address($1::text::inet)", home)
		}
	}
	g.spray(30, 1)
	g.expect("besieged", stranger(31))

	g.Exec(pgtest.Admin, "SELECT latch.unlock_all()")
	for _, a := range []try{stranger(31), fromHome(99), {login: bob}} {
		g.signIn(a)
	}
	g.shows("SELECT used, besieged_until FROM latch.site_quotas WHERE policy = 'login'", "(0,)")
}
