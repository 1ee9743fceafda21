package pages

import (
	"github.com/pglatch/pglatch/internal/auth"
	"github.com/pglatch/pglatch/internal/keyring/link"
)

const (
	changeEmailPath = "/account/email"
	cancelEmailPath = "/account/email/cancel"
)

// emailPages give an account its email: a new one by the owner's request, or the first by an invitation.
func (s *site) emailPages() map[string]page {
	return map[string]page{
		changeEmailPath:       {s.showChangeEmail, s.changeEmail},
		cancelEmailPath:       {s.showCancelEmail, s.cancelEmail},
		link.ConfirmEmailPath: {s.showConfirmEmail, s.confirmEmail},
		link.InvitationPath:   s.onJourney(page{s.showInvitation, s.setPassword}),
	}
}

var emailNotices = map[string]string{
	"email-change-sent":      "If that address can be used, a link is on its way to it. Your email changes when you confirm it there.",
	"email-change-cancelled": "The change of email is cancelled, and its link no longer works.",
	"email-changed":          "Your email is changed. Sign in with the new one from now on.",
}

func (s *site) showChangeEmail(c *call) error {
	email := c.typedEmail("email")
	email.Label = "New email"
	return s.form(view{
		Title: "Change email", Intro: "We’ll send a link to the new address. Nothing changes until you confirm it there.",
		Fields: []field{email, password}, Button: "Send link",
	})(c)
}

func (s *site) changeEmail(c *call) error {
	_, err := s.auth.RequestEmailChange(c.Context(), c.Visit, c.session, c.password(), c.input.Get("email"))
	return c.goTo(accountPath, "email-change-sent", err)
}

func (s *site) showCancelEmail(c *call) error {
	if err := s.signedIn(c); err != nil {
		return err
	}
	const title = "Cancel the change of email"
	pending, err := s.auth.PendingEmail(c.Context(), c.Visit, c.session)
	if err != nil {
		return err
	}
	if pending == "" {
		return c.notFound(title, "No change of email is waiting. It has been confirmed or cancelled already.")
	}
	c.ask(view{Title: title, Intro: "The link to " + pending + " will stop working.", Fields: []field{}, Button: "Cancel the change"})
	c.Links = []anchor{backToAccount}
	return nil
}

func (s *site) cancelEmail(c *call) error {
	return c.goTo(accountPath, "email-change-cancelled", s.auth.CancelEmailChange(c.Context(), c.Visit, c.session))
}

// showConfirmEmail names only the new address: after a typo, the link is in a stranger's hands.
func (s *site) showConfirmEmail(c *call) error {
	err := s.showLink(c, view{
		Title: "Confirm your new email", Button: "Change email",
		Intro: "Go on only if you asked for this. The account will sign in with this address, and keep its password and other ways in.",
	}, link.EmailChange)
	return c.ifLinkIsDead(err, "This link is not valid, has been used or has expired. Ask for a new one.",
		anchor{"Change email", changeEmailPath}, backToAccount)
}

func (s *site) confirmEmail(c *call) error {
	if err := s.auth.ConfirmEmailChange(c.Context(), c.Visit, c.input.Get("token")); err != nil {
		return err
	}
	// The link may have been opened in a browser that is signed out, or signed in to another account.
	if session, err := s.auth.Session(c.Context(), c.Visit); err == nil && session.Email == c.Email {
		return c.goTo(accountPath, "email-changed", nil)
	}
	return c.goTo(withQuery(signInPath, "email", c.Email), "email-changed", nil)
}

func (s *site) showInvitation(c *call) error {
	err := s.showLink(c, view{
		Title: "Accept your invitation", Intro: "Choose a password to create your account.",
		Fields: []field{newPassword("password")}, Button: "Create account",
	}, link.Invite)
	return c.ifLinkIsDead(err,
		"This invitation has been used or has expired. If you have no account yet, ask whoever invited you for a new one.",
		anchor{"Sign in", signInPath})
}

// ifLinkIsDead explains a used or expired link in these words, and offers these links. Any other error is returned as it is.
func (c *call) ifLinkIsDead(err error, words string, ways ...anchor) error {
	if !refusedAs(err, auth.InvalidToken) {
		return err
	}
	c.view = message(c.Title, ways...)
	return &auth.Refusal{Code: auth.InvalidToken, Detail: words}
}
