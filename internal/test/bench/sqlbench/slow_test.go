package sqlbench

import (
	"fmt"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/pglatch/pglatch/internal/test/bench"
	"github.com/pglatch/pglatch/internal/test/pgtest"
)

// BenchmarkSlowAttacks plays slow attacks and ordinary trouble through the gate, after an ordinary week, and says what
// latch.attacks reports and how soon. Its figures do not depend on the machine.
func BenchmarkSlowAttacks(b *testing.B) {
	const start = 7 * day
	type trial struct {
		name   string
		length time.Duration
		visits []visit
	}
	trials := []trial{
		{"A quiet month", sized(month, day), nil},
		{"A Monday's typos", sized(3*day, day), monday(start)},
		{"Ten stale clients", sized(3*day, day), staleClients(period{start, sized(2*day, time.Hour)})},
	}
	for _, perHour := range sized([]int{1, 2, 3, 5}, nil) {
		trials = append(trials, trial{fmt.Sprint(perHour, " guesses an hour"), 7 * day, trickle(period{start, 7 * day}, perHour)})
	}
	long := period{start, sized(month, day)}
	trials = append(trials, trial{"44 guesses an hour", long.length, trickle(long, 44)})

	rows := make([][]string, len(trials))
	var runs []func()
	for i, t := range trials {
		gate := newSimulatedGate(b)
		runs = append(runs, func() {
			visits := inOrder(period{0, start + t.length}.signIns(usual), t.visits)
			var before, after int
			var kinds, soonest string
			for hour := start; hour <= start+t.length; hour += time.Hour {
				due, _ := slices.BinarySearchFunc(visits, hour, func(v visit, at time.Duration) int { return int(v.at - at) })
				gate.run(visits[:due])
				visits, gate.now = visits[due:], max(gate.now, hour)
				for more := 1; more > 0; {
					gate.call(pgtest.App, "SELECT latch.prune()", nil, &more)
				}
				if hour == start {
					gate.call(pgtest.Monitor, "SELECT latch.suggest_site_limit()", nil, &before)
				}
				gate.call(pgtest.Monitor, "SELECT coalesce(string_agg(kind, ', '), 'none') FROM latch.attacks", nil, &kinds)
				if kinds != "none" && soonest == "" {
					soonest = fmt.Sprint((hour - start).Hours())
				}
			}
			gate.call(pgtest.Monitor, "SELECT latch.suggest_site_limit()", nil, &after)
			rows[i] = []string{t.name, fmt.Sprint(t.length.Hours() / 24), kinds, soonest, fmt.Sprint(before, " to ", after)}
		})
	}
	together(b, runs)
	fmt.Printf("\nSimulation of %d people, pruned hourly.\n", people)
	bench.Table(os.Stdout, []string{"Traffic", "Days", "Attacks reported", "After hours", "suggest_site_limit"}, rows...)
}

// trickle guesses once at each login of a stolen list, each time from a new address.
func trickle(p period, perHour int) []visit {
	guesses := int(p.length.Hours()) * perHour
	visits := p.attack(shuffledList(3, max(guesses, 10*people), people/50)[:guesses])
	for i := range visits {
		visits[i].address = addressOf(10, i)
	}
	return visits
}

// monday adds over three times a day's sign-ins, each from a new browser and beginning with a typo.
func monday(midnight time.Duration) []visit {
	busy := usual
	busy.daysBetweenSignIns, busy.newBrowserShare = 2, 1
	visits := period{midnight, day}.signIns(busy)
	for i := range visits {
		visits[i].passwords = append([]bool{false}, visits[i].passwords...)
	}
	return visits
}

// staleClients sign in from home once, and then retry an old password every minute.
func staleClients(p period) (visits []visit) {
	for person := range 10 {
		first := visit{at: p.start - time.Hour, person: person, address: homeOf(person), passwords: []bool{true}, honest: true}
		visits = append(visits, first)
		for at := p.start; p.holds(at); at += time.Minute {
			visits = append(visits, visit{at: at, person: person, address: first.address, passwords: []bool{false}})
		}
	}
	return visits
}
