package cli

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/pglatch/pglatch/db"
	"github.com/pglatch/pglatch/internal/cli/output"
	"github.com/pglatch/pglatch/internal/operate"
	"github.com/pglatch/pglatch/internal/operate/doctor"
	"github.com/pglatch/pglatch/internal/operate/show"
)

// PrintStatus writes how the login stands under the policy, then the diagnosis, then the last attempts.
func PrintStatus(w io.Writer, s operate.Status) error {
	lines := slices.Concat(s.Sentences(), []string{"\nUnder every policy:"}, CauseLines(s.Diagnosis))
	if _, err := fmt.Fprint(w, strings.Join(lines, "\n"), "\n\n"); err != nil {
		return err
	}
	list := output.List[db.LatchAttempt]{
		To: w, Empty: "No attempt is logged.",
		Header: []string{"LAST ATTEMPTS", "POLICY", "RESULT", "BROWSER", "FROM"},
		Cells: func(attempt db.LatchAttempt) []string {
			browser, from := "new", "-"
			if attempt.KnownDevice {
				browser = "known"
			}
			if attempt.ClientIP != nil {
				from = attempt.ClientIP.String()
			}
			return []string{show.Time(&attempt.At), attempt.Policy, string(operate.ResultOf(attempt)), browser, from}
		},
	}
	return list.Finish(s.Attempts)
}

// CauseLines lists each cause with its fix, and the command that carries that out.
func CauseLines(causes operate.Diagnosis) (lines []string) {
	for _, found := range causes {
		label := "note"
		if found.Blocks {
			label = "STOPS"
		}
		words := found.Explanation
		if found.Policy != "" {
			words = "[" + found.Policy + "] " + words
		}
		lines = append(lines, fmt.Sprintf("  %-5s  %s", label, show.Text(words)))
		for _, advice := range []string{found.Fix, operate.Command(found)} {
			if advice != "" {
				lines = append(lines, "         "+show.Text(advice))
			}
		}
	}
	return lines
}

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

// PrintSiege writes how a policy's site quota stands.
func PrintSiege(w io.Writer, s operate.SiegeStatus) error {
	_, err := fmt.Fprintln(w, strings.Join(s.Sentences(), "\n"))
	return err
}
