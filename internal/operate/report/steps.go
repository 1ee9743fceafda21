package report

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/pglatch/pglatch/db"
	"github.com/pglatch/pglatch/internal/operate"
	"github.com/pglatch/pglatch/internal/operate/show"
)

const defaultPolicy = "login"

// Step is something to do next. Why holds nothing that a stranger typed, and each command is safe to paste in a shell.
type Step struct {
	Why      string   `json:"why"`
	Commands []string `json:"commands"`
}

func (r *Report) steps(bans []db.SuggestedBan, taken, flags []string) []Step {
	steps := []Step{}
	add := func(why string, commands ...[]string) {
		step := Step{Why: why, Commands: []string{}}
		for _, words := range commands {
			if line, safe := show.ShellLine(slices.Concat([]string{"latch"}, flags, words)); safe {
				step.Commands = append(step.Commands, line)
			}
		}
		if left := len(commands) - len(step.Commands); left > 0 {
			step.Why += fmt.Sprintf("\nLeft out, since a shell could misread them: %s.", show.Count(int64(left), "command"))
		}
		steps = append(steps, step)
	}
	underPolicy := func(words ...string) []string {
		if r.Policy != defaultPolicy {
			return append(words, "--policy="+r.Policy)
		}
		return words
	}

	now := r.Now
	if now.Stuffing && now.BesiegedUntil == nil && now.Enforced {
		add("Refuse every new browser that has no mailed link or pass. Known devices go on.",
			underPolicy("siege", "begin", "--for=1h", "--reason=stuffing"))
	}
	for _, b := range bans {
		add(fmt.Sprintf("Ban %s: %s in this attack, and %s succeeded from it then or in the day before.",
			b.Network, show.Count(b.Failures, "failure"), show.Number(b.Succeeded)),
			[]string{"ban", b.Network.String(), "--for=1d", "--reason=attack"})
	}
	if len(taken) > 0 {
		var resets [][]string
		for _, login := range taken {
			// Under any other policy, a login is not an account's email.
			if r.Policy == defaultPolicy && strings.Contains(login, "@") {
				resets = append(resets, operate.ForceResetCommand(login, "--undo-since="+show.Time(r.firstSuspicion(login))))
			}
		}
		add(fmt.Sprintf("Take back %s with a sign-in of high confidence. In an app of your own, void\n"+
			"the password, end the sessions and call latch.reset_login.", show.Count(int64(len(taken)), "login")), resets...)
	}
	if i := slices.IndexFunc(now.ongoing, func(a Attack) bool { return a.Login != nil }); i >= 0 {
		add("See how the most guessed login stands.", withOperand(underPolicy("status"), *now.ongoing[i].Login))
	}
	if now.Stuffing && now.site.SiteLimit == nil {
		add("The site quota is off. Get a site_limit that would bound the next attack.", []string{"doctor"})
	}
	return steps
}

// firstSuspicion is when a login's earliest sign-in of high confidence began.
func (r *Report) firstSuspicion(login string) (first *time.Time) {
	for _, suspect := range r.Suspects {
		if suspect.Login == login && suspect.Confidence == "high" && (first == nil || suspect.At.Before(*first)) {
			first = &suspect.At
		}
	}
	return first
}

// withOperand appends a login so that it cannot be read as a flag.
func withOperand(words []string, login string) []string {
	if strings.HasPrefix(login, "-") {
		words = append(words, "--")
	}
	return append(words, login)
}
