package gate

import (
	"fmt"
	"testing"
	"time"

	"github.com/pglatch/pglatch/internal/test/pgtest"
)

const allStale = "SELECT login, network FROM latch.stale_clients"

// rightPassword finishes an attempt from a new browser, and returns the code that it earns, if any.
func (g gate) rightPassword(login, ip string) *string {
	g.t.Helper()
	return pgtest.Value[*string](g.DB, pgtest.App, "SELECT code FROM latch.finish_login_attempt($1, $2::text::inet)",
		g.fail(1, try{login: login, ip: ip}).Attempt, ip)
}

func TestAStaleClientIsNoAttackAndHidesNone(t *testing.T) {
	t.Parallel()
	g := newGate(t)
	g.signIn(try{login: "ada", ip: home})
	g.Elapse(time.Hour)
	g.claimTimes(10, try{login: "ada", ip: home})
	for range 2 {
		g.shows(allStale, "(ada,"+home+"/32)")
		g.shows(allAttacks)
		g.posts()
		g.shows("SELECT kind FROM latch.alerts UNION ALL SELECT kind FROM latch.under_attack")
		g.pruneAll()
	}
	g.Elapse(20 * time.Minute)
	g.signIn(try{login: "ada", ip: away})
	g.shows("SELECT login FROM latch.suspect_sign_ins(now() - interval '1 day')")

	g.claimTimes(10, try{login: "ada", ip: home})
	for i := range 10 {
		g.claim(try{login: "ada", ip: fmt.Sprint("198.18.0.", i)})
	}
	g.pruneAll()
	g.shows("SELECT kind, login FROM latch.under_attack", "(guessing,ada)")
	g.shows("SELECT kind, login FROM latch.attacks", "(guessing,ada)")
	g.Exec(pgtest.Admin, "SELECT latch.forget_login('ada')")
	g.shows(allStale)
}

func TestManyStaleClientsAreNoStuffing(t *testing.T) {
	t.Parallel()
	g := newGate(t)
	g.SetLoginPolicy("stuffing_logins = 3")
	for n := range 3 {
		g.signIn(try{login: fmt.Sprint("owner", n), ip: fmt.Sprint("198.18.0.", n)})
	}
	g.Elapse(time.Hour)
	for n := range 3 {
		g.claimTimes(10, try{login: fmt.Sprint("owner", n), ip: fmt.Sprint("198.18.0.", n)})
	}
	for range 2 {
		g.shows("SELECT count(*) FROM latch.stale_clients", "(3)")
		g.shows("SELECT kind FROM latch.attacks UNION ALL SELECT kind FROM latch.alerts")
		g.pruneAll()
	}
}

func TestAnIntrudersAddressIsNotTheOwnersAfterAReset(t *testing.T) {
	t.Parallel()
	for _, reset := range []string{"force_reset($1)", "force_reset($1, now() - interval '2 hours')", "reset_login($1)"} {
		for ip, want := range map[string]string{away: "(guessing)", home: "(stale)"} {
			g := newGate(t)
			g.addAccount(bob)
			g.signIn(try{login: bob, ip: home})
			g.Elapse(8 * aDay)
			g.signIn(try{login: bob, ip: away})
			g.Elapse(time.Hour)
			g.Exec(pgtest.Admin, "SELECT latch."+reset, bob)
			g.claimTimes(10, try{login: bob, ip: ip})
			g.shows("SELECT kind FROM latch.alerts UNION ALL SELECT 'stale' FROM latch.stale_clients", want)
		}
	}
}

func TestOnlyTheOwnersAddressMakesAStaleClient(t *testing.T) {
	t.Parallel()
	g := newGate(t)
	g.signIn(try{login: "elsewhere", ip: home})
	g.rightPassword("asked", away)
	g.signIn(try{login: "proxied", ip: "127.0.0.1"})
	for n := range 11 {
		g.signIn(try{login: fmt.Sprint("colleague", n), ip: "198.18.0.1"})
	}
	for login, ip := range map[string]string{"elsewhere": away, "asked": away, "proxied": "127.0.0.1", "colleague10": "198.18.0.1"} {
		g.claimTimes(10, try{login: login, ip: ip})
	}
	for range 2 {
		g.shows(allStale)
		g.shows("SELECT count(*) FROM latch.under_attack WHERE kind = 'guessing'", "(4)")
		g.pruneAll()
	}
}

func TestAPasswordWhoseCodeWasNeverEnteredIsListedApart(t *testing.T) {
	t.Parallel()
	g := newGate(t)
	const suspects = "SELECT login, got_in, advice FROM latch.suspect_sign_ins(now() - interval '1 day')"
	g.rightPassword("gave-up", home)
	g.shows(suspects)
	g.Exec(pgtest.App, "SELECT latch.redeem_code('owner', $1, '192.0.2.9')", g.rightPassword("owner", "192.0.2.9"))
	g.fail(1, try{login: "somebody", ip: away})
	g.rightPassword("known", away)
	g.signIn(try{login: "entered", ip: away})
	g.Elapse(16 * time.Minute)

	g.shows(suspects, "(entered,t,take_back)", "(gave-up,f,send_reset)", "(known,f,force_reset)")
	g.shows("SELECT login FROM latch.likely_taken(now() - interval '1 day')", "(entered)")
	g.shows("SELECT asked, entered, only_cleared, waived FROM latch.confirmations(now() - interval '1 day')", "(3,1,1,0)")
	for range 2 {
		g.shows(allActivity, "(2,1,0)")
		g.pruneAll()
	}

	// An app calls this for any change of password, which an intruder who got in can make too.
	g.Exec(pgtest.App, "SELECT latch.reset_login('known'), latch.reset_login('entered')")
	g.shows(suspects, "(entered,t,take_back)", "(gave-up,f,send_reset)", "(known,f,)")
}
