package console

import (
	"context"
	"crypto/rand"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgerrcode"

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
	Caution         bool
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
	var done actionResult
	form, err := c.planAction(a)
	if err == nil {
		done = s.act(r, c, form)
		sent.Notice, sent.Caution, err = done.notice, done.caution, done.err
		sent.Reason, sent.Term = form.Reason, form.Term
	}
	next := c.Here()
	if err == nil {
		next = done.back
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
	notice, back string
	caution      bool
	err          error
}

// read checks the form that was sent, and keeps what was filled in.
func (form *confirmation) read(r *http.Request) (given answer, err error) {
	if r.ParseForm() != nil || r.PostForm.Get(once.Field) == "" {
		return given, badRequest("The form could not be read, or was over 64 KiB.")
	}
	if err := checkText(r.PostForm); err != nil {
		return given, err
	}
	form.Reason = strings.TrimSpace(r.PostForm.Get("reason"))
	if form.NeedsReason && form.Reason == "" {
		return given, badRequest("Give a reason that says how you checked who is asking.")
	}
	given = answer{reason: form.Reason, choice: r.PostForm.Get("choice")}
	if len(form.Terms) == 0 {
		return given, nil
	}
	chosen, optional := r.PostForm.Get("term"), form.Terms[0].Value == ""
	if !r.PostForm.Has("term") && !optional || !slices.ContainsFunc(form.Terms, func(t term) bool { return t.Value == chosen }) {
		return given, badRequest("Choose how long it should last.")
	}
	if form.Term = chosen; chosen != "" {
		given.term, err = duration.Parse(chosen)
	}
	return given, err
}

// act runs the action, unless this same form has just done so.
func (s *site) act(r *http.Request, c *call, form *confirmation) actionResult {
	given, err := form.read(r)
	if err != nil {
		return actionResult{err: err}
	}
	transact := func(run func(context.Context, *db.Queries) error) error {
		// A second click hangs up on the first, which must not cut the action short.
		ctx, cancel := context.WithTimeout(context.WithoutCancel(c.ctx), actionTimeout)
		defer cancel()
		return store.WithNote(ctx, s.pool, store.Note{Reason: given.reason, Operator: c.Operator}, func(queries *db.Queries) error {
			return run(ctx, queries)
		})
	}
	key := once.Key(c.Operator, c.Name, c.query.Encode(), r.PostForm.Encode())
	return s.results.Do(key, func() (done actionResult) {
		if form.each != nil {
			done.notice, form.caution = s.takeSteps(c, form.each, transact)
		} else {
			done.err = transact(func(ctx context.Context, queries *db.Queries) (err error) {
				done.notice, err = form.run(ctx, queries, given)
				return err
			})
		}
		done.back, done.caution = form.Back, form.caution
		if done.err == nil {
			s.results.Keep(key, done)
		}
		return done
	})
}

// takeSteps goes on past an account that is refused, and stops if the database fails or time runs out.
func (s *site) takeSteps(c *call, steps []step, transact func(func(context.Context, *db.Queries) error) error) (notice string, incomplete bool) {
	const failuresNamed = 3
	var failures []string
	done, deadline := 0, time.Now().Add(readTimeout/2)
	for _, next := range steps {
		if time.Now().After(deadline) {
			break
		}
		err := transact(next.run)
		if err == nil {
			done++
			continue
		}
		failure := s.explain(c, err)
		failures = append(failures, fmt.Sprintf("%.80s: %.200s", text(next.Login), failure.text))
		if failure.status == http.StatusServiceUnavailable && store.State(err) != pgerrcode.LockNotAvailable {
			break
		}
	}
	notice = "Done for " + counted(done, "account", "accounts") + "."
	if done < len(steps) {
		notice += fmt.Sprintf(" Not done, and still listed: %d. %s", len(steps)-done, strings.Join(failures[:min(len(failures), failuresNamed)], " "))
	}
	return notice, done < len(steps)
}
