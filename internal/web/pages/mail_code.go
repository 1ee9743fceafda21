package pages

import (
	"slices"
	"strings"

	"github.com/pglatch/pglatch/internal/auth"
	"github.com/pglatch/pglatch/internal/web"
)

// A mailed code lets in the browser that it is typed into, wherever the mail is read.
//
// After a right password a sign-in is pending, and the code alone completes it. In a lock or a siege no password was
// compared, so the code unlocks the browser, and the refused password is tried again (refused_password.go).

const mailCodePath = "/sign-in/code"

// confirmView asks for the code that completes a pending sign-in.
func (c *call) confirmView(pendingToken, email string) view {
	// A form that names no result drops none, so Back from a wrong code or from "Send again" still finds this page.
	c.resultID = ""
	return view{
		template: "mail-code", Title: "Check your email", Email: email, Action: mailCodePath, Button: "Continue",
		Intro:  "This browser is new to your account, so we sent a code to this address. You can read it on any device.",
		Hidden: map[string]string{"pendingToken": pendingToken, "email": email}, Fields: []field{mailCode},
		Links: []anchor{{"Start again", signInPath}},
	}
}

// unlockView asks for a code that unlocks this browser. It depends on nothing but what was typed.
func (s *site) unlockView(c *call) view {
	v := view{
		template: "mail-code", Title: "Check your email", Action: mailCodePath, Button: "Continue",
		Intro:  "Read the mail on any device, and enter its code here.",
		Fields: []field{mailCode}, Links: []anchor{{"Send another mail", askUnlockPath}, backToSignIn},
	}
	if v.Email = s.emailTypedHere(c); v.Email != "" {
		v.Hidden = map[string]string{"email": v.Email}
		return v
	}
	email := c.typedEmail("username")
	v.Fields[0].Focus = email.Value != ""
	v.Fields = slices.Insert(v.Fields, 0, email)
	return v
}

func (s *site) showMailCode(c *call) error {
	c.view = s.unlockView(c)
	// A pending token is never taken from a URL.
	if !c.submitted {
		if s.hasSignedInSince(c) {
			c.next = signInPath
		}
		return nil
	}
	pendingToken := c.input.Get("pendingToken")
	if err := web.CheckText("pendingToken", pendingToken); err != nil || pendingToken == "" {
		return err
	}
	pending, err := s.auth.Pending(c.Context(), c.Visit, pendingToken)
	switch {
	case refusedAs(err, auth.InvalidToken):
		c.Intro = "This sign-in has expired, but a code lasts a day. Enter it, and then your password."
		return nil
	case err != nil:
		// Keep the form, so that it can be sent again after an outage.
		c.view = c.confirmView(pendingToken, c.input.Get("email"))
		return err
	}
	c.view = c.confirmView(pendingToken, pending.Email)
	return nil
}

func (s *site) takeMailCode(c *call) error {
	var err error
	if c.input.Has("resend") {
		err = s.resendMailCode(c)
	} else {
		_, err = s.auth.SignInWithMailCode(c.Context(), c.Visit, c.input.Get("pendingToken"), c.input.Get("code"))
		c.next = c.onwardTo(c.Return)
	}
	if !refusedAs(err, auth.InvalidToken) {
		return err
	}

	// No sign-in is pending, or it has ended. The code still makes this browser known.
	switch {
	case s.hasSignedInSince(c):
		return c.goTo(c.onwardTo(c.Return), "", nil)
	case c.input.Has("resend"):
		return c.goTo(signInPath, "sign-in-expired", nil)
	}
	return s.unlockWithCode(c)
}

func (s *site) resendMailCode(c *call) error {
	sent, err := s.auth.ResendSignInCode(c.Context(), c.Visit, c.input.Get("pendingToken"))
	if err != nil {
		return err
	}
	c.Notice = "No new code was sent, because we sent three in the past hour. Any of those works."
	if sent {
		c.Notice = "Another code is on its way. The earlier one works too."
	}
	c.result.Notice = c.Notice
	return nil
}

func (s *site) unlockWithCode(c *call) error {
	email := c.input.Get("email")
	if err := web.CheckText("email", email); err != nil {
		return err
	}
	if err := s.auth.UnlockWithCode(c.Context(), c.Visit, email, c.input.Get("code")); err != nil {
		return err
	}
	return s.signInUnlocked(c)
}

// hasSignedInSince reports whether this browser already has the session that the code was for, as after Back or in a
// second tab.
func (s *site) hasSignedInSince(c *call) bool {
	session, err := s.auth.Session(c.Context(), c.Visit)
	email := strings.TrimSpace(c.input.Get("email"))
	return err == nil && (email == "" || strings.EqualFold(email, session.Email))
}
