package pages

import (
	"strings"

	"github.com/pglatch/pglatch/internal/auth"
)

const (
	signOutPath           = "/sign-out"
	unfinishedSignOutPath = "/sign-out/unfinished"
)

func (s *site) showSignOut(c *call) error {
	// Without a session the form still serves, to clear the cookie.
	c.session, _ = s.auth.Session(c.Context(), c.Visit)
	returnTo := s.returnAddress(c)
	c.view = view{
		template: "form", Title: "Sign out", Intro: "This ends your session in this browser.", Button: "Sign out",
		Return: returnTo, Hidden: map[string]string{"return": returnTo}, Links: []anchor{{"Cancel", returnTo}},
	}
	return nil
}

func (s *site) signOut(c *call) error {
	s.dropHeldChange(c)
	err := s.auth.SignOut(c.Context(), c.Visit)
	switch {
	case err != nil && !refusedAs(err, auth.Unauthenticated):
		// The person may be about to walk away from a shared computer, so the cookies go even in an outage.
		s.auth.Log.Error("a session could not be ended at sign-out", "error", err)
		c.Visit.DropSessionCookies()
		return c.goTo(withReturn(unfinishedSignOutPath, c.Return), "", nil)
	case strings.HasPrefix(c.Return, accountPath):
		return c.goTo(withReturn(signInPath, c.Return), "signed-out", nil)
	}
	return c.goTo(c.onwardTo(c.Return), "", nil)
}

func (s *site) showUnfinishedSignOut(c *call) error {
	returnTo := s.returnAddress(c)
	if c.Visit.SessionCookie != "" { // They have signed in since, and come Back.
		return c.goTo(withReturn(signOutPath, returnTo), "", nil)
	}
	c.view = message("Signed out here only", anchor{"Sign in", withReturn(signInPath, returnTo)})
	c.Intro = "This browser has forgotten your sign-in."
	c.Problem = "The service is unavailable, so the session itself is still signed in. " +
		"To end it, sign in later and look under Sessions in your account."
	return nil
}

// appToReturnTo is the app that the person is on their way to, or "".
func (s *site) appToReturnTo(c *call) string {
	if address := s.returnAddress(c); !strings.HasPrefix(address, accountPath) {
		return address
	}
	return ""
}
