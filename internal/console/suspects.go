package console

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/pglatch/pglatch/db"
	"github.com/pglatch/pglatch/internal/operate"
	"github.com/pglatch/pglatch/internal/operate/show"
)

// mostRemedies keeps one action well within a request's time.
const mostRemedies = 500

var adviceWords = map[string]string{
	"take_back":   "Force a reset, and undo what followed",
	"force_reset": "Force a reset",
	"send_reset":  "Send a reset link",
}

type suspectList struct {
	Title, Meaning    string
	Rows              []db.Suspect
	Total, High, Done int
}

type suspects struct {
	Lists []suspectList
	// Advised counts the logins that still need something done.
	Advised int
}

func suspectSignIns(c *call) ([]db.Suspect, error) {
	return c.queries.SuspectSignIns(c.ctx, db.SuspectSignInsParams{Since: c.since(), Until: c.until(), Policy: c.Policy, MaxRows: everyRow})
}

func loadSuspects(c *call) (any, error) {
	all, err := suspectSignIns(c)
	gotIn := suspectList{Title: "Got in", Meaning: "These signed in, unless a second step stopped them."}
	stopped := suspectList{Title: "Code not entered", Meaning: "Nobody got in, but someone else probably knows the password."}
	for _, suspect := range all {
		list := &stopped
		if suspect.GotIn {
			list = &gotIn
		}
		list.Rows, list.Total = append(list.Rows, suspect), list.Total+1
		if suspect.Confidence == "high" {
			list.High++
		}
		if suspect.ResetAt != nil {
			list.Done++
		}
	}
	found, more := suspects{Advised: len(operate.Remedies(all, false))}, false
	for _, list := range []suspectList{gotIn, stopped} {
		if list.Rows = pageOfAll(c, list.Rows); len(list.Rows) > 0 {
			found.Lists = append(found.Lists, list)
		}
		more = more || c.More
	}
	c.More = more
	return found, err
}

func downloadSuspects(c *call) ([][]string, error) {
	rows, err := suspectSignIns(c)
	table := [][]string{{"at", "login", "client_ip", "confidence", "reason", "got_in", "reset_at", "advice"}}
	for _, row := range rows {
		resetAt := ""
		if row.ResetAt != nil {
			resetAt = show.Time(row.ResetAt)
		}
		table = append(table, cells(show.Time(&row.At), row.Login, orEmpty(row.ClientIP), row.Confidence, row.Reason,
			row.GotIn, resetAt, orEmpty(row.Advice)))
	}
	return table, err
}

// planResetSuspects acts on the chosen logins or, with ?all, on each that had advice at that time. It reads the list
// afresh, so it skips whoever another operator has reset meanwhile.
func planResetSuspects(c *call) (*plan, error) {
	chosen := c.query["login"] // As they are shown, since a form would rewrite a line break.
	listedAt, err := time.Parse(time.RFC3339, c.query.Get("all"))
	if c.Policy != "login" {
		return nil, badRequest("Only under the policy login is a login an account’s email.")
	} else if err != nil && len(chosen) == 0 {
		return nil, badRequest("Nobody was selected. Go back, and tick the accounts to reset.")
	}
	all, err := suspectSignIns(c)
	if err != nil {
		return nil, err
	}
	remedies := operate.Remedies(slices.DeleteFunc(all, func(s db.Suspect) bool {
		return !slices.Contains(chosen, text(s.Login)) && (len(chosen) > 0 || s.At.After(listedAt))
	}), len(chosen) > 0)

	p := &plan{Verb: "Reset accounts", Danger: true, Back: c.Link("suspects"), each: []step{},
		Effect: "A forced reset voids the password, ends every session and mails the owner. It cannot be undone."}
	if left := len(slices.Compact(slices.Sorted(slices.Values(chosen)))) - len(remedies); left > 0 {
		p.Warning = fmt.Sprintf("Left out, as already reset or no longer listed: %d.", left)
	}
	if remedies, err = operate.OncePerAccount(c.ctx, c.queries, remedies); err != nil {
		return nil, err
	}
	if len(remedies) > mostRemedies {
		p.Warning = fmt.Sprintf("These are the first %d of %s. Do this again for the rest.", mostRemedies, number(len(remedies)))
		remedies = remedies[:mostRemedies]
	}
	p.Subject = counted(len(remedies), "account", "accounts")
	for _, remedy := range remedies {
		p.each = append(p.each, step{remedy.Login, adviceWords[remedy.Advice], func(ctx context.Context, queries *db.Queries) error {
			return remedy.Apply(ctx, queries)
		}})
	}
	return p, nil
}
