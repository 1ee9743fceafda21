package pages

import (
	"html/template"
	"slices"
)

const confirmAppPath = "/account/app/confirm"

func (s *site) appPages() map[string]page {
	return map[string]page{
		"/account/app": {s.showAddApp, s.enrolApp},
		confirmAppPath: {s.showConfirmApp, s.confirmApp},
		"/account/app/remove": {s.formWithEffects(view{
			Title: "Remove authenticator app", Button: "Remove authenticator app", Danger: true,
		}, removeAppEffects), s.removeApp},
	}
}

func (s *site) showAddApp(c *call) error {
	security, err := s.security(c)
	if err != nil {
		return err
	}
	c.ask(view{Title: "Set up an authenticator app", Intro: addAppEffects(security), Button: "Continue"})
	if security.TOTP {
		c.Title = "Replace authenticator app"
	}
	return nil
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
	enrolment, err := s.auth.TOTPEnrolment(c.Context(), c.Visit, c.session)
	if err == nil {
		c.ask(view{template: "confirm-app", Title: c.Title, Enrolment: &enrolment, Fields: []field{appCode}, Button: "Turn on"})
	}
	return err
}

// SetUpKey is the app's secret in groups of four, for someone who has to type it.
func (v *view) SetUpKey() (groups []string) {
	for group := range slices.Chunk([]byte(v.Enrolment.Secret), 4) {
		groups = append(groups, string(group))
	}
	return groups
}

// AppLink opens the authenticator app. A template would refuse its otpauth scheme in a plain string.
func (v *view) AppLink() template.URL { return template.URL(v.Enrolment.URI) }

func (s *site) confirmApp(c *call) error {
	codes, err := s.auth.ConfirmTOTP(c.Context(), c.Visit, c.session, c.input.Get("code"))
	return s.showCodes(c, "Your authenticator app is on.", codes, err)
}

func (s *site) removeApp(c *call) error {
	return c.goTo(accountPath, "app-removed", s.auth.RemoveTOTP(c.Context(), c.Visit, c.session, c.password()))
}
