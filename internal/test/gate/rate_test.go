package gate

import (
	"fmt"
	"net/netip"
	"testing"
	"time"

	"github.com/pglatch/pglatch/db"
	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/pgtest"
)

func TestEleventhFromOneAddressIsRateLimited(t *testing.T) {
	t.Parallel()
	g := newGate(t)
	a := try{login: bob, ip: home}
	for spent := range int32(10) {
		claim := g.claim(a)
		check.Equal(t, "compare", claim.Compare, spent < 5)
		check.Equal(t, "retry_after", claim.RetryAfter, nil)
		check.Equal(t, "rate_limit", *claim.RateLimit, 10)
		check.Equal(t, "rate_remaining", *claim.RateRemaining, 9-spent)
	}
	g.Elapse(5 * time.Minute)
	limited := g.expect("rate_limited", try{login: lookAlike, ip: home})
	g.wantWait("retry_after", limited.RetryAfter, 10*time.Minute)
	g.wantWait("rate_reset", limited.RateReset, 10*time.Minute)
	check.Equal(t, "locked_until", limited.LockedUntil, nil)
	g.expect("locked", try{login: bob, ip: away})
	g.fail(1, try{login: "ada@x.test", ip: home})
	g.Elapse(10 * time.Minute)
	check.Equal(t, "rate_remaining", *g.fail(1, a).RateRemaining, 9)
}

func TestAddressHasAHundredAPolicy(t *testing.T) {
	t.Parallel()
	g := newGate(t)
	for i := range 100 {
		g.fail(1, try{login: fmt.Sprint(i), ip: home})
	}
	limited := g.expect("rate_limited", try{login: bob, ip: home})
	g.wantWait("retry_after", limited.RetryAfter, pause)
	check.Equal(t, "the later gate's quota", *limited.RateRemaining, 10)
	check.Equal(t, "failures", g.status(bob).Failures, 0)
	g.fail(1, try{login: bob, ip: home, policy: "pin"})
	g.fail(1, try{login: bob, ip: away})
}

func TestGatesSpendInOrder(t *testing.T) {
	t.Parallel()
	g := newGate(t)
	g.SetLoginPolicy("address_limit = 4, pair_limit = 2")
	g.exhaust(2, "rate_limited", try{login: bob, ip: home})
	check.Equal(t, "failures", g.status(bob).Failures, 2)
	g.exhaust(1, "rate_limited", try{login: "ada", ip: home})
	check.Equal(t, "logged refusals", pgtest.Value[string](g.DB, pgtest.Monitor,
		"SELECT string_agg(login, ' ') FROM latch.attempts WHERE outcome = 'rate_limited' AND NOT compared"), bob)
}

func TestWhatCountsAsOneAddress(t *testing.T) {
	t.Parallel()
	g := newGate(t)
	g.SetLoginPolicy("address_limit = 1")
	network := []string{"2001:db8:0:ff:ffff:ffff:ffff:ffff", "2001:db8::1/32"}
	for i := range 50 {
		network = append(network, fmt.Sprintf("2001:db8:0:%x::%x", i*5, i))
	}
	for n, same := range [][]string{
		{"::ffff:192.0.2.1", home, "64:ff9b::192.0.2.1", "192.0.2.1/8", "::ffff:192.0.2.1/64"},
		{"::ffff:192.0.2.2", "192.0.2.2"},
		{"64:ff9b::255.255.255.255", "255.255.255.255"},
		network,
		{"2001:db8:0:100::1", "2001:db8:0:1ff::1"},
	} {
		for i, address := range same {
			check.Equal(t, "compared from "+address, pgtest.Value[bool](g.DB, pgtest.App,
				"SELECT compare FROM latch.claim_login_attempt($1, $2::text::inet)", fmt.Sprint(n, i), address), i == 0)
		}
	}
}

func TestNullAddressOrLimitSkipsARateGate(t *testing.T) {
	t.Parallel()
	g := newGate(t)
	g.SetLoginPolicy("address_limit = 1, pair_limit = 1")
	check.Equal(t, "rate_limit", g.exhaust(5, "locked", try{login: bob}).RateLimit, nil)
	g.exhaust(5, "locked", try{login: bob, device: g.remember(bob)})
	g.SetLoginPolicy("address_limit = NULL, pair_limit = NULL")
	check.Equal(t, "rate_limit", g.exhaust(5, "locked", try{login: "ada", ip: home}).RateLimit, nil)
	check.Equal(t, "quotas", g.Count("latch.quotas"), 0)
}

