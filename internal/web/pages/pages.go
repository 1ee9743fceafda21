// Package pages serves plain HTML forms for sign-in, sign-up, password reset and account security.
//
// Pages hold no rules. Each passes the same edge and runs the same flow as its JSON route. A page is two functions:
// show prepares the view, for GET and POST alike, and act runs the flow. A refusal is drawn on whatever view had been
// prepared by then, so no page handles errors itself. Nor does any page handle a second click (submit.go), a reload
// (outcome.go) or a notice (notice.go). Only passkeys need the script.
//
// To add a form, write its show and act, put the template "hidden" or "stamp" in the form, and add it to
// TestEveryFormActsOnceOnADoubleClick, which fails until you do.
package pages

import (
	"cmp"
	"errors"
	"maps"
	"net/http"
	"net/url"
	"strings"

	"github.com/google/uuid"

	"github.com/pglatch/pglatch/db"
	"github.com/pglatch/pglatch/internal/auth"
	"github.com/pglatch/pglatch/internal/web"
	"github.com/pglatch/pglatch/internal/web/once"
)

const (
	signInPath     = "/sign-in"
	secondStepPath = "/sign-in/second-step"
	accountPath    = "/account"
	signUpPath     = "/sign-up"
	forgotPath     = "/forgot-password"
	askUnlockPath  = "/sign-in/new-browser"
)

// A page is one URL. show must change nothing, since mail scanners and prefetchers open links. act handles the form,
// and is nil if there is none.
type page struct {
	show func(*call) error
	act  func(*call) error
}

// call is one request for a page.
type call struct {
	*web.Request
	view

	// input is the query of a GET, or the form of a POST.
	input   url.Values
	session db.Session
	// next, if set, is where the browser goes in place of seeing the view.
	next    string
	cookies []cookie

	// shown is the view as show left it, and nil if show has not succeeded on a form.
	shown snapshot
	// These are set on the page of an outcome.
	outcomeID  string
	retryAfter int
}

func (c *call) isSignedIn() bool { return c.session.AccountID != uuid.Nil }

func isSignedOut(err error) bool {
	refusal, refused := errors.AsType[*auth.Refusal](err)
	return refused && refusal.Code == auth.Unauthenticated
}

type site struct {
	auth  *auth.Service
	edge  *web.Edge
	brand Brand
	// replies are kept for a second click.
	replies *once.Memory[reply]
}

// Register adds the pages and their assets to mux.
func Register(mux *http.ServeMux, front *web.Edge, flows *auth.Service, brand Brand) {
	s := &site{auth: flows, edge: front, brand: brand, replies: once.NewMemory[reply]()}
	for path, p := range s.pages() {
		mux.Handle("GET "+path, s.serve(p))
		if p.act != nil {
			mux.Handle("POST "+path, s.serve(p))
		}
	}
	mux.Handle("POST "+heldPasskeyPath, front.Handle(s.heldPasskeyOptions, refuseScript))
	registerAssets(mux, brand)
}

func (s *site) pages() map[string]page {
	return merged(s.signInPages(), s.linkPages(), s.changes(), s.emailPages())
}

// FormPaths lists the paths that take a form, for the test that walks them all.
func FormPaths() (paths []string) {
	for path, p := range (&site{auth: &auth.Service{}}).pages() {
		if p.act != nil {
			paths = append(paths, path)
		}
	}
	return paths
}

func merged[V any](groups ...map[string]V) map[string]V {
	all := map[string]V{}
	for _, group := range groups {
		maps.Copy(all, group)
	}
	return all
}

func (s *site) serve(p page) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		c := &call{view: message("That did not work", anchor{"Back to the start", "/"})}
		s.edge.Handle(
			func(request *web.Request) (http.Handler, error) {
				c.Request = request
				if c.Method == http.MethodPost {
					return s.submit(c, p)
				}
				return s.get(c, p)
			},
			func(request *web.Request, refusal *auth.Refusal, status int) http.Handler {
				c.Request = request
				s.refuse(c, refusal)
				return s.answer(c, status)
			},
		).ServeHTTP(w, r)
	})
}

func (s *site) get(c *call, p page) (http.Handler, error) {
	c.input = c.URL.Query()
	if o, found := s.openOutcome(c); found {
		if err := s.showOutcome(c, p, o); err != nil {
			return nil, err
		}
		return s.answer(c, o.Status), nil
	}
	if c.next = c.URL.RequestURI(); c.moveNoticeToCookie() {
		return s.answer(c, http.StatusOK), nil
	}
	c.next = ""
	s.takeNotice(c)
	err := p.show(c)
	c.Notice = cmp.Or(notices[c.input.Get(noticeParameter)], c.Notice)
	if err != nil {
		return nil, err
	}
	return s.answer(c, http.StatusOK), nil
}

func (s *site) refuse(c *call, refusal *auth.Refusal) {
	c.next = ""
	switch refusal.Code {
	case auth.Unauthenticated:
		c.next = withReturn(signInPath, c.Return)
	case auth.SecondFactorRequired:
		if c.Email != "" {
			c.Return = s.holdChange(c)
		}
		c.view = s.secondStepView(refusal.PendingToken, refusal.Methods, c.Return, "")
	case auth.VerificationRequired:
		c.view = s.siegeView(c.input.Get("email"), c.Return)
	default:
		c.explain(refusal)
	}
}

// goTo redirects to path with a notice, unless the change failed with err.
func (c *call) goTo(path, notice string, err error) error {
	c.next = withNotice(path, notice)
	return err
}

func withReturn(path, address string) string {
	if address == accountPath {
		return path
	}
	return withQuery(path, "return", address)
}

// withQuery adds a parameter to an address, unless its value is empty.
func withQuery(address, name, value string) string {
	switch {
	case value == "":
		return address
	case strings.Contains(address, "?"):
		return address + "&" + name + "=" + url.QueryEscape(value)
	}
	return address + "?" + name + "=" + url.QueryEscape(value)
}
