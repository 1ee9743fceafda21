package pages

import (
	"cmp"
	"encoding/base64"
	"slices"

	"github.com/google/uuid"

	"github.com/pglatch/pglatch/internal/auth"
)

const confirmAppPath = "/account/app/confirm"

// changes are the small pages behind /account, one for each thing that can be changed.
func (s *site) changes() map[string]page {
	return map[string]page{
		accountPath: {show: s.showAccount},

		"/account/password": {s.form(view{
			Title: "Change password", Intro: "Your other sessions will end.", Button: "Change password",
			Fields: []field{currentPassword("currentPassword", "Current password"), newPassword("newPassword")},
		}), s.changePassword},

		"/account/passkeys/add": {s.form(view{
			template: "add-passkey", Title: "Add a passkey", Intro: "Your device will ask for your fingerprint, face or screen lock.",
			Button: "Add passkey", Fields: []field{passkeyName, password},
		}), needsScript},
		"/account/passkeys/remove": {s.showRemovePasskey, s.removePasskey},
		"/account/passkeys/require": {s.form(view{
			Title: "Require a passkey", Intro: "Your password will have to be followed by a passkey or a recovery code.", Button: "Require a passkey",
		}), s.requirePasskey(true, "passkey-required")},
		"/account/passkeys/optional": {s.form(view{
			Title: "Stop requiring a passkey", Intro: "You can still sign in with your passkeys.", Button: "Stop requiring a passkey", Danger: true,
		}), s.requirePasskey(false, "passkey-optional")},

		"/account/app": {s.form(view{
			Title: "Set up an authenticator app", Intro: "Enter your password to get a QR code for your app.", Button: "Continue",
		}), s.enrolApp},
		confirmAppPath: {s.showConfirmApp, s.confirmApp},
		"/account/app/remove": {s.form(view{
			Title: "Remove authenticator app", Intro: "Its codes will stop working.", Button: "Remove authenticator app", Danger: true,
		}), s.removeApp},
		"/account/recovery-codes": {s.form(view{
			Title: "Get new recovery codes", Intro: "The codes you have now will stop working.", Button: "Get new codes",
		}), s.replaceRecoveryCodes},

		"/account/pin": {s.form(view{
			Title: "Set a PIN", Button: "Set PIN", Fields: []field{password, pin("pin", "New PIN")},
		}), s.setPIN},
		"/account/pin/change": {s.form(view{
			Title: "Change PIN", Intro: "If you have forgotten it, remove it and set a new one.", Button: "Change PIN",
			Fields: []field{pin("currentPin", "Current PIN"), pin("pin", "New PIN")},
		}), s.changePIN},
		"/account/pin/remove": {s.form(view{
			Title: "Remove PIN", Intro: "You can set a new one afterwards.", Button: "Remove PIN", Danger: true,
		}), s.removePIN},

		"/account/sessions/end": {s.showEndSession, s.endSession},
		"/account/sessions/end-others": {s.form(view{
			Title: "End other sessions", Intro: "Every browser but this one will be signed out.", Button: "End other sessions", Danger: true,
		}), s.endOtherSessions},
	}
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

func (c *call) ask(v view) {
	v.template, v.Email, v.Return = cmp.Or(v.template, "form"), c.session.Email, c.Return
	v.Links = []anchor{{"Cancel", accountPath}}
	// Copy the fields: all requests share the originals, and a refusal is written into them.
	if v.Fields = slices.Clone(v.Fields); v.Fields == nil {
		v.Fields = []field{password}
	}
	c.view = v
}

func (c *call) password() string { return c.input.Get("password") }

// showCodes answers the POST itself: the codes are not stored, so no later page could show them.
func (c *call) showCodes(notice string, codes []string, err error) error {
	if err == nil {
		c.view = view{template: "recovery-codes", Title: "Save your recovery codes", Notice: notice, RecoveryCodes: codes}
	}
	return err
}

func (c *call) notFound(title, detail string) error {
	c.view = message(title, backToAccount)
	return &auth.Refusal{Code: auth.NotFound, Detail: detail}
}

func (s *site) changePassword(c *call) error {
	err := s.auth.ChangePassword(c.Context(), c.Visit, c.session, c.input.Get("currentPassword"), c.input.Get("newPassword"))
	return c.goTo(accountPath, "password-changed", err)
}

func needsScript(*call) error {
	return &auth.Refusal{Code: auth.InvalidRequest, Detail: "Adding a passkey needs JavaScript and a browser that supports passkeys."}
}

func (s *site) showRemovePasskey(c *call) error {
	if err := s.signedIn(c); err != nil {
		return err
	}
	security, err := s.auth.Security(c.Context(), c.session)
	if err != nil {
		return err
	}
	for _, passkey := range security.Passkeys {
		if id := base64.RawURLEncoding.EncodeToString(passkey.ID); id == c.input.Get("id") {
			c.ask(view{
				Title: "Remove passkey", Intro: "“" + passkey.Name + "” will no longer sign you in.",
				Hidden: map[string]string{"id": id}, Button: "Remove passkey", Danger: true,
			})
			return nil
		}
	}
	return c.notFound("Remove passkey", "This account has no such passkey.")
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
			return c.showCodes(notices[notice], codes, err)
		}
		return c.goTo(accountPath, notice, err)
	}
}

