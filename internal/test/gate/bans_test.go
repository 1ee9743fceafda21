package gate

import (
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/pgtest"
)

const banCounts = "SELECT network, refused FROM latch.banned_networks ORDER BY 1"

func TestABanCountsItsRefusalsWithoutQueueing(t *testing.T) {
	t.Parallel()
	g := newGate(t)
	g.Exec(pgtest.Admin, "SELECT latch.ban_network('192.0.2.0/24', '1 hour'), latch.ban_network('203.0.113.0/24')")
	// A claim that waited for one of these open transactions would time out.
	var held []pgx.Tx
	for range 3 {
		tx, _ := g.hold(try{login: bob, ip: home})
		held = append(held, tx)
	}
	g.claimTimes(100, try{login: bob, ip: home})
	for _, tx := range held {
		check.NoError(t, tx.Commit(t.Context()))
	}
	g.shows(banCounts, "(192.0.2.0/24,103)", "(203.0.113.0/24,0)")

	g.Exec(pgtest.Admin, "SELECT latch.ban_network('192.0.2.0/24', '1 hour')")
	g.shows(banCounts, "(192.0.2.0/24,103)", "(203.0.113.0/24,0)")
	g.Elapse(time.Hour)
	g.Exec(pgtest.Admin, "SELECT latch.ban_network('192.0.2.0/24')")
	g.shows(banCounts, "(192.0.2.0/24,0)", "(203.0.113.0/24,0)")

	g.Exec(pgtest.App, "SELECT setseed(0.5); SELECT FROM generate_series(1, 6000) n, latch.claim_login_attempt('u' || n, '203.0.113.7')")
	g.shows("SELECT max(refused) BETWEEN 5400 AND 6600 FROM latch.banned_networks", "(t)")

	lifting := g.begin(pgtest.Admin, pgx.ReadCommitted)
	_, err := lifting.Exec(t.Context(), "SELECT latch.unban_network('192.0.2.0/24')")
	check.NoError(t, err)
	g.expect("banned", try{login: bob, ip: home})
	check.NoError(t, lifting.Commit(t.Context()))
}

func TestAnAllowedNetworkEscapesBansAndNothingElse(t *testing.T) {
	t.Parallel()
	g := newGate(t)
	g.refuses(pgtest.Admin, "SELECT latch.allow_network('0.0.0.0/0')", "22023")
	g.refuses(pgtest.Admin, "SELECT latch.allow_network(NULL)", "22023")
	g.refuses(pgtest.Support, "SELECT latch.allow_network('192.0.2.0/28')", "42501")
	g.Exec(pgtest.Admin, "SELECT latch.allow_network('::ffff:192.0.2.0/124', 'office')")
	g.Exec(pgtest.Admin, "SELECT latch.ban_networks('{192.0.2.0/24,192.0.2.1}')")
	g.shows("SELECT network, reason FROM latch.allowed_networks", "(192.0.2.0/28,office)")

	office := try{login: bob, ip: "192.0.2.1"}
	g.signIn(office)
	g.expect("banned", try{login: bob, ip: "192.0.2.16"})
	check.Equal(t, "a code is given", g.request(office) != "", true)
	check.Equal(t, "bans in its status", len(g.status(bob).BannedNetworks), 0)
	g.shows("SELECT cause, blocks FROM latch.diagnose_login('"+bob+"') WHERE cause IN ('banned', 'allowed')", "(allowed,f)")

	g.Exec(pgtest.Admin, "SELECT latch.begin_siege('1 hour')")
	g.expect("besieged", office)
	g.showsTo(pgtest.Admin, "SELECT latch.disallow_network('192.0.2.1') a, latch.disallow_network('192.0.2.0/28') b", "(f,t)")
	g.expect("banned", office)
	g.shows("SELECT action, reason FROM latch.admin_log WHERE client_ip = '192.0.2.0/28' ORDER BY at",
		"(allow_network,office)", "(disallow_network,)")
}

func TestTheNarrowestNetworkIsOffered(t *testing.T) {
	t.Parallel()
	g := newGate(t)
	g.SetLoginPolicy("address_limit = 100")
	g.signIn(try{login: bob, ip: "203.0.5.5"})
	g.Exec(pgtest.App, "SELECT FROM generate_series(1, 60) n, latch.claim_login_attempt('u' || n, inet '203.0.113.6' + n % 2)")
	const suggested = "SELECT network, failures FROM latch.suggest_bans(now() - interval '1 hour')"
	g.shows("SELECT network, narrowest FROM latch.top_networks(now() - interval '1 hour')", "(203.0.0.0/16,203.0.113.6/31)")
	g.shows(suggested, "(203.0.113.6/31,60)")
	g.Exec(pgtest.Admin, "SELECT latch.allow_network('203.0.113.6')")
	g.shows(suggested, "(203.0.113.7/32,30)")
	g.Exec(pgtest.Admin, "SELECT latch.allow_network('203.0.113.0/24')")
	g.shows(suggested)
}
