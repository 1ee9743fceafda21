package pages

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/pglatch/pglatch/internal/auth"
)

var signInNotices = map[string]string{
	"signed-out":      "You are signed out.",
	"sign-up-sent":    "If that address can receive mail, a message with the next step is on its way.",
	"reset-sent":      "If that address has an account, a link to choose a new password is on its way.",
	"unlock-sent":     "If that address has an account, a mail is on its way. One that we sent in the past day and you have not used works too.",
	"password-set":    "Your password is set. Sign in with it.",
	"taken-back":      "The account is yours again, and everyone else is signed out. Sign in with your new password.",
	"sign-in-expired": "This sign-in has expired, so no code was sent. Enter your password to start again.",
	"unlocked":        "This browser is unlocked. Enter your password to finish.",
}

func withNotice(address, key string) string { return withQuery(address, "notice", key) }

// inWords returns a refusal's message, with the actual wait in place of "later" if that may be shown.
func inWords(refusal *auth.Refusal) string {
	words := cmp.Or(refusal.OnPage, refusal.Detail)
	if refusal.RetryAfter == 0 || refusal.Code == auth.Unavailable {
		return words
	}
	before, after, _ := strings.Cut(words, " Try again later.")
	return before + " Try again in " + wait(refusal.RetryAfter) + "." + after
}

// wait rounds up, so that nobody is told to come back too early.
func wait(seconds int) string {
	const minute, hour, day = 60, 60 * 60, 24 * 60 * 60
	size, unit := 1, "second"
	switch {
	case seconds > 2*day:
		size, unit = day, "day"
	case seconds > 2*hour:
		size, unit = hour, "hour"
	case seconds >= minute:
		size, unit = minute, "minute"
	}
	return count((seconds+size-1)/size, unit)
}

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
