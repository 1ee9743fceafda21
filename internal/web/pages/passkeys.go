package pages

import (
	"cmp"
	"encoding/base64"
	"slices"
	"strings"

	"github.com/pglatch/pglatch/db"
	"github.com/pglatch/pglatch/internal/auth"
)

const addPasskeyPath = "/account/passkeys/add"

func (s *site) passkeyPages() map[string]page {
	return map[string]page{
		addPasskeyPath:             {s.showAddPasskey, s.addPasskey},
		"/account/passkeys/rename": {s.showRenamePasskey, s.renamePasskey},
		"/account/passkeys/remove": {s.showRemovePasskey, s.removePasskey},
		"/account/passkeys/require": {s.formWithEffects(view{
			Title: "Require a passkey", Button: "Require a passkey",
		}, requirePasskeyEffects), s.requirePasskey(true, "passkey-required")},
		"/account/passkeys/optional": {s.formWithEffects(view{
			Title: "Stop requiring a passkey", Button: "Stop requiring a passkey", Danger: true,
		}, optionalPasskeyEffects), s.requirePasskey(false, "passkey-optional")},
	}
}

func (s *site) showAddPasskey(c *call) error {
	if err := s.signedIn(c); err != nil {
		return err
	}
	if err := s.auth.CheckRoomForPasskey(c.Context(), c.Visit, c.session); err != nil {
		c.view = message("Add a passkey", backToAccount)
		return err
	}
	c.ask(view{
		template: "add-passkey", Title: "Add a passkey", Button: "Add passkey", Fields: []field{passkeyName, password},
		Intro: "Your device will ask for your fingerprint, face or screen lock. The passkey can then sign you in without your password.",
	})
	return nil
}

// addPasskey adds nothing: only the script can create a passkey. The script sends the form here when a second step is
// due, so that the change is held for that step like any other.
func (s *site) addPasskey(c *call) error {
	if _, err := s.auth.BeginPasskey(c.Context(), c.Visit, c.session, c.password()); err != nil {
		return err
	}
	return &auth.Refusal{Code: auth.InvalidRequest, Detail: "Adding a passkey needs JavaScript and a browser that supports passkeys."}
}

// chosenPasskey finds the passkey that the page's id names, among the signed-in account's own.
func (s *site) chosenPasskey(c *call, title string) (db.Passkey, auth.Security, error) {
	security, err := s.security(c)
	if err != nil {
		return db.Passkey{}, security, err
	}
	at := slices.IndexFunc(security.Passkeys, func(passkey db.Passkey) bool {
		return base64.RawURLEncoding.EncodeToString(passkey.ID) == c.input.Get("id")
	})
	if at < 0 {
		return db.Passkey{}, security, c.notFound(title, "This account has no such passkey.")
	}
	return security.Passkeys[at], security, nil
}

func (s *site) showRenamePasskey(c *call) error {
	passkey, _, err := s.chosenPasskey(c, "Rename passkey")
	if err != nil {
		return err
	}
	name := passkeyName
	name.Optional, name.Hint, name.Value = false, "Up to 60 characters are kept.", cmp.Or(strings.ToValidUTF8(c.input.Get("name"), "\uFFFD"), passkey.Name)
	c.ask(view{
		Title: "Rename passkey", Intro: "This changes only what “" + passkey.Name + "” is called here, not on your device.",
		Hidden: map[string]string{"id": c.input.Get("id")}, Fields: []field{name, password}, Button: "Rename passkey",
	})
	return nil
}

func (s *site) renamePasskey(c *call) error {
	id, err := base64.RawURLEncoding.DecodeString(c.Hidden["id"])
	if err != nil {
		return err
	}
	return c.goTo(accountPath, "passkey-renamed", s.auth.RenamePasskey(c.Context(), c.Visit, c.session, c.password(), id, c.input.Get("name")))
}

func (s *site) showRemovePasskey(c *call) error {
	passkey, security, err := s.chosenPasskey(c, "Remove passkey")
	if err == nil {
		c.ask(view{
			Title: "Remove passkey", Intro: removePasskeyEffects(security, passkey.Name),
			Hidden: map[string]string{"id": c.input.Get("id")}, Button: "Remove passkey", Danger: true,
		})
	}
	return err
}

func (s *site) removePasskey(c *call) error {
	id, err := base64.RawURLEncoding.DecodeString(c.Hidden["id"])
	if err != nil {
		return err
	}
	return c.goTo(accountPath, "passkey-removed", s.auth.RemovePasskey(c.Context(), c.Visit, c.session, c.password(), id))
}

func (s *site) requirePasskey(required bool, notice string) func(*call) error {
	return func(c *call) error {
		codes, err := s.auth.RequirePasskey(c.Context(), c.Visit, c.session, c.password(), required)
		if len(codes) > 0 {
			return s.showCodes(c, notices[notice], codes, err)
		}
		return c.goTo(accountPath, notice, err)
	}
}
