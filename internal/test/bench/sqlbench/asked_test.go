package sqlbench

import (
	"fmt"
	"os"
	"testing"

	"github.com/pglatch/pglatch/internal/test/bench"
)

// BenchmarkShareAsked counts the honest sign-ins that are asked for a code, with no attack, and changes one assumption
// at a time. No address is familiar at the start.
func BenchmarkShareAsked(b *testing.B) {
	stages := []period{{0, day}, {day, month - day}, {month, sized(month, day)}}
	variants := []struct {
		name   string
		change func(*habits, *simulatedGate)
	}{
		{"As assumed", func(*habits, *simulatedGate) {}},
		{"No browser is known at first", func(_ *habits, g *simulatedGate) { g.startsUnknown = true }},
		{"1 sign-in in 50 from a new browser", func(h *habits, _ *simulatedGate) { h.newBrowserShare = 0.02 }},
		{"3 in 10 from a new browser", func(h *habits, _ *simulatedGate) { h.newBrowserShare = 0.3 }},
		{"Monthly sign-ins", func(h *habits, _ *simulatedGate) { h.daysBetweenSignIns = 30 }},
		{"Always at home", func(h *habits, _ *simulatedGate) { h.workShare, h.phoneShare = 0, 0 }},
		{"Always on a phone", func(h *habits, _ *simulatedGate) { h.workShare, h.phoneShare = 0, 1 }},
	}
	rows := make([][]string, len(variants))
	var runs []func()
	for i, variant := range variants {
		h, gate := usual, newSimulatedGate(b)
		h.people = sized(500, 60)
		variant.change(&h, gate)
		runs = append(runs, func() {
			rows[i] = []string{variant.name}
			var known, refused int
			for _, stage := range stages {
				t := gate.run(stage.signIns(h))
				known, refused = known+t.knownDevicesAsked, refused+t.refused
				rows[i] = append(rows[i], fmt.Sprintf("%.1f%% (%d of %d)", 100*float64(t.asked)/float64(t.signIns), t.asked, t.signIns))
			}
			rows[i] = append(rows[i], fmt.Sprint(known), fmt.Sprint(refused))
		})
	}
	together(b, runs)
	bench.Table(os.Stdout, []string{"Sign-ins asked for a code", "First day", "Rest of the month", "Second month",
		"Known devices asked", "Refused"}, rows...)
}
