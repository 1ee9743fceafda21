package cli

import (
	"fmt"
	"io"
	"strings"

	"github.com/pglatch/pglatch/db"
	"github.com/pglatch/pglatch/internal/cli/output"
	"github.com/pglatch/pglatch/internal/operate"
	"github.com/pglatch/pglatch/internal/operate/show"
)

// PrintStatus writes how the login stands under the policy, then the diagnosis, then the last attempts.
func PrintStatus(w io.Writer, s operate.Status) error {
	lines := append(s.Sentences(), "\nUnder every policy:")
	for _, found := range s.Diagnosis {
		label := "note"
		if found.Blocks {
			label = "STOPS"
		}
		words := found.Explanation
		if found.Policy != "" {
			words = "[" + found.Policy + "] " + words
		}
		lines = append(lines, fmt.Sprintf("  %-5s  %s", label, show.Text(words)))
		if found.Fix != "" {
			lines = append(lines, "         "+show.Text(found.Fix))
		}
	}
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
