package pages

import (
	"context"
	"slices"

	"github.com/pglatch/pglatch/internal/auth"
	"github.com/pglatch/pglatch/internal/keyring/link"
)

const checkEmailPath = "/check-email"

var backToSignIn = anchor{"Back to sign in", signInPath}

func (s *site) showSignUp(c *call) error {
	c.view = message("Create an account", backToSignIn)
	if s.auth.SignUpDisabled {
		return &auth.Refusal{Code: auth.SignUpDisabled, Detail: "This service does not take sign-ups."}
	}
	c.Intro = "We’ll email you a link to confirm your address and choose a password."
	c.Fields, c.Button = []field{c.typedEmail("email")}, "Send link"
	return nil
}

func showForgotPassword(c *call) error {
	c.view = message("Reset your password", backToSignIn)
	c.Intro = "We’ll email you a link to choose a new one."
	c.Fields, c.Button = []field{c.typedEmail("username")}, "Send link"
	return nil
}

func mailsLink(flow func(ctx context.Context, visit *auth.Visit, email string) (string, error), notice string) func(*call) error {
	return func(c *call) error {
		_, err := flow(c.Context(), c.Visit, c.input.Get("email"))
		return c.goTo(checkEmailPath, notice, err)
	}
}

func showCheckEmail(c *call) error {
	c.view = message("Check your email", backToSignIn)
	c.Intro = "It can take a few minutes. If nothing arrives, look in your spam folder."
	return nil
}

// showLink offers the form only behind a live link.
func (s *site) showLink(c *call, form view, purposes ...string) (err error) {
	token := c.input.Get("token")
	c.view = message(form.Title, anchor{"Reset your password", "/forgot-password"}, backToSignIn)
	if form.Email, err = s.auth.LinkOwner(c.Context(), token, purposes...); err != nil {
		if slices.Contains(purposes, link.SignUp) {
			c.Links[1] = anchor{"Create an account", "/sign-up"}
		}
		return err
	}
	form.template, form.Hidden = "form", map[string]string{"token": token}
	c.view = form
	return nil
}

func (s *site) showSetPassword(c *call) error {
	form := view{Title: "Choose a password", Fields: []field{newPassword("password")}, Button: "Set password"}
	return s.showLink(c, form, s.auth.PasswordLinks()...)
}

func (s *site) setPassword(c *call) error {
	return c.goTo(signInPath, "password-set", s.auth.SetPassword(c.Context(), c.Visit, c.input.Get("token"), c.input.Get("password")))
}

func (s *site) showUnlock(c *call) error {
	return s.showLink(c, view{
		Title: "Unlock this browser", Button: "Unlock this browser",
		Intro: "You will be able to sign in from this browser with your password. Whoever was guessing stays locked out.",
	}, link.Unlock)
}

func (s *site) unlock(c *call) error {
	return c.goTo(signInPath, "unlocked", s.auth.Unlock(c.Context(), c.Visit, c.input.Get("token")))
}
