package pages

import (
	"net/url"

	"github.com/google/uuid"

	"github.com/pglatch/pglatch/db"
	"github.com/pglatch/pglatch/internal/auth"
)

type account struct {
	auth.Security
	Sessions     []db.ListedSession
	Current      uuid.UUID
	PendingEmail string
}

// signedIn finds the session, and notes this page as the place to come back to after a sign-in or a second step.
func (s *site) signedIn(c *call) (err error) {
	c.Return = c.URL.Path
	if id := c.input.Get("id"); id != "" {
		c.Return += "?id=" + url.QueryEscape(id)
	}
	if c.session, err = s.auth.Session(c.Context(), c.Visit); err != nil {
		return err
	}
	return s.carryOn(c)
}

// security is signedIn for a page that also needs to know what protects the account.
func (s *site) security(c *call) (auth.Security, error) {
	if err := s.signedIn(c); err != nil {
		return auth.Security{}, err
	}
	return s.auth.Security(c.Context(), c.Visit, c.session)
}

func (s *site) showAccount(c *call) error {
	security, err := s.security(c)
	if err != nil {
		return err
	}
	sessions, err := s.auth.Sessions(c.Context(), c.Visit, c.session)
	if err != nil {
		return err
	}
	pending, err := s.auth.PendingEmail(c.Context(), c.Visit, c.session)
	if err != nil {
		return err
	}
	// Cancel at a second step leads here, and gives up the change.
	s.dropHeldChange(c)
	c.view = view{
		template: "account", Title: "Account security", Email: c.session.Email, Passkey: s.auth.Passkeys != nil,
		Account: &account{Security: security, Sessions: sessions, Current: c.session.SessionID, PendingEmail: pending},
	}
	return nil
}

var accountNotices = map[string]string{
	"password-changed": "Your password is changed, and your other sessions have ended.",
	"passkey-added":    "Passkey added.",
	"passkey-renamed":  "Passkey renamed.",
	"passkey-removed":  "Passkey removed.",
	"passkey-required": "A passkey is now required.",
	"passkey-optional": "A passkey is no longer required.",
	"app-removed":      "Authenticator app removed.",
	"pin-set":          "Your PIN is set.",
	"pin-changed":      "Your PIN is changed.",
	"pin-removed":      "PIN removed.",
	"session-ended":    "That session has ended.",
	"sessions-ended":   "Your other sessions have ended.",
}
