package admin

import (
	"fmt"
	"io"
	"strings"

	"github.com/pglatch/pglatch/db"
	"github.com/pglatch/pglatch/internal/cli/output"
)

const shownAttempts = 10

// Print writes how the login stands under the policy, then the diagnosis, then the last attempts.
func (s Status) Print(w io.Writer) error {
	lines := sentences(s.Sentences())
	lines.say(true, "\nUnder every policy:")
	for _, found := range s.Diagnosis {
		label := "note"
		if found.Blocks {
			label = "STOPS"
		}
		words := found.Explanation
		if found.Policy != "" {
			words = "[" + found.Policy + "] " + words
		}
		lines.say(true, "  %-5s  %s", label, output.Text(words))
		lines.say(found.Fix != "", "         %s", output.Text(found.Fix))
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
			return []string{output.Time(&attempt.At), attempt.Policy, resultInWords(attempt), browser, from}
		},
	}
	return list.Finish(s.Attempts)
}

func resultInWords(attempt db.LatchAttempt) string {
	switch {
	case attempt.Cleared:
		return "right"
	case attempt.Breached:
		return "right, but breached"
	case !attempt.Compared:
		return "refused: " + strings.ReplaceAll(attempt.Outcome, "_", " ")
	case attempt.Policy == "mail":
		return "asked for a link"
	}
	return "failed"
}
