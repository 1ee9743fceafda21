package sqlbench

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/pglatch/pglatch/internal/test/bench"
	"github.com/pglatch/pglatch/internal/test/pgtest"
	"github.com/pglatch/pglatch/internal/test/servertest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

// scenario is some traffic, and how each defence fared under it.
type scenario struct {
	name    string
	visits  []visit
	fast    bool // It lasts an hour, so the peers can be run on the real clock.
	results []*result
}

type result struct {
	defence string
	peer    bool
	tally
}

// BenchmarkSimulation plays seeded people and attackers through the gate, with the site quota off and at the value that
// suggest_site_limit gives after an ordinary week. Its figures are counts, and do not depend on the machine.
func BenchmarkSimulation(b *testing.B) {
	const past = 7 * day
	history := newSimulatedGate(b)
	history.run(period{0, past}.signIns(), nil)
	var limit int
	history.call(pgtest.Admin, "SELECT latch.suggest_site_limit()", nil, &limit)

	attacks := attacksAfter(past, limit)
	peace := &scenario{name: "No attack", visits: period{past, sized(30*day, day)}.signIns()}
	// Each run has a database of its own, so they can share the cores and still give the same counts.
	var runs []func()
	for _, s := range append(attacks, peace) {
		s.results = []*result{{defence: "Latch, quota off"}, {defence: fmt.Sprint("Latch, quota of ", limit)}}
		for i, siteLimit := range []*int{nil, &limit} {
			gate, r := newSimulatedGate(b), s.results[i]
			runs = append(runs, func() { r.tally = gate.run(s.visits, siteLimit) })
		}
	}
	peers := startPeers(b)
	runs = append(runs, func() {
		for _, s := range attacks {
			for _, peer := range peers {
				if s.fast {
					s.results = append(s.results, &result{peer.name, true, peer.run(b, s.visits)})
				}
			}
		}
	})
	servertest.Together(len(runs), func(i int) { runs[i]() })
	if b.Failed() {
		b.FailNow()
	}

	var rows [][]string
	for _, s := range append(attacks, peace) {
		for _, r := range s.results {
			rows = append(rows, append([]string{s.name}, r.cells()...))
		}
	}
	fmt.Printf("\nSimulation of %d people. After %d ordinary days, whose busiest hour had %d failures of strangers,\n"+
		"suggest_site_limit gave %d. The peers are %s; and %s.\n",
		people, past/day, history.busiestHour(), limit, peers[0].versions(b), peers[1].versions(b))
	bench.Table(os.Stdout, []string{"Attack", "Defence", "Guesses compared", "Accounts taken", "Honest sign-ins", "Refused",
		"Sent to mail", "Known devices refused", "Sieges"}, rows...)

	if folder := os.Getenv("LATCH_BENCH_CHARTS"); folder != "" {
		if err := os.WriteFile(filepath.Join(folder, "attacks.svg"), attacksChart(attacks), 0o644); err != nil {
			b.Fatal(err)
		}
	}
}

// attacksAfter returns the attacks of the day after a period, each with the honest traffic that it meets.
func attacksAfter(past time.Duration, siteLimit int) []*scenario {
	// The busiest hour of the day. It lies across two windows, which gives the attacker two quotas.
	hour := period{past + 11*time.Hour + 30*time.Minute, time.Hour}
	week := period{past, 7 * day}

	// The owner comes just after the right guess, on a known device. A new browser would share the attacker's lock.
	const victim = 0
	owner := signInOf(victim, hour.start+hour.length/2+time.Minute)
	owner.passwords = []bool{true}
	// A fifth of the quota is left for honest typos, so that no siege gives the attack away.
	stolen := stolenList()
	patient := stolen[:min(len(stolen), int(week.length.Hours())*siteLimit*4/5)]

	return []*scenario{
		{name: "One account", fast: true, visits: inOrder(hour.signIns(), hour.attack(dictionary(victim)), []visit{owner})},
		{name: "Spraying", fast: true, visits: inOrder(hour.signIns(), hour.attack(spray()))},
		{name: "Fast stuffing", fast: true, visits: inOrder(hour.signIns(), hour.attack(stolen))},
		{name: "Patient stuffing", visits: inOrder(week.signIns(), week.attack(patient))},
	}
}

func (r result) cells() []string {
	if r.peer {
		return []string{r.defence, "", fmt.Sprint(r.taken), fmt.Sprint(r.signIns), fmt.Sprint(r.refused), "", "", ""}
	}
	return []string{r.defence, fmt.Sprintf("%d of %d", r.compared, r.guesses), fmt.Sprint(r.taken), fmt.Sprint(r.signIns),
		fmt.Sprint(r.refused), fmt.Sprint(r.mailed), fmt.Sprint(r.knownDevicesRefused), fmt.Sprint(r.sieges)}
}
