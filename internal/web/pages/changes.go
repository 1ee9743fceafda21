package pages

import (
	"cmp"
	"slices"

	"github.com/pglatch/pglatch/internal/auth"
)

// changes are /account and the small pages behind it, one for each thing that can be changed.
func (s *site) changes() map[string]page {
	return merged(s.passkeyPages(), s.appPages(), s.pinPages(), s.sessionPages(), map[string]page{
		accountPath:       {show: s.showAccount},
		recoveryCodesPath: {s.showReplaceRecoveryCodes, s.replaceRecoveryCodes},
		"/account/password": {s.form(view{
			Title: "Change password", Intro: passwordEffects, Button: "Change password",
			Fields: []field{currentPassword("currentPassword", "Current password"), newPassword("newPassword")},
		}), s.changePassword},
	})
}

var backToAccount = anchor{"Back to account security", accountPath}

// form shows a change to someone signed in. Unless it names its fields, it asks for the password.
func (s *site) form(v view) func(*call) error {
	return func(c *call) error {
		if err := s.signedIn(c); err != nil {
			return err
		}
		c.ask(v)
		return nil
	}
}

// formWithEffects is form for a change whose effects depend on what else protects the account.
func (s *site) formWithEffects(v view, effects func(auth.Security) string) func(*call) error {
	return func(c *call) error {
		security, err := s.security(c)
		if err == nil {
			c.ask(v)
			c.Intro = effects(security)
		}
		return err
	}
}

func (c *call) ask(v view) {
	v.template, v.Email, v.Return = cmp.Or(v.template, "form"), c.session.Email, c.Return
	v.Links = []anchor{{"Cancel", accountPath}}
	// Copy the fields: all requests share the originals, and a refusal is written into them.
	if v.Fields = slices.Clone(v.Fields); v.Fields == nil {
		v.Fields = []field{password}
	}
	c.view = v
	c.showHeld()
}

func (c *call) password() string { return c.input.Get("password") }

func (c *call) notFound(title, detail string) error {
	c.view = message(title, backToAccount)
	return &auth.Refusal{Code: auth.NotFound, Detail: detail}
}

func (s *site) changePassword(c *call) error {
	err := s.auth.ChangePassword(c.Context(), c.Visit, c.session, c.input.Get("currentPassword"), c.input.Get("newPassword"))
	return c.goTo(accountPath, "password-changed", err)
}
