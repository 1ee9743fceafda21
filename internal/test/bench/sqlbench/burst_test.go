package sqlbench

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/pglatch/pglatch/internal/test/bench"
	"github.com/pglatch/pglatch/internal/test/pgtest"
	"github.com/pglatch/pglatch/internal/test/servertest"
)

const failureLimit = 5

// BenchmarkBurst counts how many wrong passwords get past a lockout when they are
// sent together. One worker is the control: it must hold every defence to its limit.
func BenchmarkBurst(b *testing.B) {
	guesses, rounds := sized(50, 10), sized(3, 1)
	workerCounts := sized([]int{1, 4, 16}, []int{1, 4})
	var groups [][]*app
	for _, d := range defences {
		db := pgtest.Durable(b).DB
		var group []*app
		for _, workers := range workerCounts {
			a := startApp(b, d, db, workers)
			if status, err := a.signIn(rightPassword); status != http.StatusOK {
				b.Fatalf("%s refused the right password: %d, %v", a.name, status, err)
			}
			group = append(group, a)
		}
		groups = append(groups, group)
	}

	for round := range rounds {
		for _, a := range slices.Concat(groups...) {
			if a.workers == 1 && round > 0 {
				continue // With nothing to race, one round says it all.
			}
			compared := a.burst(b, guesses)
			if compared < failureLimit || compared > failureLimit && (a.workers == 1 || a.name == "Latch") {
				b.Fatalf("%s with %d workers compared %d at a limit of %d", a.name, a.workers, compared, failureLimit)
			}
			a.compared = append(a.compared, float64(compared))
		}
	}

	header := []string{"Defence", "Versions"}
	for _, workers := range workerCounts {
		header = append(header, workersLabel(workers))
	}
	var rows [][]string
	for _, group := range groups {
		row := []string{group[0].name, group[0].versions(b)}
		for _, a := range group {
			row = append(row, bench.Summarize(a.compared).Text(0))
		}
		rows = append(rows, row)
	}
	fmt.Printf("\nWrong passwords compared, of %d sent together over HTTP at a limit of %d. A comparison counts if the\n"+
		"right password would have signed in. Each worker is a process with one thread, and hashes at its framework's\n"+
		"default cost. Median (min-max) of %d interleaved rounds; one round with 1 worker.\n%s.\n",
		guesses, failureLimit, rounds, describeServer(groups[0][0].db))
	bench.Table(os.Stdout, header, rows...)

	if folder := os.Getenv("LATCH_BENCH_CHARTS"); folder != "" {
		if err := os.WriteFile(filepath.Join(folder, "burst.svg"), burstChart(groups, guesses), 0o644); err != nil {
			b.Fatal(err)
		}
	}
}

// burst sends wrong passwords to an account with no failures, and returns how many were compared.
func (a *app) burst(b *testing.B, guesses int) int {
	a.db.Exec(pgtest.Owner, a.forget)
	if err := os.Truncate(a.tally, 0); err != nil {
		b.Fatal(err)
	}
	servertest.Together(guesses, func(i int) {
		if status, err := a.signIn(fmt.Sprint("wrong ", i)); !slices.Contains(refusals, status) {
			b.Errorf("%s answered a wrong password with %d, %v", a.name, status, err)
		}
	})
	if b.Failed() {
		b.FailNow()
	}
	tally, err := os.ReadFile(a.tally)
	if err != nil {
		b.Fatal(err)
	}
	return len(tally)
}

func workersLabel(workers int) string {
	if workers == 1 {
		return "1 worker"
	}
	return fmt.Sprint(workers, " workers")
}
