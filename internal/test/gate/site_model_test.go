package gate

import (
	"net/netip"
	"slices"
	"time"

	"github.com/jackc/pgx/v5/pgtype"
	"pgregory.net/rapid"

	"github.com/pglatch/pglatch/db"
	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/pgtest"
)

// This file adds the site quota, sieges, passes and bans to the model and to the histories that it is compared on.

const passLifetime = 5 * minute

// siteQuota is off if it has no window.
type siteQuota struct {
	Limit  int
	Window time.Duration
}

type pass struct {
	token    string
	spelling spelling
	ends     moment
}

type siteModel struct {
	opened    moment
	spenders  []*attempt     // The strangers' attempts of this window that were compared and not cleared.
	parts     map[string]int // How many of them each address.Network answers for.
	siegeEnds moment
	banEnds   map[string]moment // By address.Network.
}

// bannable maps each network of the histories' addresses to how an operator might write it.
var bannable = map[string]string{"v4": "::ffff:192.0.2.0/120", "v6": "2001:db8:0:100::/56", "office": "198.51.0.0/16"}

func (m *model) elapseSite() {
	for m.Site.Window > 0 && m.site.opened+m.Site.Window <= m.now {
		m.site.opened, m.site.spenders = m.site.opened+m.Site.Window, nil
		clear(m.site.parts)
	}
}

// besiegedFor is how long a stranger is told to wait, or 0.
func (m *model) besiegedFor() time.Duration {
	switch {
	case m.site.siegeEnds > m.now:
		return m.site.siegeEnds - m.now
	case m.Site.Window > 0 && len(m.site.spenders) >= m.Site.Limit:
		return m.site.opened + m.Site.Window - m.now
	}
	return 0
}

func (m *model) passSite(a *attempt, from address, shown *pass, said *answer) {
	switch left := m.site.banEnds[from.Network] - m.now; {
	case left > 0:
		said.outcome, said.retryAfter = "banned", min(left, time.Hour)
	case from.Office:
	case shown != nil && shown.spelling == a.spelling && shown.ends > m.now:
		shown.ends = m.now
	case m.besiegedFor() > 0:
		said.outcome, said.retryAfter = "besieged", m.besiegedFor()
	case m.Site.Window == 0 || !m.wouldCompare(a):
	case from.IP != "" && m.site.parts[from.Network] >= max(10, m.Site.Limit/10):
		said.outcome, said.retryAfter, said.alone = "besieged", m.site.opened+m.Site.Window-m.now, "address"
	case !m.exempt[a.spelling] && m.streak(a.budget) >= 10:
		said.outcome, said.retryAfter, said.alone = "besieged", m.Site.Window, "login"
	default:
		a.stranger = true
	}
}

// wouldCompare says that no quota, pause or block refuses a stranger's attempt.
func (m *model) wouldCompare(a *attempt) bool {
	_, paused := m.pauses[a.budget]
	blocked := m.MaxFailures > 0 && m.streak(a.budget) >= m.MaxFailures
	return (m.exempt[a.spelling] || !paused && !blocked) && !m.isSpent(quota{network: a.network}, m.AddressLimit) &&
		!m.isSpent(quota{network: a.network, person: a.spelling.Person}, m.PairLimit)
}

func (m *model) streak(b budget) (n int) {
	for _, f := range m.failures {
		if f.budget == b && (!f.forgotten || m.MaxFailures > 0) {
			n++
		}
	}
	return n
}

func startSite(database *pgtest.DB, policy string, quota siteQuota) {
	if quota.Window > 0 {
		database.Exec(pgtest.Admin, "SELECT latch.unban_network(network) FROM latch.banned_networks")
		database.Exec(pgtest.Admin, "UPDATE latch.policies SET site_limit = $2, site_window = $3 WHERE name = $1",
			policy, quota.Limit, quota.Window)
	}
}

func interval(d time.Duration) pgtype.Interval {
	return pgtype.Interval{Microseconds: d.Microseconds(), Valid: true}
}

func (h *history) claimWithPass(t *rapid.T) {
	if len(h.passes) == 0 || rapid.Bool().Draw(t, "a new pass") {
		s := pick(t, "pass for", spellings...)
		token, err := h.app.IssuePass(t.Context(), db.IssuePassParams{Login: s.Text, Policy: h.policy})
		check.NoError(t, err)
		h.passes = append(h.passes, &pass{token, s, h.model.now + passLifetime})
	}
	shown := h.passes[len(h.passes)-1]
	h.claims(t, pick(t, "login", shown.spelling, shown.spelling, spellings[0], spellings[1]), nil, shown)
}

// defend does one of the things that an operator can.
func (h *history) defend(t *rapid.T) {
	m, ctx := h.model, t.Context()
	if m.site.banEnds == nil {
		m.site.banEnds = map[string]moment{}
	}
	network := pick(t, "network", "v4", "v6", "office")
	var err error
	switch pick(t, "defence", "end", "limit", "unban", "ban", "begin") {
	case "begin":
		d := pick(t, "for", 3*minute, 11*minute)
		_, err = h.admin.BeginSiege(ctx, db.BeginSiegeParams{Duration: interval(d), Policy: h.policy})
		m.site.siegeEnds = m.now + d
	case "end":
		var was bool
		was, err = h.admin.EndSiege(ctx, h.policy)
		check.Equal(t, "end_siege", was, m.besiegedFor() > 0)
		m.site.opened, m.site.spenders, m.site.siegeEnds = m.now, nil, m.now
		clear(m.site.parts)
	case "limit":
		limit := pick(t, "site_limit", slices.DeleteFunc([]int{9, 2, 0, 300}, func(n int) bool { return n == m.Site.Limit })...)
		h.database.Exec(pgtest.Admin, "UPDATE latch.policies SET site_limit = $2 WHERE name = $1", h.policy, limit)
		m.Site.Limit = limit
	case "ban":
		d := pick(t, "for", 7*minute, 91*minute)
		err = h.admin.BanNetwork(ctx, db.BanNetworkParams{Network: netip.MustParsePrefix(bannable[network]), Duration: interval(d)})
		m.site.banEnds[network] = m.now + d
	case "unban":
		var was bool
		was, err = h.admin.UnbanNetwork(ctx, netip.MustParsePrefix(bannable[network]))
		check.Equal(t, "unban_network", was, m.site.banEnds[network] > m.now)
		delete(m.site.banEnds, network)
	}
	check.NoError(t, err)
}
