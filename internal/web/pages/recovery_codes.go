package pages

import (
	"encoding/base64"
	"fmt"
	"html/template"
	"net/url"
	"slices"
	"strings"

	"github.com/pglatch/pglatch/internal/auth"
)

const recoveryCodesPath = "/account/recovery-codes"

// afterSecondStep is where a second step that has just succeeded leads: to c.Return, by way of new recovery codes if
// it spent the last one. The person is signed in whatever happens here, so a failure only skips that offer.
func (s *site) afterSecondStep(c *call) string {
	// Someone on their way to new codes must not be sent for a second set, which would end the first.
	if address, err := url.Parse(c.Return); err == nil && address.Path == recoveryCodesPath {
		return c.Return
	}
	session, err := s.auth.Session(c.Context(), c.Visit)
	if err != nil || !slices.Contains(session.Methods, "recovery") {
		return c.Return
	}
	security, err := s.auth.Security(c.Context(), c.Visit, session)
	if err != nil || security.RecoveryCodesLeft > 0 {
		return c.Return
	}
	return withReturn(recoveryCodesPath, c.Return)
}

func (s *site) showReplaceRecoveryCodes(c *call) error {
	security, err := s.security(c)
	if err != nil {
		return err
	}
	if !security.TOTP && !security.PasskeyRequired {
		c.view = message("Get new recovery codes", backToAccount)
		return &auth.Refusal{Code: auth.Conflict, Detail: "You get recovery codes when you set up an authenticator app or require a passkey."}
	}
	next := s.returnAddress(c)
	c.Return = withReturn(recoveryCodesPath, next)
	c.ask(view{
		Title: "Get new recovery codes", Intro: "The codes you have now will stop working.", Button: "Get new codes",
		Hidden: map[string]string{"return": next},
	})
	if security.RecoveryCodesLeft == 0 {
		c.Intro = "You have used your last recovery code. Get new ones now: five minutes after you used it, " +
			"any change to your account will need your phone or passkey."
		c.Links = []anchor{{"Not now", next}}
	}
	return nil
}

func (s *site) replaceRecoveryCodes(c *call) error {
	codes, err := s.auth.ReplaceRecoveryCodes(c.Context(), c.Visit, c.session, c.password())
	return s.showCodes(c, "Your old codes no longer work.", codes, err)
}

// showCodes shows new codes, unless making them failed with err. Only this form's result holds them.
func (s *site) showCodes(c *call, notice string, codes []string, err error) error {
	if err == nil {
		c.result = result{Codes: codes, Notice: notice}
		c.view = view{
			template: "recovery-codes", Title: "Save your recovery codes", Notice: notice,
			Email: c.session.Email, Return: s.returnAddress(c), RecoveryCodes: codes,
		}
	}
	return err
}

// showCodesAgain shows the codes of a result, unless some have stopped working since, as they may have before Back.
func (s *site) showCodesAgain(c *call) (err error) {
	c.Return = accountPath
	if c.session, err = s.auth.Session(c.Context(), c.Visit); err != nil {
		return err
	}
	unused, err := s.auth.RecoveryCodesAreUnused(c.Context(), c.Visit, c.session, c.result.Codes)
	if err == nil && !unused {
		return c.notFound("Recovery codes", "These codes are no longer shown, because they have since been used, replaced or removed.")
	}
	return s.showCodes(c, c.result.Notice, c.result.Codes, err)
}

// RecoveryText is the codes as they are copied and downloaded, with whose they are.
func (v *view) RecoveryText() string {
	return fmt.Sprintf("Recovery codes for %s at %s\nEach works once, after your password.\n\n%s\n",
		v.Email, v.Service, strings.Join(v.RecoveryCodes, "\n"))
}

// RecoveryFile is RecoveryText as a link that needs neither a script nor another request.
func (v *view) RecoveryFile() template.URL {
	return template.URL("data:text/plain;charset=utf-8;base64," + base64.StdEncoding.EncodeToString([]byte(v.RecoveryText())))
}
