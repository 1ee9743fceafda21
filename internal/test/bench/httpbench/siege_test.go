package httpbench

import (
	"fmt"
	"net/http"
	"os"
	"sync/atomic"
	"testing"
	"time"

	"github.com/pglatch/pglatch/internal/test/bench"
	"github.com/pglatch/pglatch/internal/test/pgtest"
	"github.com/pglatch/pglatch/internal/test/servertest"
)

const siegeInFlight = 16

// besieged is a server under stuffing, and the browser of an owner who has signed in to it before.
type besieged struct {
	name          string
	server        *client
	refusal       int // The status that the attack must get.
	owner         *browser
	rates         []float64
	idle, flooded series
}

// BenchmarkRefusalsUnderSiege counts how fast stuffing is turned away once the site quota is spent, beside the hash
// alone and beside better-auth, and times an owner's sign-in meanwhile.
func BenchmarkRefusalsUnderSiege(b *testing.B) {
	const siteLimit = 50
	rounds, length := sized(5, 1), sized(3*time.Second, time.Second)
	db := pgtest.Durable(b).DB
	addAccounts(db, []string{ownerEmail})
	peer, peerName := startBetterAuth(b, db, []string{ownerEmail})
	latch := &besieged{name: "Latch", server: latchClient(b, servertest.StartProcess(b, db)), refusal: http.StatusTooManyRequests}
	servers := []*besieged{latch, {name: peerName, server: peer, refusal: http.StatusUnauthorized}}
	for _, s := range servers {
		s.owner = newBrowser(ownerEmail)
		if err := s.server.mustSignIn(s.owner); err != nil {
			b.Fatal(err)
		}
	}
	db.SetLoginPolicy(fmt.Sprint("site_limit = ", siteLimit))
	db.Exec(pgtest.App, "SELECT count(*) FROM generate_series(1, $1::integer) n, latch.claim_login_attempt('first' || n)", siteLimit)

	var bare []float64
	for round := range rounds {
		bare = append(bare, bareHashRate(b, length))
		for turn := range servers {
			servers[(round+turn)%len(servers)].attack(b, length)
		}
	}
	if failures := db.Count("latch.attempt_log WHERE cleared_at IS NULL"); failures != siteLimit {
		b.Fatalf("the log holds %d failures at a site_limit of %d", failures, siteLimit)
	}

	rows := [][]string{{"x/crypto's argon2id alone", spread(0, bare), spread(1, ratios(latch.rates, bare)), "", "", ""}}
	for _, s := range servers {
		rows = append(rows, []string{s.name, spread(0, s.rates), spread(1, ratios(latch.rates, s.rates)),
			fmt.Sprintf("%d of %d", s.flooded.with(http.StatusOK).count(), s.flooded.count()),
			spread(1, s.idle.quantile(0.5)), spread(1, s.flooded.quantile(0.5))})
	}
	rows[1][2] = ""
	fmt.Printf("\nStuffing under siege: %d requests in flight, each with a new login and address. Median (min-max) of %d rounds of %s.\n",
		siegeInFlight, rounds, length)
	bench.Table(os.Stdout, []string{"What", "Refusals or hashes a second", "Latch ÷ this", "Owner's sign-ins that succeeded",
		"Owner's median when idle, ms", "In the attack, ms"}, rows...)
	b.ReportMetric(median(ratios(latch.rates, bare)), "times-bare-hash")
}

var stuffedLogins atomic.Int64

// attack measures one round: the refusals by themselves, as the bare hash is, and then the owner's sign-ins among them.
func (s *besieged) attack(b *testing.B, length time.Duration) {
	s.idle = append(s.idle, keepSigningIn(s.server, s.owner, length/4))
	s.rates = append(s.rates, s.stuff(b, length))
	tries := make(chan []reply, 1)
	go func() { tries <- keepSigningIn(s.server, s.owner, length/2) }()
	s.stuff(b, length/2)
	s.flooded = append(s.flooded, <-tries)
}

func (s *besieged) stuff(b *testing.B, length time.Duration) (perSecond float64) {
	perSecond, err := closedLoop(siegeInFlight, length, func() error {
		stranger := newBrowser(fmt.Sprintf("stolen-%d@example.test", stuffedLogins.Add(1)))
		if got := s.server.signIn(stranger, wrongPassword); got.status != s.refusal {
			return fmt.Errorf("%s answered a stranger with %d %s", s.name, got.status, got.body)
		}
		return nil
	})
	if err != nil {
		b.Fatal(err)
	}
	return perSecond
}
