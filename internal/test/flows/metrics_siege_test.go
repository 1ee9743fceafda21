package flows

import (
	"testing"

	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/pgtest"
)

func TestMetricsFollowASiegeAndBans(t *testing.T) {
	t.Parallel()
	db := pgtest.New(t)
	db.SetLoginPolicy("site_limit = 3")
	db.Exec(pgtest.App, "SELECT FROM generate_series(1, 10) n, latch.claim_login_attempt('user' || n)")
	db.Exec(pgtest.Admin, "SELECT latch.ban_network('192.0.2.0/24'), latch.ban_network('198.51.100.0/24', '1 microsecond')")
	s := withMetrics(t, db)
	s.awaitMetric(`latch_under_siege{policy="login"}`, 1)
	s.awaitMetric(`latch_under_siege{policy="pin"}`, 0)
	s.awaitMetric(`latch_site_quota_used{policy="login"}`, 3)
	s.awaitMetric(`latch_siege_refusals_total{policy="login"}`, 7)
	s.awaitMetric("latch_banned_networks", 1)
	_, served := s.scrape()[`latch_site_quota_limit{policy="pin"}`]
	check.Equal(t, "a limit is served for a quota that is off", served, false)

	db.Exec(pgtest.Admin, "SELECT latch.end_siege()")
	s.awaitMetric(`latch_under_siege{policy="login"}`, 0)
	s.awaitMetric(`latch_site_quota_used{policy="login"}`, 0)
	s.awaitMetric(`latch_site_quota_limit{policy="login"}`, 3)
	s.awaitMetric(`latch_siege_refusals_total{policy="login"}`, 7)
}
