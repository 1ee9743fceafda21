package report

import (
	"github.com/pglatch/pglatch/internal/operate"
	"github.com/pglatch/pglatch/internal/operate/show"
)

// remedy puts one advice of latch.suspect_sign_ins into words, for a count of logins, and into a command.
type remedy struct {
	advice, why string
	command     func(operate.Remedy) []string
}

// remedies has the strongest first.
var remedies = []remedy{{
	"take_back",
	"Take back %s with a sign-in of high confidence, in this order. In an app of your own,\n" +
		"void the password, end the sessions and call latch.reset_login.",
	func(s operate.Remedy) []string {
		flags := []string{"--undo-since=" + show.Time(&s.Since)}
		if s.MayBeFormer {
			flags = append(flags, "--check-email")
		}
		return show.WithOperand([]string{"account", "force-reset"}, s.Login, flags...)
	},
}, {
	"force_reset",
	"Void the password of %s. Someone else probably knows it, but the code kept them out.",
	func(s operate.Remedy) []string { return show.WithOperand([]string{"account", "force-reset"}, s.Login) },
}, {
	"send_reset",
	"Offer a new password to %s whose code was never entered. The password may be\n" +
		"known, or the owner may have given up.",
	func(s operate.Remedy) []string { return show.WithOperand([]string{"account", "send-reset"}, s.Login) },
}}
