package webhook

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/pglatch/pglatch/db"
	"github.com/pglatch/pglatch/internal/operate/show"
)

// message is the JSON that is posted: a text for people, which is all that Slack reads, and the facts for programs.
type message struct {
	Text string `json:"text"`
	db.AlertPost
}

func newMessage(alert db.AlertPost) message {
	alert.Since = alert.Since.UTC().Truncate(time.Second)
	if alert.EndedAt != nil {
		alert.EndedAt = new(alert.EndedAt.UTC().Truncate(time.Second))
	}

	text := fmt.Sprintf("Latch, database %s, policy %s: %s ", literal(alert.Database), literal(alert.Policy), subject(alert))
	if alert.Event == "begin" {
		text += fmt.Sprintf("began at %s.%s", show.Time(&alert.Since), extent(alert))
	} else {
		text += fmt.Sprintf("was over by %s. It began at %s.", show.Time(alert.EndedAt), show.Time(&alert.Since))
	}
	if alert.DryRun {
		text += " The policy is a dry run, so nobody is refused."
	}
	return message{Text: text + " For more, run `latch report`.", AlertPost: alert}
}

func subject(alert db.AlertPost) string {
	switch {
	case alert.Login != nil:
		return "guessing at " + literal(*alert.Login)
	case alert.Kind == "guessing" && alert.Logins > 1:
		return "guessing at further logins"
	case alert.ByHand:
		return "an operator's siege"
	}
	return cmp.Or(map[string]string{
		"guessing":      "guessing at a login",
		"stuffing":      "credential stuffing",
		"slow_stuffing": "slow credential stuffing",
		"siege":         "a siege",
	}[alert.Kind], literal(alert.Kind))
}

func extent(alert db.AlertPost) string {
	failures := show.Count(alert.Failures, "failure")
	switch {
	case alert.ByHand:
		return " New browsers need a code or a pass."
	case alert.Kind == "siege":
		return " Strangers have spent the site quota, so new browsers need a code or a pass."
	case alert.Logins > 1:
		return fmt.Sprintf(" So far: %s, at %s.", failures, show.Count(alert.Logins, "login"))
	}
	return fmt.Sprintf(" So far: %s.", failures)
}

const longestLiteral = 80

// defang escapes Slack's three control characters, and breaks up whatever a chat would turn into a link or a mention.
// Slack links a bare domain even in a code span.
var defang = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", "`", "'", ".", "[.]", ":", "[:]", "@", "[@]")

// literal shows what a stranger may have typed as one short line of code.
func literal(typed string) string {
	shown := []rune(show.Text(typed))
	if len(shown) > longestLiteral {
		shown = append(shown[:longestLiteral], '…')
	}
	return "`" + defang.Replace(string(shown)) + "`"
}
