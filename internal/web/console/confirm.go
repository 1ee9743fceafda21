package console

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/sync/singleflight"

	"github.com/pglatch/pglatch/db"
	"github.com/pglatch/pglatch/internal/cli/duration"
	"github.com/pglatch/pglatch/internal/store"
)

const (
	actionTimeout = 10 * time.Second
	// remembered is how long the same form counts as a second click, and its notice is shown.
	remembered = time.Minute
)

// confirmation is the page that asks before an action.
type confirmation struct {
	*plan
	// Once differs each time the page is drawn, which tells a second click from a second action.
	Once         string
	Reason, Term string
}

// serveAction asks on GET. On POST it acts and redirects, or asks again with what went wrong.
func (s *site) serveAction(w http.ResponseWriter, r *http.Request, c *call, a action) error {
	p, err := a.plan(c)
	if !c.May(c.Name) {
		return &refusal{http.StatusForbidden, "The database user " + c.User.Name + " may not call latch." + a.function + "."}
	} else if err != nil {
		return err
	}
	form, status := confirmation{plan: p, Once: rand.Text()}, http.StatusOK
	if len(p.Terms) > 0 {
		form.Term = p.Terms[0].Value
	}
	if r.Method == http.MethodPost {
		id, err := s.act(r, c, &form)
		if err == nil {
			redirect(w, p.Back+either(strings.Contains(p.Back, "?"), "&", "?")+"done="+id)
			return nil
		}
		failure := s.explain(c, err)
		status, c.Problem = failure.status, failure.text
		if status == http.StatusServiceUnavailable {
			c.Problem += " The admin log shows whether it took effect."
		}
	}
	c.Title, c.Data = p.Verb, form
	c.draw(w, status, "confirm")
	return nil
}

// act returns the id of the action's notice.
func (s *site) act(r *http.Request, c *call, form *confirmation) (id string, err error) {
	if r.ParseForm() != nil || r.PostForm.Get("once") == "" {
		return "", badRequest("The form could not be read, or was over 64 KiB.")
	}
	if err := checkText(r.PostForm); err != nil {
		return "", err
	}
	form.Reason = strings.TrimSpace(r.PostForm.Get("reason"))
	given := answer{reason: form.Reason}
	if len(form.Terms) > 0 {
		chosen := r.PostForm.Get("term")
		if !r.PostForm.Has("term") || !slices.ContainsFunc(form.Terms, func(t term) bool { return t.Value == chosen }) {
			return "", badRequest("Choose how long it should last.")
		}
		if form.Term = chosen; chosen != "" {
			length, err := duration.Parse(chosen)
			if err != nil {
				return "", err
			}
			given.term = length.Interval()
		}
	}

	id = fmt.Sprintf("%.16x", sha256.Sum256(fmt.Appendf(nil, "%q %q %q %q", c.Operator, c.Name, c.query.Encode(), r.PostForm.Encode())))
	return id, s.history.once(id, func() (notice string, err error) {
		// A second click hangs up on the first, which must not cut the action short.
		ctx, cancel := context.WithTimeout(context.WithoutCancel(c.ctx), actionTimeout)
		defer cancel()
		err = store.WithNote(ctx, s.pool, store.Note{Reason: given.reason, Operator: c.Operator}, func(queries *db.Queries) (err error) {
			notice, err = form.run(ctx, queries, given)
			return err
		})
		return notice, err
	})
}

// history remembers the latest actions. It keeps their notices too, so that no address can put words on a page.
type history struct {
	running singleflight.Group
	done    *lru.Cache[string, outcome]
}

type outcome struct {
	notice string
	at     time.Time
}

func newHistory() *history {
	done, _ := lru.New[string, outcome](1024) // Only a size below 1 is an error.
	return &history{done: done}
}

// once runs act, unless the action with this id is running or has just succeeded.
func (h *history) once(id string, act func() (notice string, err error)) error {
	_, err, _ := h.running.Do(id, func() (any, error) {
		if h.notice(id) != "" {
			return nil, nil
		}
		notice, err := act()
		if err == nil {
			h.done.Add(id, outcome{notice, time.Now()})
		}
		return nil, err
	})
	return err
}

func (h *history) notice(id string) string {
	if found, ok := h.done.Get(id); ok && time.Since(found.at) < remembered {
		return found.notice
	}
	return ""
}
