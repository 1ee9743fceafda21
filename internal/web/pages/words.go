package pages

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/mileusna/useragent"

	"github.com/pglatch/pglatch/internal/auth"
)

var signInNotices = map[string]string{
	"signed-out":   "You are signed out.",
	"sign-up-sent": "If that address can receive mail, a message with the next step is on its way.",
	"reset-sent":   "If that address has an account, a link to choose a new password is on its way.",
	"unlock-sent":  "If that address has an account, a link is on its way. One that we sent in the past day and you have not used works too.",
	"password-set": "Your password is set. Sign in with it.",
	"unlocked":     "This browser is unlocked. Enter your password to finish.",
}

func withNotice(address, key string) string { return withQuery(address, "notice", key) }

// inWords returns a refusal's message, with the actual wait in place of "later" if that may be shown.
func inWords(refusal *auth.Refusal) string {
	if refusal.RetryAfter == 0 || refusal.Code == auth.Unavailable {
		return refusal.Detail
	}
	return strings.TrimSuffix(refusal.Detail, " Try again later.") + " Try again in " + wait(refusal.RetryAfter) + "."
}

// wait rounds up, so that whoever waits that long is not refused again.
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

func browserName(userAgent string) string {
	agent := useragent.Parse(userAgent)
	name := cmp.Or(agent.Name, "Unknown browser")
	if agent.OS == "" {
		return name
	}
	return name + " on " + agent.OS
}
