package httpbench

import (
	"bytes"
	"fmt"
	"html"
	"math"
	"slices"
)

const (
	chartWidth, chartHeight = 880, 404
	labelWidth              = 136
	panelWidth, panelStride = 280, 376
	rowsTop, rowHeight      = 68, 44
	bins                    = 70
)

// The chart paints its own background, since a page's theme need not be the one that the browser reports.
const chartStyle = `<style>
text { font-family: system-ui, sans-serif; font-size: 13px; fill: #1f2328 }
.title { font-size: 15px; font-weight: 600 } .note { font-size: 12px; fill: #59636e }
.paper { fill: #fff } .rule { stroke: #d8dee4 } .bars0 { fill: #0969da } .bars1 { fill: #bc4c00 }
@media (prefers-color-scheme: dark) {
  text { fill: #e6edf3 } .note { fill: #9198a1 }
  .paper { fill: #0d1117 } .rule { stroke: #30363d } .bars0 { fill: #58a6ff } .bars1 { fill: #f0883e }
}
</style>`

type chart struct{ bytes.Buffer }

// timingChart draws a histogram for each class, with the two builds side by side.
func timingChart(latch, leaky timing) []byte {
	var c chart
	fmt.Fprintf(&c, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" viewBox="0 0 %[1]d %[2]d" role="img">
<title>How long a refused sign-in takes, by its cause, with and without the dummy hash and the response floor</title>
%s
<rect class="paper" width="100%%" height="100%%" rx="6"/>
`, chartWidth, chartHeight, chartStyle)
	for row, class := range classes {
		c.text(16, baseline(row)-6, "start", "", class.name)
	}
	c.panel(0, latch)
	c.panel(1, leaky)
	c.text(16, chartHeight-14, "start", "note", "Reply time in milliseconds. Each panel has its own scale, and leaves out at most the slowest 2% of a row.")
	c.WriteString("</svg>\n")
	return c.Bytes()
}

func baseline(row int) float64 { return float64(rowsTop + (row+1)*rowHeight) }

func (c *chart) panel(index int, t timing) {
	left, bottom := float64(labelWidth+index*panelStride), baseline(len(classes)-1)
	means := left + panelWidth + 66
	largest, _, _ := farthestPair(t.samples, welch)
	c.text(left, 28, "start", "title", t.build)
	c.text(left, 47, "start", "note", fmt.Sprintf("%d tries a row; largest Welch's t %.1f", len(t.samples[0]), largest))
	c.text(means, rowsTop+10, "end", "note", "mean")

	low, high, step := axis(t.samples)
	for tick := low; tick <= high; tick += step {
		x := left + (tick-low)/(high-low)*panelWidth
		fmt.Fprintf(c, `<path class="rule" d="M%.1f %dV%.0f"/>`+"\n", x, rowsTop, bottom+4)
		c.text(x, bottom+19, "middle", "note", fmt.Sprint(tick))
	}
	for row, sample := range t.samples {
		fmt.Fprintf(c, `<path class="rule" d="M%.0f %.0fh%d"/>`+"\n", left, baseline(row), panelWidth)
		counts := histogram(sample, low, high)
		fmt.Fprintf(c, `<path class="bars%d" d="M%.0f %.0f`, index, left, baseline(row))
		for _, count := range counts {
			fmt.Fprintf(c, "V%.1fh%d", baseline(row)-(rowHeight-8)*count/slices.Max(counts), panelWidth/bins)
		}
		fmt.Fprintf(c, `V%.0fz"/>`+"\n", baseline(row))
		// Not the median: when load moves the floor, a row has two peaks, and its median lands on either by chance.
		mean, _ := meanAndVariance(sample)
		c.text(means, baseline(row)-6, "end", "", fmt.Sprintf("%.2f", mean))
	}
}

func (c *chart) text(x, y float64, anchor, style, text string) {
	fmt.Fprintf(c, `<text x="%.1f" y="%.1f" text-anchor="%s" class="%s">%s</text>`+"\n", x, y, anchor, style, html.EscapeString(text))
}

// axis returns whole bounds and a tick that cover all but the slowest of each sample.
func axis(samples [][]float64) (low, high, step float64) {
	low = slices.Min(slices.Concat(samples...))
	for _, sample := range samples {
		high = max(high, quantile(sample, 0.98))
	}
	step = 1
	for i := 0; high-low > 5*step; i++ {
		step *= []float64{2, 2.5, 2}[i%3]
	}
	return math.Floor(low/step) * step, (math.Floor(high/step) + 1) * step, step
}

func histogram(sample []float64, low, high float64) []float64 {
	counts := make([]float64, bins)
	for _, value := range sample {
		if bin := int((value - low) / (high - low) * bins); bin < bins {
			counts[bin]++
		}
	}
	return counts
}
