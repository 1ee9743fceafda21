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

// FactorsResetInWords says how an account can sign in once its factors are removed, to follow its email.
func FactorsResetInWords(account db.Account) string {
	const done = "and is signed out everywhere. A mail to its owner is queued."
	var lines sentences
	lines.say(account.HasPassword, "has only its password now, "+done)
	lines.say(!account.HasPassword, "has no factor and no password now, "+done)
	lines.say(!account.HasPassword && account.DisabledAt == nil,
		"Its owner needs a new reset link. After a forced reset one is queued too; otherwise: latch account send-reset")
	lines.say(account.DisabledAt != nil, "It is disabled, so it cannot sign in until: latch account enable")
	return strings.Join(lines, "\n")
}
