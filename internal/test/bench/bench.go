// Package bench holds what Latch's benchmarks share. The benchmarks are in the
// packages below it and are run by make bench.
//
// Each runs once (-benchtime 1x), measures its contenders in interleaved rounds, so
// that a slow minute falls on all alike, and prints a Markdown table of medians and
// ranges. Other projects' code is installed when it is needed, never kept here.
package bench

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
)

// Quick reports whether LATCH_BENCH_QUICK=1 asks for a run of seconds, which shows
// that a benchmark works and whose figures mean nothing.
func Quick() bool { return os.Getenv("LATCH_BENCH_QUICK") == "1" }

// Summary describes the rounds of one measurement.
type Summary struct{ Median, Min, Max float64 }

// Summarize describes one or more samples.
func Summarize(samples []float64) Summary {
	sorted := slices.Sorted(slices.Values(samples))
	last := len(sorted) - 1
	return Summary{Median: (sorted[last/2] + sorted[(last+1)/2]) / 2, Min: sorted[0], Max: sorted[last]}
}

// Text gives "median (min-max)" with that many decimals.
func (s Summary) Text(decimals int) string {
	return fmt.Sprintf("%.*f (%.*f-%.*f)", decimals, s.Median, decimals, s.Min, decimals, s.Max)
}

// Table writes a Markdown table between blank lines.
func Table(w io.Writer, header []string, rows ...[]string) {
	var table strings.Builder
	for _, row := range append([][]string{header, slices.Repeat([]string{"---"}, len(header))}, rows...) {
		for _, cell := range row {
			table.WriteString("| " + strings.ReplaceAll(cell, "|", `\|`) + " ")
		}
		table.WriteString("|\n")
	}
	_, _ = fmt.Fprintf(w, "\n%s\n", &table)
}
