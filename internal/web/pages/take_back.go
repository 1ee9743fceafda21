package pages

import (
	"github.com/pglatch/pglatch/db"
	"github.com/pglatch/pglatch/internal/auth"
)

// undoing is what a take-back link will do, for its owner to read first.
type undoing struct {
	db.TakeBack
	RemovedPasskeys []db.Passkey
}

func (s *site) showTakeBack(c *call) error {
	const title = "Take back your account"
	token := c.input.Get("token")
	form, err := s.takeBackForm(c, token)
	switch {
	case err == nil:
		form.Title = title
		c.view = form
		c.resumeJourney(db.Link{Email: form.Email})
	case refusedAs(err, auth.InvalidToken):
		c.view = message(title, afterEndedLink(nil)...)
		c.resumeJourney(s.auth.EndedLink(c.Context(), c.Visit, token))
	default:
		c.view = c.uncheckedLink(title)
	}
	return err
}

func (s *site) takeBackForm(c *call, token string) (form view, err error) {
	form = view{
		template: "take-back", Hidden: map[string]string{"token": token}, Undoing: &undoing{},
		Fields: []field{newPassword("password")}, Button: "Take back my account",
	}
	if form.Undoing.TakeBack, err = s.auth.FindTakeBack(c.Context(), c.Visit, token); err != nil {
		return form, err
	}
	form.Email = form.Undoing.Email
	if form.Undoing.RemovedPasskeys, err = s.auth.PasskeysOfLink(c.Context(), c.Visit, token, true); err != nil {
		return form, err
	}
	form.KeptPasskeys, err = s.auth.PasskeysOfLink(c.Context(), c.Visit, token, false)
	return form, err
}

func (s *site) takeBack(c *call) error {
	return c.goTo(signInPath, "taken-back", s.auth.TakeBack(c.Context(), c.Visit, c.input.Get("token"), c.input.Get("password")))
}
