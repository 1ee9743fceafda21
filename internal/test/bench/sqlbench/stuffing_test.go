package sqlbench

import (
	"fmt"
	"os"
	"testing"
	"time"

	"github.com/pglatch/pglatch/internal/test/bench"
	"github.com/pglatch/pglatch/internal/test/pgtest"
)

// BenchmarkDjangoStuffing sends the simulation's fast stuffing over HTTP to one Django app, under each defence. Only
// the bots that hold a right password are played, since neither defence as shipped counts across addresses and logins.
func BenchmarkDjangoStuffing(b *testing.B) {
	b.Setenv("PEOPLE", fmt.Sprint(people))
	guesses := around(period{0, time.Hour}.attack(stolenList()), visit.isRightGuess)
	right := 0
	for _, guess := range guesses {
		if guess.isRightGuess() {
			right++
		}
	}
	var rows [][]string
	for _, d := range defences[:2] {
		a := startApp(b, d, pgtest.New(b), 1)
		taken := a.run(b, guesses).taken
		asked := pgtest.Value[int](a.db, pgtest.Owner, "SELECT count(*) FROM latch.attempt_log WHERE confirmation = 'asked'")
		rows = append(rows, []string{d.name, a.versions(b), fmt.Sprint(taken), fmt.Sprint(asked)})
	}
	fmt.Printf("\nFast stuffing through Django: %d guesses, of which %d are right.\n", len(guesses), right)
	bench.Table(os.Stdout, []string{"Defence", "Versions", "Accounts taken", "Asked for a code"}, rows...)
}
