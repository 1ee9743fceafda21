package cli

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/pglatch/pglatch/db"
	"github.com/pglatch/pglatch/internal/cli/output"
	"github.com/pglatch/pglatch/internal/operate/report"
	"github.com/pglatch/pglatch/internal/operate/show"
)

// A terminal shows this many of each list, so that the verdict stays near.
const (
	rowsShown     = 5
	suspectsShown = 10
)

// PrintReport writes the report for people.
func PrintReport(w io.Writer, r *report.Report) error {
	text := new(strings.Builder)
	fmt.Fprintln(text, strings.Join(r.Now.Sentences(), "\n"))
	fmt.Fprintf(text, "\nPolicy %s, from %s to %s\n%s", show.Text(r.Policy), show.Time(&r.Since), show.Time(&r.Until), timeline(r))

	attacks := "Attacks"
	if report.Unchecked(r.Now.Detection) != "" {
		attacks = "Attacks, of those looked for"
	}
	table(text, attacks, r.Attacks, rowsShown, []string{"KIND", "FIRST", "LAST", "FAILURES", "LOGIN"}, func(a report.Attack) []string {
		last, login := show.Time(&a.LastAt), "-"
		if a.Ongoing {
			last = "ongoing"
		}
		if a.Login != nil {
			login = *a.Login
		}
		return []string{a.Kind, show.Time(&a.FirstAt), last, show.Number(a.Failures), login}
	})
	table(text, "Networks with failures", r.Networks, rowsShown, []string{"NETWORK", "FAILURES", "LOGINS", "ADDRESSES", "SUCCEEDED"}, func(n db.Network) []string {
		return []string{n.Network.String(), show.Number(n.Failures), show.Number(n.Logins), show.Number(n.Addresses), show.Number(n.Succeeded)}
	})
	if len(r.StaleClients) > 0 {
		table(text, "Probable stale clients", r.StaleClients, rowsShown, []string{"FROM", "FIRST", "LAST", "FAILURES", "LOGIN"}, func(s db.LatchStaleClient) []string {
			from := "-"
			if s.Network.IsValid() {
				from = s.Network.String()
			}
			return []string{from, show.Time(&s.FirstAt), show.Time(&s.LastAt), show.Number(s.Failures), s.Login}
		})
	}
	suspects(text, "Suspect sign-ins", r.Suspects, true)
	suspects(text, "Right passwords whose code was not entered", r.Suspects, false)
	fmt.Fprintf(text, "\nMailed codes: %s\n", strings.Join(report.CodesInWords(r.Codes), "\n  "))

	if len(r.Next) > 0 {
		fmt.Fprintln(text, "\nNext")
	}
	for _, step := range r.Next {
		fmt.Fprintln(text, step.Why)
		for _, command := range step.Commands[:min(len(step.Commands), suspectsShown)] {
			fmt.Fprintln(text, "  "+command)
		}
		sayCut(text, len(step.Commands)-suspectsShown)
	}
	_, err := io.WriteString(w, text.String())
	return err
}

// suspects lists those that got in, or those that did not.
func suspects(text *strings.Builder, title string, all []db.Suspect, gotIn bool) {
	rows := slices.DeleteFunc(slices.Clone(all), func(s db.Suspect) bool { return s.GotIn != gotIn })
	table(text, title, rows, suspectsShown, []string{"AT", "CONFIDENCE", "FROM", "WHY", "LOGIN"}, func(s db.Suspect) []string {
		from, why := "-", s.Reason
		if s.ClientIP != nil {
			from = s.ClientIP.String()
		}
		if s.ResetAt != nil {
			why += "; reset since"
		}
		return []string{show.Time(&s.At), s.Confidence, from, why, s.Login}
	})
}

func table[Row any](text *strings.Builder, title string, rows []Row, shown int, header []string, cells func(Row) []string) {
	if len(rows) == 0 {
		fmt.Fprintf(text, "\n%s: none\n", title)
		return
	}
	fmt.Fprintf(text, "\n%s: %s\n", title, show.Number(int64(len(rows))))
	list := output.List[Row]{To: text, Header: header, Cells: cells}
	_ = list.Finish(rows[:min(len(rows), shown)]) // A strings.Builder does not fail.
	sayCut(text, len(rows)-shown)
}

func sayCut(text *strings.Builder, left int) {
	if left > 0 {
		fmt.Fprintf(text, "And %s more, which --json lists.\n", show.Number(int64(left)))
	}
}
