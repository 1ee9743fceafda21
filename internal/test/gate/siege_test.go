package gate

import (
	"fmt"
	"math"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/pglatch/pglatch/db"
	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/pgtest"
)

// stranger is one try of a wide attack: each has a login and an address of its own.
func stranger(i int) try {
	return try{login: fmt.Sprintf("user%d@x.test", i), ip: fmt.Sprintf("10.%d.%d.1", i/256, i%256)}
}

// spray makes wrong guesses from strangers first to first+n-1, which must all be compared.
func (g gate) spray(first, n int) (last db.Claim) {
	g.t.Helper()
	for i := range n {
		last = g.expect("compare", stranger(first+i))
	}
	return last
}

func (g gate) pass(login string) string {
	g.t.Helper()
	token, err := g.as(pgtest.App).IssuePass(g.t.Context(), db.IssuePassParams{Login: login, Policy: "login"})
	check.NoError(g.t, err)
	return token
}

// rowsStored counts the rows of every table.
func (g gate) rowsStored() int {
	return pgtest.Value[int](g.DB, pgtest.Owner, `
		SELECT sum((xpath('//count/text()', query_to_xml('SELECT count(*) FROM ' || oid::regclass, false, false, '')))[1]::text::bigint)
		FROM pg_class WHERE relnamespace = 'latch'::regnamespace AND relkind = 'r'`)
}

func TestStormOfStrangersIsGrantedExactlyTheSiteLimit(t *testing.T) {
	for _, limit := range []int{0, 1, 37, 300} {
		g := newGate(t)
		g.SetLoginPolicy(fmt.Sprint("site_limit = ", limit))
		var granted, refused atomic.Int32
		g.storm(limit+100, func(i int, q *db.Queries) error {
			claim, err := q.ClaimLoginAttempt(t.Context(), stranger(i).params())
			if claim.Compare {
				granted.Add(1)
			} else if claim.NeedsPass {
				refused.Add(1)
			}
			return err
		})
		// Past 256 units a share has several, and those of a share that one claim held throughout are still there.
		if limit > 256 {
			left := max(0, limit-int(granted.Load()))
			g.spray(2000, left)
			granted.Add(int32(left))
		}
		check.Equal(t, "granted", int(granted.Load()), limit)
		// If the last units were taken together, it is the next claim that records the siege.
		g.expect("besieged", stranger(999))
		refused.Add(1)
		// Those that lost the race for the last unit have left nothing behind.
		g.showsTo(pgtest.Owner, `SELECT (SELECT count(*) FROM latch.attempt_log) a, (SELECT count(*) FROM latch.budgets) b,
			(SELECT count(*) FROM latch.quotas) q`, fmt.Sprintf("(%d,%[1]d,%d)", limit, 2*limit))
		g.shows("SELECT count(*) FROM latch.sieges", "(1)")

		// How many lost that race is up to the scheduler, and they are not counted. Every later refusal is.
		counted := pgtest.Value[int32](g.DB, pgtest.Monitor, "SELECT refused FROM latch.sieges")
		if counted > refused.Load() {
			t.Errorf("limit %d: %d refusals are counted of %d", limit, counted, refused.Load())
		}
		g.storm(50, func(i int, q *db.Queries) error {
			_, err := q.ClaimLoginAttempt(t.Context(), stranger(1000+i).params())
			return err
		})
		g.shows("SELECT refused FROM latch.sieges", fmt.Sprintf("(%d)", counted+50))
	}
}

// Counting them sooner would make every stranger wait for the one open transaction.
func TestRefusalsAreCountedOnceTheClaimThatBeganTheSiegeCommits(t *testing.T) {
	t.Parallel()
	g := newGate(t)
	g.SetLoginPolicy("site_limit = 1")
	tx, _ := g.hold(stranger(0))
	g.wantWait("retry_after while the last unit may come back", g.expect("besieged", stranger(1)).RetryAfter, time.Second)
	check.NoError(t, tx.Commit(t.Context()))
	g.shows("SELECT refused FROM latch.sieges", "(0)")

	g.wantWait("retry_after", g.expect("besieged", stranger(1)).RetryAfter, time.Hour)
	g.shows("SELECT refused FROM latch.sieges", "(1)")
}

