package console

import (
	"context"
	"crypto/rand"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/pglatch/pglatch/db"
	"github.com/pglatch/pglatch/internal/operate/duration"
	"github.com/pglatch/pglatch/internal/store"
	"github.com/pglatch/pglatch/internal/web/formresult"
	"github.com/pglatch/pglatch/internal/web/once"
)

const actionTimeout = 10 * time.Second

// confirmation is the page that asks before an action.
type confirmation struct {
	*plan
	// Once differs each time the page is drawn, which tells a second click from a second action.
	Once         string
	Reason, Term string
}

// outcome is how an action ended. It travels in a sealed cookie, so that no address can put words on a page.
type outcome struct {
	Notice, Problem string
	Status          int
	// Reason and Term are what the operator had filled in.
	Reason, Term string
}

func (c *call) planAction(a action) (*confirmation, error) {
	p, err := a.plan(c)
	if !c.May(c.Name) {
		return nil, &refusal{http.StatusForbidden, "The database user " + c.User.Name + " may not call latch." + a.function + "."}
	} else if err != nil {
		return nil, err
	}
	form := &confirmation{plan: p, Once: rand.Text()}
	if len(p.Terms) > 0 {
		form.Term = p.Terms[0].Value
	}
	return form, nil
}

// ask draws an action's form, with what went wrong if it has just been sent.
func (s *site) ask(w http.ResponseWriter, r *http.Request, c *call, a action) error {
	form, err := c.planAction(a)
	if err != nil {
		return err
	}
	status := http.StatusOK
	if sent := s.takeOutcome(w, r, c); sent.Problem != "" {
		status, c.Problem, form.Reason, form.Term = sent.Status, sent.Problem, sent.Reason, sent.Term
	}
	c.Title, c.Data = form.Verb, form
	c.draw(w, status, "confirm")
	return nil
}

// submit acts and redirects, so that a reload never sends the form again: back to the form if it failed.
func (s *site) submit(w http.ResponseWriter, r *http.Request, c *call, a action) {
	var sent outcome
	form, err := c.planAction(a)
	if err == nil {
		sent.Notice, err = s.act(r, c, form)
		sent.Reason, sent.Term = form.Reason, form.Term
	}
	next := c.Here()
	if err == nil {
		next = form.Back
	} else {
		failure := s.explain(c, err)
		sent.Notice, sent.Status = "", failure.status
		sent.Problem = failure.text + either(failure.status == http.StatusServiceUnavailable, " The admin log shows whether it took effect.", "")
	}
	id := formresult.NewID()
	if !s.outcomes.Put(w.Header(), id, c.Operator, sent) {
		sent.Reason = "" // A very long one does not fit in a cookie.
		s.outcomes.Put(w.Header(), id, c.Operator, sent)
	}
	redirect(w, next+either(strings.Contains(next, "?"), "&", "?")+"done="+id)
}

// takeOutcome returns the outcome that the address names. It is shown once.
func (s *site) takeOutcome(w http.ResponseWriter, r *http.Request, c *call) outcome {
	sent, _ := s.outcomes.Take(w.Header(), r, c.query.Get("done"), c.Operator)
	return sent
}

// actionResult is what a second click is given.
type actionResult struct {
	notice string
	err    error
}

// act runs the action, unless this same form has just done so.
func (s *site) act(r *http.Request, c *call, form *confirmation) (notice string, err error) {
	if r.ParseForm() != nil || r.PostForm.Get(once.Field) == "" {
		return "", badRequest("The form could not be read, or was over 64 KiB.")
	}
	if err := checkText(r.PostForm); err != nil {
		return "", err
	}
	form.Reason = strings.TrimSpace(r.PostForm.Get("reason"))
	if form.NeedsReason && form.Reason == "" {
		return "", badRequest("Give a reason that says how you checked who is asking.")
	}
	given := answer{reason: form.Reason}
	if len(form.Terms) > 0 {
		chosen := r.PostForm.Get("term")
		if !r.PostForm.Has("term") || !slices.ContainsFunc(form.Terms, func(t term) bool { return t.Value == chosen }) {
			return "", badRequest("Choose how long it should last.")
		}
		if form.Term = chosen; chosen != "" {
			if given.term, err = duration.Parse(chosen); err != nil {
				return "", err
			}
		}
	}

	key := once.Key(c.Operator, c.Name, c.query.Encode(), r.PostForm.Encode())
	first := s.results.Do(key, func() (done actionResult) {
		// A second click hangs up on the first, which must not cut the action short.
		ctx, cancel := context.WithTimeout(context.WithoutCancel(c.ctx), actionTimeout)
		defer cancel()
		done.err = store.WithNote(ctx, s.pool, store.Note{Reason: given.reason, Operator: c.Operator}, func(queries *db.Queries) (err error) {
			done.notice, err = form.run(ctx, queries, given)
			return err
		})
		if done.err == nil {
			s.results.Keep(key, done)
		}
		return done
	})
	return first.notice, first.err
}
