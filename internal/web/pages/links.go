package pages

import (
	"slices"

	"github.com/pglatch/pglatch/internal/auth"
	"github.com/pglatch/pglatch/internal/keyring/link"
)

// A return address travels from the sign-in page to the form that asks for a link, is stored with that link, and is
// handed back to the sign-in page by whichever browser opens it.

const checkEmailPath = "/check-email"

func (s *site) linkPages() map[string]page {
	return map[string]page{
		signUpPath:           {s.showSignUp, s.mailsLink(s.auth.SignUp, "sign-up-sent")},
		forgotPath:           {s.showForgotPassword, s.mailsLink(s.auth.RequestReset, "reset-sent")},
		askUnlockPath:        {s.showAskUnlock, s.mailsLink(s.auth.RequestUnlock, "unlock-sent")},
		checkEmailPath:       {show: s.showCheckEmail},
		link.SetPasswordPath: {s.showSetPassword, s.setPassword},
		link.UnlockPath:      {s.showUnlock, s.unlock},
	}
}

func backToSignIn(returnTo string) anchor {
	return anchor{"Back to sign in", withReturn(signInPath, returnTo)}
}

// showLinkRequest prepares a form that asks for a link.
func (s *site) showLinkRequest(c *call, title, intro, autocomplete string) {
	returnTo := s.returnAddress(c)
	c.view = message(title, backToSignIn(returnTo))
	c.Intro, c.Return, c.Hidden = intro, returnTo, map[string]string{"return": returnTo}
	c.Fields, c.Button = []field{c.typedEmail(autocomplete)}, "Send link"
}

func (s *site) showSignUp(c *call) error {
	if s.auth.SignUpDisabled {
		c.view = message("Create an account", backToSignIn(s.returnAddress(c)))
		return &auth.Refusal{Code: auth.SignUpDisabled, Detail: "This service does not take sign-ups."}
	}
	s.showLinkRequest(c, "Create an account", "We’ll email you a link to confirm your address and choose a password.", "email")
	return nil
}

func (s *site) showForgotPassword(c *call) error {
	s.showLinkRequest(c, "Reset your password", "We’ll email you a link to choose a new one.", "username")
	return nil
}

func (s *site) showAskUnlock(c *call) error {
	s.showLinkRequest(c, "Unlock this browser", "We’ll email you a link that lets this browser sign in.", "username")
	return nil
}

func (s *site) mailsLink(flow auth.LinkRequest, notice string) func(*call) error {
	return func(c *call) error {
		var kept string
		if c.Return != accountPath {
			kept = s.edge.LinkReturnAddress(c.Return)
		}
		_, err := flow(c.Context(), c.Visit, c.input.Get("email"), kept)
		return c.goTo(withReturn(checkEmailPath, c.Return), notice, err)
	}
}

func (s *site) showCheckEmail(c *call) error {
	c.view = message("Check your email", backToSignIn(s.returnAddress(c)))
	c.Intro = "It can take a few minutes. If nothing arrives, look in your spam folder."
	return nil
}

// showLink offers the form only behind a live link.
func (s *site) showLink(c *call, form view, purposes ...string) error {
	token := c.input.Get("token")
	found, err := s.auth.FindLink(c.Context(), token, purposes...)
	if err != nil {
		c.view = message(form.Title, anchor{"Reset your password", forgotPath}, backToSignIn(""))
		if slices.Contains(purposes, link.SignUp) {
			c.Links[1] = anchor{"Create an account", signUpPath}
		} else if slices.Contains(purposes, link.Unlock) {
			c.Links[0] = anchor{"Get a new link", askUnlockPath}
		}
		return err
	}
	form.template, form.Email, form.Hidden = "form", found.Email, map[string]string{"token": token}
	if found.ReturnTo != nil {
		// Check it again: its origin may have been taken off the list since the link was mailed.
		form.Return = s.edge.ReturnAddress(*found.ReturnTo)
	}
	c.view = form
	return nil
}

// afterLink is the sign-in page, with the email and the return address of the link that is being shown.
func (c *call) afterLink() string {
	return withQuery(withReturn(signInPath, c.Return), "email", c.Email)
}

func (s *site) showSetPassword(c *call) error {
	form := view{Title: "Choose a password", Fields: []field{newPassword("password")}, Button: "Set password"}
	return s.showLink(c, form, s.auth.PasswordLinks()...)
}

func (s *site) setPassword(c *call) error {
	return c.goTo(c.afterLink(), "password-set", s.auth.SetPassword(c.Context(), c.Visit, c.input.Get("token"), c.input.Get("password")))
}

func (s *site) showUnlock(c *call) error {
	return s.showLink(c, view{
		Title: "Unlock this browser", Button: "Unlock this browser",
		Intro: "You will be able to sign in from this browser with your password. It lets nobody else in.",
	}, link.Unlock)
}

func (s *site) unlock(c *call) error {
	return c.goTo(c.afterLink(), "unlocked", s.auth.Unlock(c.Context(), c.Visit, c.input.Get("token")))
}