func TestASiegeAnswersEveryLoginAlikeAndWritesNoRow(t *testing.T) {
	t.Parallel()
	g := newGate(t)
	g.SetLoginPolicy("site_limit = 7")
	g.fail(5, try{login: bob, ip: home})
	g.spray(0, 2)
	g.shows("SELECT policy, refused, by_hand, ends_at > now() FROM latch.sieges", "(login,0,f,t)")

	before := g.rowsStored()
	for _, a := range []try{{login: bob, ip: home}, stranger(0), stranger(9), {login: "no address"}, {login: "ada", device: "forged"}} {
		claim := g.expect("besieged", a)
		g.wantWait("retry_after", claim.RetryAfter, time.Hour)
		claim.RetryAfter = nil
		check.Equal(t, a.login, claim, db.Claim{Outcome: "besieged", NeedsPass: true, Message: claim.Message})
	}
	check.Equal(t, "rows", g.rowsStored(), before)
	g.shows("SELECT refused FROM latch.sieges", "(5)")
	g.shows("SELECT used, besieged_until = refills_at FROM latch.site_quotas WHERE policy = 'login'", "(7,t)")
	check.Equal(t, "status names it", g.status(bob).BesiegedUntil != nil, true)

	g.Elapse(time.Hour)
	check.Equal(t, "needs_pass", g.spray(10, 7).NeedsPass, false)
	g.expect("besieged", stranger(20))
	g.prune()
	g.shows("SELECT refused, ends_at > now() FROM latch.sieges", "(1,t)", "(5,f)")
	g.showsTo(pgtest.Owner, "SELECT count(DISTINCT siege_id) FROM latch.siege_counters", "(1)")
}

func TestOnlyAFailedComparisonSpendsTheSiteQuota(t *testing.T) {
	t.Parallel()
	g := newGate(t)
	g.SetLoginPolicy("site_limit = 6")
	g.claimTimes(30, try{login: bob, ip: home})
	g.expect("invalid", try{login: " "})
	for i := range 20 {
		g.signIn(stranger(i))
	}
	g.shows("SELECT count(*) FROM latch.sieges", "(0)")

	// A success in the next window gives that one nothing.
	g.Elapse(58 * time.Minute)
	late := g.spray(30, 1)
	g.Elapse(3 * time.Minute)
	g.spray(40, 6)
	check.Equal(t, "cleared", g.clear(late), true)
	g.expect("besieged", stranger(50))
}

func TestASiegeLetsThroughWhoeverIsNoStranger(t *testing.T) {
	t.Parallel()
	g := newGate(t)
	g.SetLoginPolicy("site_limit = 0, exempt_networks = '{198.51.100.0/24}'")
	g.exhaust(5, "locked", try{login: "ada", ip: home, device: g.remember("ada")})
	g.exhaust(5, "locked", try{login: "eve", ip: away})

	withPass := try{login: bob, ip: home, device: g.pass(bob)}
	g.expect("besieged", try{login: lookAlike, ip: home, device: withPass.device})
	check.Equal(t, "known_device", g.exhaust(1, "besieged", withPass).KnownDevice, false)
	g.expect("locked", try{login: "eve", ip: home, device: g.pass("eve")})

	withPass.device = g.pass(bob)
	g.Elapse(5 * time.Minute)
	g.expect("besieged", withPass)
	g.prune()
	check.Equal(t, "a pass for an invalid login", g.pass(" "), "")
	g.pass(bob)
	g.Exec(pgtest.Admin, "SELECT latch.forget_login($1)", lookAlike)
	g.showsTo(pgtest.Owner, "SELECT count(*) FROM latch.passes", "(0)")
}

func TestStormSpendsAPassOnce(t *testing.T) {
	g := newGate(t)
	g.SetLoginPolicy("site_limit = 0")
	a := try{login: bob, device: g.pass(bob)}
	g.storm(30, func(_ int, q *db.Queries) error {
		_, err := q.ClaimLoginAttempt(t.Context(), a.params())
		return err
	})
	g.shows("SELECT count(*) FROM latch.attempts", "(1)")
}

// A claim that had to wait for the open transaction would end in an error.
func TestAnOpenTransactionHoldsUpNoOtherStranger(t *testing.T) {
	t.Parallel()
	g := newGate(t)
	g.SetLoginPolicy("site_limit = 10")
	g.hold(stranger(0))
	for i := range 20 {
		g.signIn(stranger(1 + i))
	}
	g.spray(30, 9)
	g.expect("besieged", stranger(40))

	_, held := g.hold(stranger(41))
	check.Equal(t, "the held refusal", held.Outcome, "besieged")
	for i := range 100 {
		g.expect("besieged", stranger(50+i))
	}
}

