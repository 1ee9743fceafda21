package pages

import (
	"github.com/google/uuid"

	"github.com/pglatch/pglatch/internal/browsername"
)

func (s *site) sessionPages() map[string]page {
	return map[string]page{
		"/account/sessions/end": {s.showEndSession, s.endSession},
		"/account/sessions/end-others": {s.form(view{
			Title: "End other sessions", Intro: "Every browser but this one will be signed out.", Button: "End other sessions", Danger: true,
		}), s.endOtherSessions},
	}
}

func (s *site) showEndSession(c *call) error {
	if err := s.signedIn(c); err != nil {
		return err
	}
	sessions, err := s.auth.Sessions(c.Context(), c.Visit, c.session)
	if err != nil {
		return err
	}
	for _, session := range sessions {
		if id := session.ID.String(); id == c.input.Get("id") {
			c.ask(view{
				Title: "End session", Intro: browsername.ForPage(session.UserAgent) + " will be signed out.",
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
