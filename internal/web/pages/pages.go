// Package pages serves plain HTML forms for sign-in, sign-up, password reset and account security.
//
// Pages hold no rules. Each passes the same edge and runs the same flow as its JSON route. A page is two functions:
// show prepares the view, for GET and POST alike, and act runs the flow. A refusal is drawn on the view that show
// prepared, so no page handles errors itself. Nor does any page handle a second click (submit.go), a reload
// (result.go) or a notice (notice.go). Only passkeys need the script.
//
// To add a form (pin.go has short examples):
//
//  1. Write show, which sets c.view. A template of its own needs "hidden" or "stamp" inside each form.
//  2. Write act, which ends with c.goTo(path, notice, err).
//  3. List the pair under its path in one of the maps that site.pages merges.
//  4. Add it to TestEveryFormActsOnceOnADoubleClick, which fails until you do.
package pages

import (
	"cmp"
	"errors"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/google/uuid"

	"github.com/pglatch/pglatch/db"
	"github.com/pglatch/pglatch/internal/auth"
	"github.com/pglatch/pglatch/internal/web"
	"github.com/pglatch/pglatch/internal/web/formresult"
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
	next string
	// cookies holds the answer's Set-Cookie lines.
	cookies http.Header

	// submitted is true for a POST, and for the page that shows its result.
	submitted bool
	result    result
	// resultID is set on the page that shows a result.
	resultID string
}

func (c *call) isSignedIn() bool { return c.session.AccountID != uuid.Nil }

func refusedAs(err error, code auth.Code) bool {
	refusal, refused := errors.AsType[*auth.Refusal](err)
	return refused && refusal.Code == code
}

type site struct {
	auth  *auth.Service
	edge  *web.Edge
	brand Brand
	// replies are kept for a second click.
	replies *once.Memory[reply]

	results    formresult.Cookies[result]
	noticeKeys formresult.Cookies[string]
	held       formresult.Cookies[heldChange]

	refusedPasswords formresult.Cookies[string]
}

// Register adds the pages and their assets to mux.
func Register(mux *http.ServeMux, front *web.Edge, flows *auth.Service, brand Brand) {
	s := &site{auth: flows, edge: front, brand: brand, replies: once.NewMemory[reply]()}
	s.results = formCookies[result](s, resultLifetime, largestResult)
	s.noticeKeys = formCookies[string](s, noticeLifetime, largestResult)
	s.held = formCookies[heldChange](s, heldFor, maxHeld)
	s.refusedPasswords = formCookies[string](s, refusedPasswordFor, maxRefusedPassword)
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
		c := &call{view: message("That did not work", anchor{"Back to the start", "/"}), cookies: http.Header{}}
		s.edge.Handle(
			func(request *web.Request) (http.Handler, error) {
				c.Request = request
				if c.Method == http.MethodPost {
					return s.submit(c, p)
				}
				if err := s.get(c, p); err != nil {
					return nil, err
				}
				return s.answer(c, http.StatusOK), nil
			},
			func(request *web.Request, refusal *auth.Refusal, status int) http.Handler {
				c.Request = request
				s.refuse(c, refusal)
				return s.answer(c, status)
			},
		).ServeHTTP(w, r)
	})
}

func (s *site) get(c *call, p page) error {
	c.input = c.URL.Query()
	if s.openResult(c) {
		return s.showResult(c, p)
	}
	if address, moved := s.moveNoticeToCookie(c, c.URL.RequestURI()); moved {
		c.next = address
		return nil
	}
	key, _ := s.noticeKeys.Take(c.cookies, c.Request.Request, noticeID(c.URL), "")
	err := p.show(c)
	c.Notice = cmp.Or(notices[key], c.Notice)
	return err
}

// refuse turns a refusal into a redirect, another view, or words on the view that show prepared.
func (s *site) refuse(c *call, refusal *auth.Refusal) {
	c.next = ""
	switch refusal.Code {
	case auth.Unauthenticated:
		c.next = withReturn(signInPath, c.Return)
	case auth.SecondFactorRequired:
		if slices.Contains(refusal.Methods, auth.MethodMail) {
			c.view = s.journeyOf(c).through(c.confirmView(refusal.PendingToken, strings.TrimSpace(c.input.Get("email"))))
			return
		}
		c.view = s.secondStepView(refusal.PendingToken, refusal.Methods, withQuery(c.Return, carryOnParameter, c.result.HeldID), "")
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
