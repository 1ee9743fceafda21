package report

import (
	"slices"

	"github.com/pglatch/pglatch/db"
	"github.com/pglatch/pglatch/internal/operate"
	"github.com/pglatch/pglatch/internal/operate/show"
)

// remedy puts one advice of latch.suspect_sign_ins into words, for a count of logins, and into a command.
type remedy struct {
	advice, why string
	command     func(db.Suspect) []string
}

// remedies has the strongest first. Each does all that the later ones do.
var remedies = []remedy{{
	"take_back",
	"Take back %s with a sign-in of high confidence. In an app of your own, void\n" +
		"the password, end the sessions and call latch.reset_login.",
	func(s db.Suspect) []string {
		return operate.ForceResetCommand(s.Login, "--undo-since="+show.Time(&s.At))
	},
}, {
	"force_reset",
	"Void the password of %s. Someone else probably knows it, but the code kept them out.",
	func(s db.Suspect) []string { return withOperand([]string{"account", "force-reset"}, s.Login) },
}, {
	"send_reset",
	"Offer a new password to %s whose code was never entered. The password may be\n" +
		"known, or the owner may have given up.",
	func(s db.Suspect) []string { return withOperand([]string{"account", "send-reset"}, s.Login) },
}}

func rankOf(advice string) int {
	return slices.IndexFunc(remedies, func(r remedy) bool { return r.advice == advice })
}

// advised returns the earliest suspect with this advice of each login that needs nothing stronger.
func (r *Report) advised(advice string) (suspects []db.Suspect) {
	covered := map[string]bool{}
	for _, s := range r.Suspects {
		if s.Advice != nil && rankOf(*s.Advice) < rankOf(advice) {
			covered[s.Login] = true
		}
	}
	// Those with one advice have one confidence, and so come newest first.
	for _, s := range slices.Backward(r.Suspects) {
		if s.Advice != nil && *s.Advice == advice && !covered[s.Login] {
			covered[s.Login] = true
			suspects = append(suspects, s)
		}
	}
	slices.Reverse(suspects)
	return suspects
}
