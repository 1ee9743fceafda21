package report

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/pglatch/pglatch/db"
	"github.com/pglatch/pglatch/internal/cli/output"
)

// A terminal shows this many of each list, so that the verdict stays near.
const (
	rowsShown     = 5
	suspectsShown = 10
)

// Text is the report for people.
func (r *Report) Text() string {
	text := new(strings.Builder)
	fmt.Fprintln(text, strings.Join(r.Now.sentences(), "\n"))
	fmt.Fprintf(text, "\nPolicy %s, from %s to %s\n%s", output.Text(r.Policy), output.Time(&r.Since), output.Time(&r.Until), r.timeline())

	table(text, "Attacks", r.Attacks, rowsShown, []string{"KIND", "FIRST", "LAST", "FAILURES", "LOGIN"}, func(a Attack) []string {
		last, login := output.Time(&a.LastAt), "-"
		if a.Ongoing {
			last = "ongoing"
		}
		if a.Login != nil {
			login = *a.Login
		}
		return []string{a.Kind, output.Time(&a.FirstAt), last, number(a.Failures), login}
	})
	table(text, "Networks with failures", r.Networks, rowsShown, []string{"NETWORK", "FAILURES", "LOGINS", "ADDRESSES", "SUCCEEDED"}, func(n db.Network) []string {
		return []string{n.Network.String(), number(n.Failures), number(n.Logins), number(n.Addresses), number(n.Succeeded)}
	})
	table(text, "Suspect sign-ins", r.Suspects, suspectsShown, []string{"AT", "CONFIDENCE", "FROM", "WHY", "LOGIN"}, func(s db.Suspect) []string {
		from := "-"
		if s.ClientIP != nil {
			from = s.ClientIP.String()
		}
		return []string{output.Time(&s.At), s.Confidence, from, s.Reason, s.Login}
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
	return text.String()
}

func table[Row any](text *strings.Builder, title string, rows []Row, shown int, header []string, cells func(Row) []string) {
	if len(rows) == 0 {
		fmt.Fprintf(text, "\n%s: none\n", title)
		return
	}
	fmt.Fprintf(text, "\n%s: %s\n", title, number(int64(len(rows))))
	list := output.List[Row]{To: text, Header: header, Cells: cells}
	_ = list.Finish(rows[:min(len(rows), shown)]) // A strings.Builder does not fail.
	sayCut(text, len(rows)-shown)
}

func sayCut(text *strings.Builder, left int) {
	if left > 0 {
		fmt.Fprintf(text, "And %s more, which --json lists.\n", number(int64(left)))
	}
}

// number writes a count with commas between its thousands.
func number(n int64) string {
	digits := strconv.FormatInt(n, 10)
	for i := len(digits) - 3; i > 0; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
}

func count(n int64, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return number(n) + " " + noun
}
