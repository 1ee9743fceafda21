package report

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/pglatch/pglatch/db"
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
			if line, safe := shellLine(slices.Concat([]string{"latch"}, flags, words)); safe {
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
				resets = append(resets, withOperand([]string{"account", "force-reset"}, login))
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

// withOperand appends a login so that it cannot be read as a flag.
func withOperand(words []string, login string) []string {
	if strings.HasPrefix(login, "-") {
		words = append(words, "--")
	}
	return append(words, login)
}

var plainWord = regexp.MustCompile(`^[\w-][\w@+=:./-]*$`)

// shellLine quotes words for sh, bash, zsh and fish. It refuses a word with a character that a terminal would hide or
// act on, or with a backslash, which fish reads inside quotes too.
func shellLine(words []string) (line string, safe bool) {
	quoted := make([]string, len(words))
	for i, word := range words {
		switch {
		case show.Text(word) != word || strings.Contains(word, `\`):
			return "", false
		case plainWord.MatchString(word):
			quoted[i] = word
		default:
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " "), true
}
