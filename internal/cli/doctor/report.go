package doctor

import (
	"fmt"
	"io"
	"strings"

	"github.com/pglatch/pglatch/db"
	"github.com/pglatch/pglatch/internal/cli/output"
)

// Check is one area, and what was found in it.
type Check struct {
	Name string `json:"check"`
	// Findings are the problems. Only they change the exit code.
	Findings []db.Finding `json:"findings"`
	// Notes are advice, or name a part of the check that could not be made.
	Notes []db.Finding `json:"notes"`
	// Waived holds the problems and notes that a waiver covers.
	Waived []db.Finding `json:"waived"`
}

func newCheck(name string, findings ...db.Finding) Check {
	return Check{Name: name, Findings: append([]db.Finding{}, findings...), Notes: []db.Finding{}, Waived: []db.Finding{}}
}

// Report is the checks that could be made.
type Report []Check

// Problems counts the findings.
func (r Report) Problems() int {
	var count int
	for _, check := range r {
		count += len(check.Findings)
	}
	return count
}

// Print writes the report for people.
func (r Report) Print(w io.Writer) error {
	var text strings.Builder
	line := func(name, label, says string) { fmt.Fprintf(&text, "%-10s  %-8s %s\n", name, label, output.Text(says)) }
	for _, check := range r {
		if len(check.Findings)+len(check.Waived) == 0 {
			fmt.Fprintf(&text, "%-10s  ok\n", check.Name)
		}
		for _, finding := range check.Findings {
			line(check.Name, "problem:", finding.Problem)
			line("", "fix:", finding.Fix)
		}
		for _, finding := range check.Waived {
			line(check.Name, "waived:", finding.Problem)
		}
		for _, note := range check.Notes {
			line("", "note:", note.Problem)
			line("", "advice:", note.Fix)
		}
	}
	_, err := io.WriteString(w, text.String())
	return err
}
