package pages

import (
	"cmp"
	"maps"
	"net/url"
	"slices"
	"time"

	"github.com/pglatch/pglatch/internal/auth"
	"github.com/pglatch/pglatch/internal/web/formresult"
	"github.com/pglatch/pglatch/internal/web/once"
)

// A form that ends on its own page, such as with a refusal or new recovery codes, redirects there with ?result=ID.
// That page is drawn as the form's own request would have drawn it: show runs again, and the result stands in for act.
//
// A browser may keep a page for Back in spite of no-store, so forms.js empties such a page and loads it again. Without
// JavaScript, Back can show it as it was, though its forms no longer act on an account that has signed out.

const (
	resultParameter = "result"
	resultLifetime  = 15 * time.Minute
	// These bound what results add to the headers of a request and of a reply.
	longestResultAddress = 4096
	largestResult        = 1800
	mostResults          = 3
)

var (
	// inAddress lists the inputs that go back in the address, so that the page still works once its result has expired.
	// Each came from an address in the first place.
	inAddress = []string{"token", "id", "return", carryOnParameter}
	// inResult lists the inputs that a result keeps even if the page has no field for them.
	inResult = []string{"email", "method", "pendingToken", accountField}
)

// A result is how a form ended.
type result struct {
	// Input is what show needs from the form. It holds no password or code.
	Input   url.Values    `json:",omitempty"`
	Refusal *auth.Refusal `json:",omitempty"`
	// ShowFailed is true if the refusal came before act could run.
	ShowFailed bool `json:",omitempty"`
	// HeldID names the change that waits for a second step, if the refusal asks for one.
	HeldID string `json:",omitempty"`
	// Codes are new recovery codes, if the form made any.
	Codes []string `json:",omitempty"`
	// Notice says what the form did.
	Notice string `json:",omitempty"`
}

// formCookies returns the cookies in which the pages carry a T from one request to a later one.
func formCookies[T any](s *site, lifetime time.Duration, maxBytes int) formresult.Cookies[T] {
	prefix, secure := s.edge.PageCookie("latch_form_")
	return formresult.Cookies[T]{Keys: s.auth.Keys, Prefix: prefix, Path: "/", Secure: secure, Lifetime: lifetime, MaxBytes: maxBytes}
}

// keepInput notes the inputs that show has put on the page, so that it can put them there again.
func (c *call) keepInput() {
	c.result.Input = url.Values{}
	for name := range c.input {
		_, hidden := c.Hidden[name]
		echoed := slices.ContainsFunc(c.Fields, func(f field) bool { return f.Name == name && f.Value != "" && f.Type != "password" })
		if (hidden || echoed || slices.Contains(inResult, name)) && !slices.Contains(inAddress, name) {
			c.result.Input.Set(name, c.input.Get(name))
		}
	}
}

// resultScope ties a result to its address and its session, so it no longer opens after a sign-in or a sign-out.
func (c *call) resultScope(query url.Values) string {
	return once.Key(c.URL.Path, query.Encode(), c.Visit.SessionCookie)
}

// redirectToResult sets c.next. If thousands of characters of input make the result too large, it does nothing, and the
// page is drawn directly.
func (s *site) redirectToResult(c *call) {
	id := formresult.NewID()
	query := url.Values{resultParameter: {id}}
	for _, name := range inAddress {
		if value := c.input.Get(name); value != "" {
			query.Set(name, value)
		}
	}
	address := c.URL.Path + "?" + query.Encode()
	if len(address) <= longestResultAddress && s.results.Put(c.cookies, id, c.resultScope(query), c.result) {
		c.next = address
	}
}

// openResult reads the result that the address names, and reports whether this browser has it.
func (s *site) openResult(c *call) (found bool) {
	id := c.input.Get(resultParameter)
	if c.result, found = s.results.Get(c.Request.Request, id, c.resultScope(c.input)); found {
		c.resultID, c.submitted = id, true
	}
	return found
}

// showResult prepares the page that a form ended on, and returns the form's refusal if it had one.
func (s *site) showResult(c *call, p page) error {
	if c.result.Codes != nil {
		return s.showCodesAgain(c)
	}
	if c.result.ShowFailed {
		// The cause may be an outage, so let a reload try the page afresh.
		s.results.Drop(c.cookies, c.Request.Request, c.resultID)
	}
	maps.Copy(c.input, c.result.Input)
	if err := s.showSubmitted(c, p); err != nil {
		return err
	}
	if c.result.Refusal == nil {
		c.Notice = cmp.Or(c.result.Notice, c.Notice)
		return nil
	}
	return c.result.Refusal
}
