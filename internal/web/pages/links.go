package pages

import (
	"encoding/base64"
	"errors"
	"net/url"
	"slices"
	"strings"

	"github.com/pglatch/pglatch/internal/auth"
	"github.com/pglatch/pglatch/internal/keyring/link"
)

const checkEmailPath = "/check-email"

func (s *site) linkPages() map[string]page {
	return map[string]page{
		signUpPath:           s.onJourney(page{s.showSignUp, s.mailsLink(s.auth.SignUp, checkEmailPath, "sign-up-sent")}),
		forgotPath:           s.onJourney(page{s.showForgotPassword, s.mailsLink(s.auth.RequestReset, checkEmailPath, "reset-sent")}),
		askUnlockPath:        s.onJourney(page{s.showAskUnlock, s.askUnlock}),
		checkEmailPath:       s.onJourney(page{show: s.showCheckEmail}),
		link.SetPasswordPath: s.onJourney(page{s.showSetPassword, s.setPassword}),
		link.UnlockPath:      s.onJourney(page{s.showUnlock, s.unlock}),
		link.TakeBackPath:    s.onJourney(page{s.showTakeBack, s.takeBack}),
	}
}

var (
	backToSignIn = anchor{"Back to sign in", signInPath}
	haveCode     = anchor{"I have a code", mailCodePath}
)

// showLinkRequest prepares a form that asks for a link.
func (c *call) showLinkRequest(title, intro, autocomplete string) {
	c.view = message(title, backToSignIn)
	c.Intro, c.Fields, c.Button = intro, []field{c.typedEmail(autocomplete)}, "Send link"
}

func (s *site) showSignUp(c *call) error {
	if s.auth.SignUpDisabled {
		c.view = message("Create an account", backToSignIn)
		return &auth.Refusal{Code: auth.SignUpDisabled, Detail: "This service does not take sign-ups."}
	}
	c.showLinkRequest("Create an account", "We’ll email you a link to confirm your address and choose a password.", "email")
	return nil
}

func (s *site) showForgotPassword(c *call) error {
	c.showLinkRequest("Reset your password", "We’ll email you a link to choose a new one.", "username")
	return nil
}

func (s *site) showAskUnlock(c *call) error {
	c.showLinkRequest("Unlock this browser", "We’ll email you a link and a code. Either lets this browser sign in.", "username")
	c.Links = []anchor{haveCode, backToSignIn}
	return nil
}

func (s *site) askUnlock(c *call) error {
	err := s.mailsLink(s.auth.RequestUnlock, mailCodePath, "unlock-sent")(c)
	if refusal, refused := errors.AsType[*auth.Refusal](err); refused && refusal.Code == auth.RateLimited {
		// A limit or a ban holds back this address's requests, but never a right code.
		refusal.Detail += " Or ask from another network, such as your phone’s, and enter the code here."
	}
	return err
}

func (s *site) mailsLink(flow auth.LinkRequest, next, notice string) func(*call) error {
	return func(c *call) error {
		email := c.input.Get("email")
		if fault := auth.EmailFault(email); fault != "" {
			return &auth.Refusal{Code: auth.InvalidRequest, Field: "email", Detail: fault}
		}
		_, err := flow(c.Context(), c.Visit, email, s.returnForLink(c))
		proof := base64.RawURLEncoding.EncodeToString(s.auth.Keys.Sign(typedEmailPurpose, c.typedHere()))
		return c.goTo(withQuery(next, "typed", proof), notice, err)
	}
}

const typedEmailPurpose = "typed email"

// typedHere is what is signed to prove that this client typed this email. It includes the client's IP address, so that
// nobody can make a link that shows their own words to someone else.
func (c *call) typedHere() []byte {
	return []byte(c.Visit.Address.String() + " " + strings.TrimSpace(c.input.Get("email")))
}

// emailTypedHere returns the input's email if it comes with that proof, and otherwise "".
func (s *site) emailTypedHere(c *call) string {
	proof, err := base64.RawURLEncoding.DecodeString(c.input.Get("typed"))
	if err != nil || !s.auth.Keys.Verify(typedEmailPurpose, c.typedHere(), proof) {
		return ""
	}
	return c.input.Get("email")
}

func (s *site) showCheckEmail(c *call) error {
	c.view = message("Check your email", backToSignIn)
	c.Intro = "It can take a few minutes. If nothing arrives, check the address and look in your spam folder."
	c.Email = s.emailTypedHere(c)
	return nil
}

// showLink shows the form if the mailed link is still valid, and otherwise says what to do next.
func (s *site) showLink(c *call, form view, purposes ...string) error {
	token := c.input.Get("token")
	found, err := s.auth.FindLink(c.Context(), c.Visit, token, purposes...)
	if err == nil {
		form.template, form.Email, form.Hidden = "form", found.Email, map[string]string{"token": token}
		c.view = form
	} else if refusedAs(err, auth.InvalidToken) {
		found = s.auth.EndedLink(c.Context(), c.Visit, token)
		c.view = message(form.Title, afterEndedLink(purposes)...)
	} else {
		c.view = c.uncheckedLink(form.Title)
	}
	c.resumeJourney(found)
	return err
}

func (c *call) uncheckedLink(title string) view {
	retry := message(title, anchor{"Try again", c.URL.Path + "?token=" + url.QueryEscape(c.input.Get("token"))})
	retry.Intro = "Your link could not be checked just now. Keep it, and try it again."
	return retry
}

func afterEndedLink(purposes []string) []anchor {
	switch {
	case slices.Contains(purposes, link.Unlock):
		return []anchor{{"Get a new link", askUnlockPath}, backToSignIn}
	case slices.Contains(purposes, link.SignUp):
		return []anchor{{"Reset your password", forgotPath}, {"Create an account", signUpPath}, backToSignIn}
	}
	return []anchor{{"Reset your password", forgotPath}, backToSignIn}
}

func (s *site) showSetPassword(c *call) error {
	form := view{Title: "Choose a password", Fields: []field{newPassword("password")}, Button: "Set password"}
	err := s.showLink(c, form, s.auth.PasswordLinks()...)
	if err != nil {
		return err
	}
	c.template = "set-password"
	if c.KeptPasskeys, err = s.auth.PasskeysOfLink(c.Context(), c.Visit, c.input.Get("token"), false); err != nil {
		c.view = c.uncheckedLink(form.Title)
	}
	return err
}

func (s *site) setPassword(c *call) error {
	return c.goTo(signInPath, "password-set", s.auth.SetPassword(c.Context(), c.Visit, c.input.Get("token"), c.input.Get("password")))
}

func (s *site) showUnlock(c *call) error {
	if refusal := c.result.Refusal; refusal != nil && refusal.Code == auth.SecondFactorRequired {
		return nil // The link is spent, and the second step takes this page's place.
	}
	return s.showLink(c, view{
		Title: "Unlock this browser", Button: "Unlock this browser",
		Intro: "You will be able to sign in from this browser with your password. It lets nobody else in. " +
			"To sign in on another device, type the mail’s code there.",
	}, link.Unlock)
}

func (s *site) unlock(c *call) error {
	if err := s.auth.Unlock(c.Context(), c.Visit, c.input.Get("token")); err != nil {
		return err
	}
	return s.signInUnlocked(c)
}
