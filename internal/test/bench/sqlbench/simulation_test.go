package sqlbench

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/pglatch/pglatch/internal/test/bench"
	"github.com/pglatch/pglatch/internal/test/pgtest"
	"github.com/pglatch/pglatch/internal/test/servertest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

// scenario is an attack, and how each defence fared under it.
type scenario struct {
	name    string
	period  period
	guesses []visit
	owner   []visit // A sign-in that the usual traffic might not have.
	results []*result
}

type result struct {
	defence string
	// whole is set if all the traffic was played, and not only that around the victims.
	whole bool
	tally
}

// exposedShare of people have an attacker who shares their home address, or who holds their mailbox.
const exposedShare = 0.25

// BenchmarkSimulation plays seeded people and attackers through the gate: as shipped, with the site quota that
// suggest_site_limit gives after an ordinary week, and against attackers who have more than a password. Its figures
// are counts, and do not depend on the machine.
func BenchmarkSimulation(b *testing.B) {
	history := newSimulatedGate(b)
	history.run(period{0, 7 * day}.signIns(usual))
	var limit int
	history.call(pgtest.Admin, "SELECT latch.suggest_site_limit()", nil, &limit)

	scenarios, peers := attacks(limit), startPeers(b)
	// Each run has a database of its own, so they can share the cores and still give the same counts.
	var runs, peerRuns []func()
	for _, s := range scenarios {
		traffic := inOrder(s.period.signIns(usual), s.guesses, s.owner)
		aroundVictims := func(change func(*visit)) []visit {
			visits := slices.Clone(traffic)
			for i, v := range visits {
				if !v.honest && isAmong(v.person, 4, exposedShare) {
					change(&visits[i])
				}
			}
			return around(visits, visit.isRightGuess)
		}
		for _, defence := range []struct {
			result
			siteLimit int
			visits    []visit
		}{
			{result{defence: "Latch as shipped", whole: true}, 0, traffic},
			{result{defence: fmt.Sprint("with a quota of ", limit), whole: true}, limit, traffic},
			{result{defence: "addresses shared"}, 0, aroundVictims(func(v *visit) { v.address = homeOf(v.person) })},
			{result{defence: "mailboxes held"}, 0, aroundVictims(func(v *visit) { v.readsMail = true })},
		} {
			gate := newSimulatedGate(b)
			s.results = append(s.results, &defence.result)
			runs = append(runs, func() { defence.tally = s.play(gate, defence.visits, defence.siteLimit) })
		}
		for _, peer := range peers {
			r := &result{defence: peer.name}
			s.results = append(s.results, r)
			peerRuns = append(peerRuns, func() { r.tally = peer.run(b, around(traffic, visit.isRightGuess)) })
		}
	}
	together(b, append(runs, func() {
		for _, run := range peerRuns {
			run()
		}
	}))

	var rows [][]string
	for _, s := range scenarios {
		for _, r := range s.results {
			rows = append(rows, append([]string{s.name}, r.cells()...))
		}
	}
	fmt.Printf("\nSimulation of %d people. After an ordinary week, suggest_site_limit gave %d. Addresses are shared, or mailboxes\n"+
		"held, for %.0f%% of people. The peers are %s; and %s.\n", people, limit, 100*exposedShare, peers[0].versions(b), peers[1].versions(b))
	bench.Table(os.Stdout, []string{"Attack", "Defence", "Accounts taken", "Passwords found", "Guesses compared",
		"Honest sign-ins", "Refused", "Sent to mail by a siege", "Known devices asked"}, rows...)

	if folder := os.Getenv("LATCH_BENCH_CHARTS"); folder != "" {
		if err := os.WriteFile(filepath.Join(folder, "attacks.svg"), attacksChart(scenarios), 0o644); err != nil {
			b.Fatal(err)
		}
	}
}

func together(b *testing.B, runs []func()) {
	servertest.Together(len(runs), func(i int) { runs[i]() })
	if b.Failed() {
		b.FailNow()
	}
}

// play gives the victims the month of sign-ins that makes their addresses familiar, and then plays the visits under a
// site_limit, which is 0 for none.
func (s *scenario) play(gate *simulatedGate, visits []visit, siteLimit int) tally {
	past := around(inOrder(period{0, month}.signIns(usual), s.guesses), visit.isRightGuess)
	gate.run(slices.DeleteFunc(past, func(v visit) bool { return !v.honest }))
	if siteLimit == 0 {
		return gate.run(visits)
	}
	gate.setSiteLimit(month, siteLimit)
	t := gate.run(visits)
	if most := gate.busiestHour(); most > siteLimit {
		gate.b.Fatalf("%d of strangers' wrong passwords were compared in a window, at a site_limit of %d", most, siteLimit)
	}
	return t
}

// attacks returns the attacks, which all begin after an ordinary month.
func attacks(siteLimit int) []*scenario {
	// The busiest hour of the day. It lies across two windows, which gives the attacker two quotas.
	hour := period{month + 11*time.Hour + 30*time.Minute, time.Hour}
	week := period{month, 7 * day}
	// A fifth of the quota is left for honest typos, so that no siege gives the attack away.
	stolen := stolenList()
	patient := stolen[:min(len(stolen), int(week.length.Hours())*siteLimit*4/5)]

	attack := func(name string, p period, guesses []guess) *scenario {
		return &scenario{name: name, period: p, guesses: p.attack(guesses)}
	}
	// The owner comes just after the right guess, on a known device. A new browser would share the attacker's lock.
	const victim = 0
	oneAccount := attack("One account", hour, dictionary(victim))
	oneAccount.owner = []visit{{at: hour.start + hour.length/2 + time.Minute, person: victim, address: homeOf(victim),
		passwords: []bool{true}, honest: true}}

	return []*scenario{
		oneAccount,
		attack("Spraying", hour, spray()),
		attack("Slow spraying", period{month, sized(month, 2*day)}, slowSpray()),
		attack("Fast stuffing", hour, stolen),
		attack("Patient stuffing", week, patient),
	}
}

func (r result) cells() []string {
	if !r.whole {
		return []string{r.defence, fmt.Sprint(r.taken), "", "", fmt.Sprint(r.signIns, " near victims"), fmt.Sprint(r.refused), "", ""}
	}
	return []string{r.defence, fmt.Sprint(r.taken), fmt.Sprint(r.found), fmt.Sprintf("%d of %d", r.compared, r.guesses),
		fmt.Sprint(r.signIns), fmt.Sprint(r.refused), fmt.Sprint(r.sieged), fmt.Sprint(r.knownDevicesAsked)}
}
