package sqlbench

import (
	"bytes"
	"fmt"

	"github.com/pglatch/pglatch/internal/test/bench"
)

type chart struct{ bytes.Buffer }

func (c *chart) draw(format string, values ...any) { fmt.Fprintf(c, format+"\n", values...) }

// newChart opens an SVG. It brings its own background, so it is legible whether or
// not the page around it follows the system's theme.
func newChart(width, height int, title, subtitle string) *chart {
	svg := &chart{}
	draw := svg.draw
	draw(`<svg xmlns="http://www.w3.org/2000/svg" width="%[1]d" height="%[2]d" viewBox="0 0 %[1]d %[2]d" role="img">`, width, height)
	draw(`<title>%s</title>`, title)
	draw(`<style>
text { font-family: system-ui, sans-serif; fill: #1f2328 } svg { font-size: 14px } line { stroke: #1f2328; stroke-dasharray: 3 3 }
.paper { fill: #fff } .quiet, .track { fill: #59636e } .track { opacity: .12 } .held { fill: #0969da } .passed { fill: #d1570d }
@media (prefers-color-scheme: dark) {
  text { fill: #f0f6fc } line { stroke: #f0f6fc }
  .paper { fill: #0d1117 } .quiet, .track { fill: #9198a1 } .held { fill: #4493f8 } .passed { fill: #f0883e }
}
</style>`)
	draw(`<rect class="paper" width="100%%" height="100%%" rx="8"/>`)
	draw(`<text x="24" y="34" font-size="18" font-weight="600">%s</text>`, title)
	draw(`<text class="quiet" x="24" y="56">%s</text>`, subtitle)
	return svg
}

// burstChart draws a bar for each app's median.
func burstChart(groups [][]*app, guesses int) []byte {
	const width, left, barSpan, top, rowHeight, groupGap = 720, 224, 400.0, 92, 24, 16
	bottom := top + len(groups)*(len(groups[0])*rowHeight+groupGap) - groupGap
	length := func(compared float64) float64 { return compared / float64(guesses) * barSpan }

	svg := newChart(width, bottom+24, fmt.Sprintf("Wrong passwords compared, of %d sent together", guesses),
		"Median, with the range where rounds differed. Fewer is better.")
	draw := svg.draw

	y := top
	for _, group := range groups {
		draw(`<text x="24" y="%d" font-weight="600">%s</text>`, y+14, group[0].name)
		for _, a := range group {
			compared := bench.Summarize(a.compared)
			label := whole(compared.Median)
			if compared.Min != compared.Max {
				label += fmt.Sprintf(` <tspan class="quiet">(%.0f–%.0f)</tspan>`, compared.Min, compared.Max)
			}
			draw(`<text class="quiet" x="%d" y="%d" text-anchor="end">%s</text>`, left-10, y+14, workersLabel(a.workers))
			draw(`<rect class="track" x="%d" y="%d" width="%.0f" height="18"/>`, left, y, barSpan)
			draw(`<rect class="passed" x="%d" y="%d" width="%.0f" height="18"/>`, left, y, length(compared.Median))
			draw(`<rect class="held" x="%d" y="%d" width="%.0f" height="18"/>`, left, y, length(failureLimit))
			draw(`<text x="%.0f" y="%d">%s</text>`, left+length(compared.Median)+8, y+14, label)
			y += rowHeight
		}
		y += groupGap
	}
	limitAt := left + length(failureLimit)
	draw(`<line x1="%.0[1]f" x2="%.0[1]f" y1="%d" y2="%d"/>`, limitAt, top-8, bottom)
	draw(`<text x="%.0f" y="%d" text-anchor="middle" font-size="12">limit of %d</text>`, limitAt, top-12, failureLimit)
	draw(`</svg>`)
	return svg.Bytes()
}

// attacksChart sets the accounts that each attack took beside what the defence cost honest people.
func attacksChart(attacks []*scenario) []byte {
	const width, left, right, barSpan, top, rowHeight, groupGap = 720, 176, 500, 270.0, 100, 22, 10
	height, mostTaken := top+8, 1
	for _, s := range attacks {
		height += (1+len(s.results))*rowHeight + groupGap
		for _, r := range s.results {
			mostTaken = max(mostTaken, r.taken)
		}
	}
	svg := newChart(width, height, fmt.Sprintf("Four simulated attacks on %d people", people),
		"The first three last an hour, and the patient one a week. Fewer is better.")
	svg.draw(`<text x="%d" y="%d" font-weight="600">Accounts taken</text>`, left, top-10)
	svg.draw(`<text x="%d" y="%d" font-weight="600">Honest sign-ins</text>`, right, top-10)

	y := top
	for _, s := range attacks {
		svg.draw(`<text x="24" y="%d" font-weight="600">%s</text>`, y+14, s.name)
		for _, r := range s.results {
			y += rowHeight
			length := float64(r.taken) / float64(mostTaken) * barSpan
			svg.draw(`<text class="quiet" x="%d" y="%d" text-anchor="end">%s</text>`, left-10, y+13, r.defence)
			svg.draw(`<rect class="track" x="%d" y="%d" width="%.0f" height="16"/>`, left, y, barSpan)
			svg.draw(`<rect class="passed" x="%d" y="%d" width="%.0f" height="16"/>`, left, y, length)
			svg.draw(`<text x="%.0f" y="%d">%d</text>`, left+length+6, y+13, r.taken)
			cost := fmt.Sprint(r.refused, " refused")
			if r.mailed > 0 {
				cost += fmt.Sprint(", ", r.mailed, " mailed")
			}
			svg.draw(`<text x="%d" y="%d">%s <tspan class="quiet">of %d</tspan></text>`, right, y+13, cost, r.signIns)
		}
		y += rowHeight + groupGap
	}
	svg.draw(`</svg>`)
	return svg.Bytes()
}