func TestLosingTheRaceForTheLastUnitCountsNothing(t *testing.T) {
	t.Parallel()
	g := newGate(t)
	g.SetLoginPolicy("site_limit = 5")
	a := try{login: bob, ip: home}
	g.fail(3, a)
	g.fail(1, try{login: lookAlike, ip: home})
	const counters = `SELECT (SELECT (failures, streak, locked_until, ARRAY(SELECT (s.spelling, s.failures, s.streak)
		FROM unnest(spellings) s ORDER BY 1))::text FROM latch.budgets) || (SELECT array_agg(used)::text FROM latch.quotas)`
	before := pgtest.Value[string](g.DB, pgtest.Owner, counters)

	// This transaction holds the last unit, which others still see as free. Their fifth failure would latch.
	tx, _ := g.hold(stranger(0))
	for _, loser := range []try{a, {login: "BOB@x.test", ip: home}, stranger(1)} {
		claim := g.expect("besieged", loser)
		check.Equal(t, "latched", claim.Latched || claim.LockedUntil != nil, false)
		check.Equal(t, "counters", pgtest.Value[string](g.DB, pgtest.Owner, counters), before)
	}
	check.NoError(t, tx.Rollback(t.Context()))
	check.Equal(t, "the fifth latches", g.fail(1, a).Latched, true)
}

func TestAFloodOfRefusalsIsCountedInFixedSpace(t *testing.T) {
	t.Parallel()
	g := newGate(t)
	g.Exec(pgtest.Admin, "SELECT latch.begin_siege('1 hour')")
	before := g.rowsStored()
	const refusals = 20_000
	conn, err := g.Pool(pgtest.App).Acquire(t.Context())
	check.NoError(t, err)
	defer conn.Release()
	batch := &pgx.Batch{}
	batch.Queue("SELECT setseed(0.5)")
	batch.Queue("SELECT count(*) FROM generate_series(1, $1::integer) n, latch.claim_login_attempt('user' || n)", refusals)
	check.NoError(t, conn.SendBatch(t.Context(), batch).Close())

	check.Equal(t, "rows", g.rowsStored(), before)
	if counted := pgtest.Value[float64](g.DB, pgtest.Monitor, "SELECT refused FROM latch.sieges"); math.Abs(counted/refusals-1) > 0.1 {
		t.Errorf("counted %v of %d", counted, refusals)
	}
}

func TestASiegeByHand(t *testing.T) {
	t.Parallel()
	g := newGate(t)
	g.Exec(pgtest.Admin, "SELECT latch.begin_siege('1 hour')")
	g.Exec(pgtest.Admin, "SELECT latch.begin_siege('10 minutes')")
	g.wantWait("retry_after", g.expect("besieged", stranger(0)).RetryAfter, 10*time.Minute)
	g.expect("compare", try{login: bob, policy: "pin"})
	g.showsTo(pgtest.Admin, "SELECT latch.end_siege() a, latch.end_siege() b", "(t,f)")
	g.spray(0, 1)
	g.shows("SELECT refused, by_hand, ends_at <= now() FROM latch.sieges", "(1,t,t)")
	g.shows("SELECT action, count(*) FROM latch.admin_log GROUP BY 1", "(begin_siege,2)", "(end_siege,2)")

	for _, duration := range []string{"NULL", "'0'", "'-1 hour'", "'1000 years'"} {
		g.refuses(pgtest.Admin, "SELECT latch.begin_siege("+duration+")", "22023")
	}
	g.refuses(pgtest.Support, "SELECT latch.begin_siege('1 hour')", "42501")
	g.refuses(pgtest.App, "SELECT latch.end_siege()", "42501")
	for _, setting := range []string{"site_limit = -1", "site_window = '0'", "site_window = '1 month - 20 days'"} {
		g.refuses(pgtest.Admin, "UPDATE latch.policies SET "+setting, "23514")
	}
}

