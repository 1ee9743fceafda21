package report

import (
	"fmt"
	"slices"
	"strings"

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

func (r *Report) steps(bans []db.SuggestedBan, advised []operate.Remedy, flags []string) []Step {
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
		add("Refuse every new browser that has no mailed code or pass. Known devices go on.",
			underPolicy("siege", "begin", "--for=1h", "--reason=stuffing"))
	}
	for _, b := range bans {
		add(fmt.Sprintf("Ban %s: %s in this attack, and %s succeeded from it then or in the day before.",
			b.Network, show.Count(b.Failures, "failure"), show.Number(b.Succeeded)),
			[]string{"ban", b.Network.String(), "--for=1d", "--reason=attack"})
	}
	for _, remedy := range remedies {
		suspects := slices.DeleteFunc(slices.Clone(advised), func(a operate.Remedy) bool { return a.Advice != remedy.advice })
		var commands [][]string
		for _, s := range suspects {
			// Under any other policy, a login is not an account's email.
			if r.Policy == defaultPolicy && strings.Contains(s.Login, "@") {
				commands = append(commands, remedy.command(s))
			}
		}
		if len(suspects) > 0 {
			add(fmt.Sprintf(remedy.why, show.Count(int64(len(suspects)), "login")), commands...)
		}
	}
	if i := slices.IndexFunc(now.ongoing, func(a Attack) bool { return a.Login != nil }); i >= 0 {
		add("See how the most guessed login stands.", show.WithOperand(underPolicy("status"), *now.ongoing[i].Login))
	}
	if (now.Stuffing || now.SlowStuffing) && now.site.SiteLimit == nil {
		add("The site quota is off. Get a site_limit that would bound the next attack.", []string{"doctor"})
	}
	if len(r.StaleClients) > 0 {
		add("Ask the owner of each stale client to give it the new password. It needs no ban and no reset.")
	}
	for _, other := range now.Others {
		add("Look at another policy.", []string{"report", "--policy=" + other.Policy, "--since=" + show.Time(&r.Since)})
	}
	if now.Detection.Stale {
		add("Bring the summaries up to date, and then look again. latch serve and latch watch keep them so.", []string{"prune"})
	}
	return steps
}
