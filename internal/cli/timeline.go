package cli

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/pglatch/pglatch/internal/operate/duration"
	"github.com/pglatch/pglatch/internal/operate/report"
	"github.com/pglatch/pglatch/internal/operate/show"
)

const (
	tallestBar = 4 // Lines.
	// leastScale keeps a quiet day's few attempts from being drawn as a wall.
	leastScale = 32
)

var eighths = []rune(" ▁▂▃▄▅▆▇█")

// timeline draws failures, refusals and successes to one scale, a column for each bucket, with the sieges beneath.
func timeline(r *report.Report) string {
	var failed, refused, succeeded []int64
	for _, a := range r.Activity {
		failed, refused, succeeded = append(failed, a.Failed), append(refused, a.Refused), append(succeeded, a.Succeeded)
	}
	peak := slices.Max(slices.Concat(failed, refused, succeeded, []int64{0}))
	if peak == 0 && len(r.Sieges) == 0 {
		return "No attempts.\n"
	}

	var text strings.Builder
	row := func(label, cells string) {
		fmt.Fprintln(&text, strings.TrimRight(fmt.Sprintf("%-10s%s", label, cells), " "))
	}
	series := func(label string, counts []int64) {
		var total int64
		for _, n := range counts {
			total += n
		}
		lines := bars(counts, max(peak, leastScale))
		for _, line := range lines[:len(lines)-1] {
			row("", line)
		}
		row(label, strings.ReplaceAll(lines[len(lines)-1], " ", "·")+" "+show.Number(total))
	}
	series("failed", failed)
	series("refused", refused)
	series("succeeded", succeeded)

	bucket := time.Duration(r.BucketSeconds) * time.Second
	if len(r.Sieges) > 0 {
		row("siege", siegeMarks(r, bucket))
	}
	row("", axis(r, bucket))
	row("", fmt.Sprintf("A column is %s, and the tallest is %s. Times are UTC.", duration.Duration(bucket), show.Number(peak)))
	return text.String()
}

// bars returns the lines of a bar chart from the top, as few as it needs. Any count above 0 shows.
func bars(counts []int64, scale int64) []string {
	height := func(n int64) int64 { return (n*tallestBar*8 + scale - 1) / scale }
	var lines []string
	for level := max(height(slices.Max(counts))-1, 0) / 8; level >= 0; level-- {
		var line strings.Builder
		for _, n := range counts {
			line.WriteRune(eighths[min(max(height(n)-level*8, 0), 8)])
		}
		lines = append(lines, line.String())
	}
	return lines
}

func siegeMarks(r *report.Report, bucket time.Duration) string {
	var marks strings.Builder
	for _, a := range r.Activity {
		mark := ' '
		for _, siege := range r.Sieges {
			if siege.StartedAt.Before(a.At.Add(bucket)) && siege.EndsAt.After(a.At) {
				mark = '#'
			}
		}
		marks.WriteRune(mark)
	}
	return marks.String()
}

// axis labels every twelfth column with its start.
func axis(r *report.Report, bucket time.Duration) string {
	const apart = 12
	layout := "15:04"
	if bucket >= 2*time.Hour {
		layout = "Jan 2"
	}
	var axis strings.Builder
	for i := 0; i < len(r.Activity); i += apart {
		fmt.Fprintf(&axis, "└%-*s", apart-1, r.Activity[i].At.UTC().Format(layout))
	}
	return axis.String()
}
