package cli

import (
	"fmt"
	"io"
	"strings"

	"github.com/pglatch/pglatch/internal/operate/doctor"
	"github.com/pglatch/pglatch/internal/operate/show"
)

// PrintChecks writes doctor's report for people.
func PrintChecks(w io.Writer, r doctor.Report) error {
	var text strings.Builder
	line := func(name, label, says string) { fmt.Fprintf(&text, "%-10s  %-8s %s\n", name, label, show.Text(says)) }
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