func TestSuccessGivesBackOneUnitOfItsOwnWindow(t *testing.T) {
	t.Parallel()
	for _, limits := range []string{"address_limit = 3, pair_limit = NULL", "address_limit = NULL, pair_limit = 3"} {
		t.Run(limits, func(t *testing.T) {
			g := newGate(t)
			g.SetLoginPolicy(limits + ", rate_window = '2 min', delays = '{0}'")
			a := try{login: bob, ip: "::ffff:" + home}
			old := g.fail(2, a)
			for range 5 {
				g.signIn(a)
			}
			g.exhaust(1, "rate_limited", a)
			g.Elapse(2 * time.Minute)
			g.fail(3, a)
			check.Equal(t, "cleared", g.clear(old), true)
			g.expect("rate_limited", a)
		})
	}
}

func TestExemptNetworksSkipOnlyTheAddressGate(t *testing.T) {
	t.Parallel()
	g := newGate(t)
	g.SetLoginPolicy("address_limit = 1, pair_limit = 2, exempt_networks = '{192.0.2.0/24,2001:db8::/64}'")
	for _, address := range []string{home, "::ffff:192.0.2.9", "2001:db8::1"} {
		g.exhaust(2, "rate_limited", try{login: address, ip: address})
	}
	for _, address := range []string{away, "2001:db8:0:1::1"} {
		g.exhaust(1, "rate_limited", try{login: address, ip: address})
	}
}

func TestUnlockAddress(t *testing.T) {
	t.Parallel()
	g := newGate(t)
	g.SetLoginPolicy("address_limit = 2, pair_limit = 2")
	unlock := func(address string) bool {
		changed, err := g.as(pgtest.Support).UnlockAddress(t.Context(), db.UnlockAddressParams{ClientIP: netip.MustParseAddr(address), Policy: "login"})
		check.NoError(t, err)
		return changed
	}
	g.exhaust(2, "rate_limited", try{login: bob, ip: "2001:db8::1"})
	g.exhaust(2, "rate_limited", try{login: bob, ip: away})
	check.Equal(t, "a limited network", unlock("2001:db8:0:1::2"), true)
	check.Equal(t, "an unseen address", unlock(home), false)
	g.expect("rate_limited", try{login: bob, ip: away})
	g.exhaust(1, "locked", try{login: bob, ip: "2001:db8::1"})
}

// PostgreSQL assigns a transaction id at the first write or row lock.
func TestRefusalsThatMoveNoCounterWriteNothing(t *testing.T) {
	t.Parallel()
	g := newGate(t)
	g.SetLoginPolicy("address_limit = 5, pair_limit = 5")
	device := try{login: bob, ip: home, device: g.remember(bob)}
	g.fail(5, try{login: bob, ip: home})
	g.fail(5, device)
	g.Exec(pgtest.Admin, "INSERT INTO latch.policies (name, max_failures) VALUES ('strict', 1)")
	g.fail(1, try{login: bob, policy: "strict"})
	for a, outcome := range map[try]string{
		{login: bob}:                        "locked",
		{login: bob, device: device.device}: "locked",
		{login: bob, policy: "strict"}:      "blocked",
		{login: bob, ip: home}:              "rate_limited",
		{login: "ada", ip: home}:            "rate_limited",
		device:                              "rate_limited",
		{login: " ", ip: away}:              "invalid",
		{login: "ada"}:                      "compare",
	} {
		tx, claim := g.hold(a)
		var wrote bool
		check.NoError(t, tx.QueryRow(t.Context(), "SELECT pg_current_xact_id_if_assigned() IS NOT NULL").Scan(&wrote))
		check.NoError(t, tx.Rollback(t.Context()))
		check.Equal(t, "outcome", claim.Outcome, outcome)
		check.Equal(t, fmt.Sprintf("%+v wrote", a), wrote, outcome == "compare")
	}
}
