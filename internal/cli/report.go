package cli

import (
	"fmt"
	"io"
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

	table(text, "Attacks", r.Attacks, rowsShown, []string{"KIND", "FIRST", "LAST", "FAILURES", "LOGIN"}, func(a report.Attack) []string {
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
	table(text, "Suspect sign-ins", r.Suspects, suspectsShown, []string{"AT", "CONFIDENCE", "FROM", "WHY", "LOGIN"}, func(s db.Suspect) []string {
		from := "-"
		if s.ClientIP != nil {
			from = s.ClientIP.String()
		}
		return []string{show.Time(&s.At), s.Confidence, from, s.Reason, s.Login}
	})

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
