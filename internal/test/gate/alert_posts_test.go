package gate

import (
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/pglatch/pglatch/db"
	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/pgtest"
)

func (g gate) leaseAlert() []db.AlertPost {
	leased, err := g.as(pgtest.Server).LeaseAlert(g.t.Context())
	check.NoError(g.t, err)
	return leased
}

func (g gate) settleAlert(alert db.AlertPost, delivered bool) {
	g.Exec(pgtest.Server, "SELECT latch.settle_alert($1, $2, $3)", alert.ID, alert.Event, delivered)
}

// deliverAlerts does what a server does, and returns the events in the order of their posts.
func (g gate) deliverAlerts() (events []string) {
	g.Exec(pgtest.Server, "SELECT latch.queue_alerts()")
	for leased := g.leaseAlert(); len(leased) > 0; leased = g.leaseAlert() {
		event := leased[0].Event + " " + leased[0].Kind
		if leased[0].Login != nil {
			event += " " + *leased[0].Login
		}
		events = append(events, event)
		g.settleAlert(leased[0], true)
	}
	return events
}

func (g gate) posts(want ...string) {
	g.t.Helper()
	check.Equal(g.t, "posts", strings.Join(slices.Sorted(slices.Values(g.deliverAlerts())), ", "), strings.Join(want, ", "))
}

// guessAt has strangers fail three times at each of some logins.
func (g gate) guessAt(prefix string, logins int) {
	g.SetLoginPolicy("guessing_failures = 3, stuffing_logins = NULL, alert_window = '1 minute'")
	g.Exec(pgtest.App, `SELECT FROM generate_series(1, $2::integer) n, generate_series(1, 3) try,
		latch.claim_login_attempt($1 || n, inet '10.0.0.0' + n * 4 + try)`, prefix, logins)
}

func TestAnAlertIsLeasedOnceAndRetriedInOrder(t *testing.T) {
	t.Parallel()
	g := newGate(t)
	g.posts()
	g.Exec(pgtest.Admin, "SELECT latch.begin_siege('1 hour')")
	var leases atomic.Int64
	g.storm(16, func(int, *db.Queries) error {
		err := g.as(pgtest.Server).QueueAlerts(t.Context())
		leases.Add(int64(len(g.leaseAlert())))
		return err
	})
	check.Equal(t, "leases", leases.Load(), 1)
	g.posts()

	// That server died. The next ones fail, and wait longer each time.
	g.Elapse(time.Minute)
	for range 7 {
		g.settleAlert(g.leaseAlert()[0], false)
		g.Elapse(5 * time.Minute)
	}
	g.settleAlert(g.leaseAlert()[0], false)
	g.Elapse(2 * time.Minute)
	g.Exec(pgtest.Admin, "SELECT latch.end_siege()")
	g.posts()
	g.Exec(pgtest.Admin, "SELECT latch.begin_siege('1 hour')")
	g.posts()
	g.Elapse(3 * time.Minute)
	check.Equal(t, "posts", strings.Join(g.deliverAlerts(), ", "), "begin siege, end siege, begin siege")

	g.Exec(pgtest.Admin, "SELECT latch.end_siege()")
	g.posts("end siege")
	g.Exec(pgtest.Admin, "SELECT latch.begin_siege('1 hour'); SELECT latch.end_siege()")
	g.posts("begin siege")
	g.posts("end siege")
	g.posts()
	g.Elapse(25 * time.Hour)
	g.pruneAll()
	check.Equal(t, "incidents kept", g.Count("latch.incidents"), 0)

	for _, role := range []pgtest.Role{pgtest.App, pgtest.Monitor, pgtest.Support} {
		for _, call := range []string{"queue_alerts()", "lease_alert()", "settle_alert(NULL, 'begin', true)"} {
			g.refuses(role, "SELECT latch."+call, "42501")
		}
	}
}

func TestAnAttackBehindASiegeIsNotPostedAsOver(t *testing.T) {
	t.Parallel()
	g := newGate(t)
	g.SetLoginPolicy("site_limit = 40, site_window = '28 days'")
	g.spray(0, 40)
	g.expect("besieged", stranger(41))
	g.posts("begin siege", "begin stuffing")
	g.Elapse(2 * time.Hour)
	g.posts()
	g.Exec(pgtest.Admin, "SELECT latch.end_siege()")
	g.posts("end siege")
	g.Elapse(time.Minute)
	g.posts("end stuffing")

	g.SetLoginPolicy("site_limit = 0")
	g.expect("besieged", stranger(42))
	g.posts()
}

func TestAFloodOfGuessedLoginsMakesFewPosts(t *testing.T) {
	t.Parallel()
	g := newGate(t)
	g.guessAt("a", 2)
	g.posts("begin guessing a1", "begin guessing a2")
	g.guessAt("b", 100)
	g.posts("begin guessing", "begin guessing b1", "begin guessing b10", "begin guessing b100")
	g.guessAt("c", 20)
	g.posts()

	g.Elapse(2 * time.Minute)
	g.Exec(pgtest.Admin, "SELECT latch.forget_login('A1')")
	check.Equal(t, "incidents that name it", g.Count("latch.incidents WHERE 'a1' IN (login, login_key)"), 0)
	g.posts("end guessing", "end guessing", "end guessing a2", "end guessing b1", "end guessing b10", "end guessing b100")
}

func TestAnAttackThatComesAndGoesIsNotPostedEachTime(t *testing.T) {
	t.Parallel()
	g := newGate(t)
	for _, want := range [][2][]string{{{"begin guessing a1"}, {"end guessing a1"}}, {{"begin guessing a1"}}, {}} {
		g.unlock("a1")
		g.guessAt("a", 1)
		g.posts(want[0]...)
		g.Elapse(2 * time.Minute)
		g.posts(want[1]...)
	}
	g.Elapse(10 * time.Minute)
	g.posts("end guessing a1")
}
