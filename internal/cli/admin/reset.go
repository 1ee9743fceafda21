package admin

import (
	"strings"

	"github.com/pglatch/pglatch/db"
)

// LinkInWords says what became of a reset link that an operator asked for.
func LinkInWords(link string) string {
	switch link {
	case "queued":
		return "A reset link is queued for its owner."
	case "just_queued":
		return "A reset link was queued in the last minute, and still works."
	case "disabled":
		return "The account is disabled, so its reset link is mailed when it is enabled."
	}
	return link
}

// ForcedResetInWords says what a forced reset did and what it left, to follow the account's email.
func ForcedResetInWords(reset db.ForcedReset) string {
	var lines sentences
	lines.say(true, "has no password now. Its sessions, known devices and earlier links are ended.")
	lines.say(true, "%s", LinkInWords(reset.Link))
	lines.say(len(reset.FactorsLeft) == 0, "It has no passkey, authenticator app or PIN that an intruder could have added.")
	lines.say(len(reset.FactorsLeft) > 0,
		"Left in place: %s. An intruder may have added them: a passkey signs in by itself, and an authenticator app keeps the owner out.\n"+
			"To remove them all, as latch_admin: latch account reset-factors", strings.Join(reset.FactorsLeft, ", "))
	return strings.Join(lines, "\n")
}
