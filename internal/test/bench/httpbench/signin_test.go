package httpbench

import (
	"fmt"
	"os"
	"runtime"
	"testing"
	"time"

	"github.com/pglatch/pglatch/internal/credential/password"
	"github.com/pglatch/pglatch/internal/test/bench"
	"github.com/pglatch/pglatch/internal/test/pgtest"
	"github.com/pglatch/pglatch/internal/test/servertest"
)

// BenchmarkSignIn counts successful sign-ins a second, beside the hash alone and beside better-auth.
func BenchmarkSignIn(b *testing.B) {
	rounds, length := sized(5, 1), sized(3*time.Second, time.Second)
	inFlight := 4 * runtime.GOMAXPROCS(0)
	accounts := emails("user", inFlight*sized(12, 2))

	db := pgtest.Durable(b).DB
	addAccounts(db, accounts)
	peer, peerName := startBetterAuth(b, db, accounts)
	contenders := []struct {
		name    string
		measure func(time.Duration) float64
		rates   []float64
	}{
		{name: "x/crypto's argon2id alone", measure: func(length time.Duration) float64 { return bareHashRate(b, length) }},
		{name: "Latch", measure: returningBrowsers(b, latchClient(b, servertest.StartProcess(b, db)), accounts, inFlight)},
		{name: peerName, measure: returningBrowsers(b, peer, accounts, inFlight)},
	}
	for round := range rounds {
		for turn := range contenders {
			contender := &contenders[(round+turn)%len(contenders)]
			contender.rates = append(contender.rates, contender.measure(length))
		}
	}

	bare, latch := contenders[0].rates, contenders[1].rates
	var rows [][]string
	for _, contender := range contenders {
		rows = append(rows, []string{contender.name, spread(1, contender.rates), spread(2, ratios(latch, contender.rates))})
	}
	rows[1][2] = ""
	fmt.Printf("\nSign-ins: %s, %d cores, %d accounts, %d requests in flight. Median (min-max) of %d rounds of %s.\n",
		password.LiveKind, runtime.GOMAXPROCS(0), len(accounts), inFlight, rounds, length)
	bench.Table(os.Stdout, []string{"What", "A second", "Latch ÷ this"}, rows...)
	b.ReportMetric(median(ratios(latch, bare)), "of-bare-hash")
}

// returningBrowsers signs each account in once, and returns a function that measures how fast they sign in again.
func returningBrowsers(b *testing.B, server *client, accounts []string, inFlight int) func(time.Duration) float64 {
	idle := make(chan *browser, len(accounts))
	for _, email := range accounts {
		returning := newBrowser(email)
		if err := server.mustSignIn(returning); err != nil {
			b.Fatal(err)
		}
		idle <- returning
	}
	signIn := func() error {
		next := <-idle
		defer func() { idle <- next }()
		return server.mustSignIn(next)
	}
	run := func(length time.Duration) float64 {
		rate, err := closedLoop(inFlight, length, signIn)
		if err != nil {
			b.Fatal(err)
		}
		return rate
	}
	return func(length time.Duration) float64 {
		run(400 * time.Millisecond) // The server has been idle during the others' turns.
		return run(length)
	}
}
