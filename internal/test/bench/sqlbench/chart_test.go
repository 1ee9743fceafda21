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

// attacksChart draws the accounts that each attack took: a row for each defence, and a column for each attack.
func attacksChart(attacks []*scenario) []byte {
	const width, left, columnWidth, barSpan, top, rowHeight = 760, 170, 116, 76.0, 100, 26
	mostTaken := 1
	for _, s := range attacks {
		for _, r := range s.results {
			mostTaken = max(mostTaken, r.taken)
		}
	}
	svg := newChart(width, top+len(attacks[0].results)*rowHeight+16, fmt.Sprintf("Accounts taken, of %d simulated", people),
		fmt.Sprintf("Addresses are shared with the attacker, or mailboxes held, for %.0f%% of people. Fewer is better.", 100*exposedShare))
	for column, s := range attacks {
		x := left + column*columnWidth
		svg.draw(`<text x="%d" y="%d" font-size="12" font-weight="600">%s</text>`, x, top-10, s.name)
		for row, r := range s.results {
			y, length := top+row*rowHeight, float64(r.taken)/float64(mostTaken)*barSpan
			if column == 0 {
				svg.draw(`<text x="%d" y="%d" text-anchor="end">%s</text>`, left-10, y+13, r.defence)
			}
			svg.draw(`<rect class="track" x="%d" y="%d" width="%.0f" height="16"/>`, x, y, barSpan)
			svg.draw(`<rect class="passed" x="%d" y="%d" width="%.0f" height="16"/>`, x, y, length)
			svg.draw(`<text x="%.0f" y="%d">%d</text>`, float64(x)+length+6, y+13, r.taken)
		}
	}
	svg.draw(`</svg>`)
	return svg.Bytes()
}