func (s *site) enrolApp(c *call) error {
	_, err := s.auth.EnrolTOTP(c.Context(), c.Visit, c.session, c.password())
	return c.goTo(confirmAppPath, "", err)
}

func (s *site) showConfirmApp(c *call) error {
	if err := s.signedIn(c); err != nil {
		return err
	}
	c.view = message("Set up an authenticator app", anchor{"Start again", "/account/app"}, backToAccount)
	enrolment, err := s.auth.TOTPEnrolment(c.Context(), c.session)
	if err == nil {
		c.ask(view{template: "confirm-app", Title: c.Title, Enrolment: &enrolment, Fields: []field{appCode}, Button: "Turn on"})
	}
	return err
}

func (s *site) confirmApp(c *call) error {
	codes, err := s.auth.ConfirmTOTP(c.Context(), c.Visit, c.session, c.input.Get("code"))
	return c.showCodes("Your authenticator app is on.", codes, err)
}

func (s *site) removeApp(c *call) error {
	return c.goTo(accountPath, "app-removed", s.auth.RemoveTOTP(c.Context(), c.Visit, c.session, c.password()))
}

func (s *site) replaceRecoveryCodes(c *call) error {
	codes, err := s.auth.ReplaceRecoveryCodes(c.Context(), c.Visit, c.session, c.password())
	return c.showCodes("Your old codes no longer work.", codes, err)
}

func (s *site) setPIN(c *call) error {
	return c.goTo(accountPath, "pin-set", s.auth.SetFirstPIN(c.Context(), c.Visit, c.session, c.password(), c.input.Get("pin")))
}

func (s *site) changePIN(c *call) error {
	return c.goTo(accountPath, "pin-changed", s.auth.ChangePIN(c.Context(), c.Visit, c.session, c.input.Get("currentPin"), c.input.Get("pin")))
}

func (s *site) removePIN(c *call) error {
	return c.goTo(accountPath, "pin-removed", s.auth.RemovePIN(c.Context(), c.Visit, c.session, c.password()))
}

func (s *site) showEndSession(c *call) error {
	if err := s.signedIn(c); err != nil {
		return err
	}
	sessions, err := s.auth.Sessions(c.Context(), c.session)
	if err != nil {
		return err
	}
	for _, session := range sessions {
		if id := session.ID.String(); id == c.input.Get("id") {
			c.ask(view{
				Title: "End session", Intro: browserName(session.UserAgent) + " will be signed out.",
				Hidden: map[string]string{"id": id}, Button: "End session", Danger: true,
			})
			return nil
		}
	}
	return c.notFound("End session", "That session has already ended.")
}

func (s *site) endSession(c *call) error {
	id, err := uuid.Parse(c.Hidden["id"])
	if err != nil {
		return err
	}
	return c.goTo(accountPath, "session-ended", s.auth.RemoveSessions(c.Context(), c.Visit, c.session, c.password(), &id))
}

func (s *site) endOtherSessions(c *call) error {
	return c.goTo(accountPath, "sessions-ended", s.auth.RemoveSessions(c.Context(), c.Visit, c.session, c.password(), nil))
}