func TestABanRefusesUnderEveryPolicyAndSpendsNothing(t *testing.T) {
	t.Parallel()
	g := newGate(t)
	g.signIn(try{login: bob, ip: home})
	device, pass := g.remember(bob), g.pass(bob)
	g.Exec(pgtest.Admin, "SELECT latch.ban_network('192.0.2.0/24', NULL, 'stuffing')")
	g.shows("SELECT network, until, reason, actor <> '' FROM latch.banned_networks", "(192.0.2.0/24,,stuffing,t)")
	check.Equal(t, "status names it", fmt.Sprint(g.status(bob).BannedNetworks), "[192.0.2.0/24]")

	for _, a := range []try{{login: bob, ip: home, device: pass}, {login: "ada", ip: "::ffff:192.0.2.9"}, {login: bob, ip: home, policy: "pin"}} {
		claim := g.expect("banned", a)
		check.Equal(t, "needs_pass", claim.NeedsPass, false)
		g.wantWait("retry_after", claim.RetryAfter, time.Hour)
	}
	g.showsTo(pgtest.Owner, `SELECT (SELECT count(*) FROM latch.attempt_log) a, (SELECT count(*) FROM latch.budgets) b,
		(SELECT count(*) FROM latch.quotas WHERE used > 0) c, (SELECT count(*) FROM latch.passes) d`, "(1,0,0,1)")
	g.signIn(try{login: bob, ip: home, device: device})
	g.signIn(try{login: bob, ip: away})

	g.showsTo(pgtest.Admin, "SELECT latch.unban_network('192.0.2.1') a, latch.unban_network('192.0.2.0/24') b", "(f,t)")
	g.signIn(try{login: bob, ip: home})
	g.shows("SELECT action, client_ip FROM latch.admin_log",
		"(ban_network,192.0.2.0/24)", "(unban_network,192.0.2.0/24)", "(unban_network,192.0.2.1)")
}

func TestBansOfAListExpireAndAreNeverTooWide(t *testing.T) {
	t.Parallel()
	g := newGate(t)
	for _, network := range []string{"NULL", "'10.0.0.0/7'", "'2001::/18'", "'::ffff:0:0/100'"} {
		g.refuses(pgtest.Admin, "SELECT latch.ban_network("+network+")", "22023")
	}
	g.refuses(pgtest.Admin, "SELECT latch.ban_networks('{192.0.2.1,0.0.0.0/0}')", "22023")
	g.showsTo(pgtest.Admin, "SELECT latch.ban_networks('{11.0.0.0/8,2001::/19,11.0.0.0/8}', '10 minutes')", "(2)")
	g.wantWait("retry_after", g.expect("banned", try{login: bob, ip: "11.0.0.1"}).RetryAfter, 10*time.Minute)
	g.expect("banned", try{login: bob, ip: "2001:db8::1"})

	g.Elapse(10 * time.Minute)
	g.expect("compare", try{login: bob, ip: "11.0.0.1"})
	g.shows("SELECT count(*) FROM latch.banned_networks", "(0)")
	g.prune()
	g.showsTo(pgtest.Owner, "SELECT count(*) FROM latch.bans", "(0)")
}

func TestTheSuggestedSiteLimitLeavesAttacksOut(t *testing.T) {
	t.Parallel()
	g := newGate(t)
	thisHour := g.now().Truncate(time.Hour)
	log := func(hoursAgo string, attempts int, device int, cleared bool) {
		g.Exec(pgtest.Owner, `
			INSERT INTO latch.attempt_log (id, at, xact, policy, login, login_key, device_id, outcome, compared, latched, cleared_at)
			SELECT gen_random_uuid(), $4::timestamptz - hour * interval '1 hour', '1', 'login', 'a', 'a', $2,
			       'compare', true, false, CASE WHEN $3 THEN now() END
			FROM generate_series(`+hoursAgo+`) hour, generate_series(1, $1::integer)`, attempts, device, cleared, thisHour)
	}
	const suggestion = "SELECT latch.suggest_site_limit()"
	g.shows(suggestion, "()")
	log("1, 100", 4, 0, false)
	g.shows(suggestion, "()")
	log("101, 200", 4, 0, false)
	g.shows(suggestion, "(50)")

	// A busy morning is ordinary. An attack is not, and known devices' typos do not spend the quota.
	log("30, 30", 56, 0, false)
	log("30, 30", 500, 0, true)
	log("30, 30", 300, 7, false)
	log("50, 60", 900, 0, false)
	g.shows(suggestion, "(180)")

	typed, err := g.as(pgtest.Monitor).SuggestSiteLimit(t.Context(), "login")
	check.NoError(t, err)
	check.Equal(t, "the suggestion in Go", typed, 180)
}
