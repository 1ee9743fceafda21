package pages

import (
	"context"
	"crypto/rand"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/pglatch/pglatch/internal/auth"
	"github.com/pglatch/pglatch/internal/web"
	"github.com/pglatch/pglatch/internal/web/once"
)

const (
	// accountField holds the id of the account that a signed-in form was drawn for.
	accountField = "account"
	// largestKeptReply bounds the bytes of address and cookies in a reply that is kept for a second click.
	largestKeptReply = 8 << 10
)

// cheapRefusals are not kept for a second click. They spend no attempt, and a flood of them could push out the replies
// that matter.
var cheapRefusals = []auth.Code{
	auth.InvalidRequest, auth.InvalidToken, auth.Unauthenticated, auth.SignUpDisabled,
	auth.RateLimited, auth.VerificationRequired, auth.Blocked, auth.Unavailable,
}

// reply is all that a submission sends back, so that a second click can be sent the same.
type reply struct {
	visit        auth.Visit
	answer       http.Handler
	worthKeeping bool
}

// submit handles a POST. A form with an id acts once and is answered with a redirect. One without, as a program may
// send, is answered directly.
func (s *site) submit(c *call, p page) (http.Handler, error) {
	var err error
	c.submitted = true
	if c.input, err = url.ParseQuery(string(c.Content)); err != nil {
		return nil, &auth.Refusal{Code: auth.InvalidRequest, Detail: "The form could not be read."}
	}
	if c.input.Get(once.Field) == "" {
		if err := s.perform(c, p); err != nil {
			return nil, err
		}
		return s.answer(c, http.StatusOK), nil
	}

	// A kept reply goes only to a request with the same cookies and the same form, random id and secrets included.
	key := func() string {
		return once.Key(c.URL.Path, string(c.Content), c.Visit.SessionCookie, c.Visit.DeviceCookie, c.Visit.Bearer)
	}
	sent := key()
	first := s.replies.Do(sent, func() reply {
		result := s.performToTheEnd(c, p)
		if result.worthKeeping {
			s.replies.Keep(sent, result)
			// A second click can also come once the reply's cookies are stored, while the next page loads.
			s.replies.Keep(key(), result)
		}
		return result
	})
	c.Visit.SessionCookie, c.Visit.SessionExpires = first.visit.SessionCookie, first.visit.SessionExpires
	c.Visit.DeviceCookie, c.Visit.Quota = first.visit.DeviceCookie, first.visit.Quota
	return first.answer, nil
}

// performToTheEnd goes on if the browser hangs up, as it does on a second click. The request's deadline still holds.
func (s *site) performToTheEnd(c *call, p page) reply {
	deadline, _ := c.Context().Deadline()
	ctx, cancel := context.WithDeadline(context.WithoutCancel(c.Context()), deadline)
	defer cancel()
	c.Request.Request = c.WithContext(ctx)

	session, status := c.Visit.SessionCookie, http.StatusOK
	if err := s.perform(c, p); err != nil {
		c.result.Refusal, status = s.edge.Refuse(c.Request.Request, err)
		s.refuse(c, c.result.Refusal)
	}
	keep := mostResults - 1
	// Old results do not open in a new session, and Back must not offer recovery codes that have been replaced.
	if c.Visit.SessionCookie != session || c.result.Codes != nil {
		keep = 0
	}
	drawnOn, _, _ := strings.Cut(c.input.Get(once.Field), "_")
	s.results.DropOld(c.cookies, c.Request.Request, keep, drawnOn)
	if c.next == "" {
		s.redirectToResult(c)
	}
	c.next, _ = s.moveNoticeToCookie(c, c.next)

	// Copy the cookies, which would otherwise keep the request's whole header in memory.
	visit := auth.Visit{
		SessionCookie: strings.Clone(c.Visit.SessionCookie), SessionExpires: c.Visit.SessionExpires,
		DeviceCookie: strings.Clone(c.Visit.DeviceCookie), Quota: c.Visit.Quota,
	}
	cheap := c.result.Refusal != nil && slices.Contains(cheapRefusals, c.result.Refusal.Code)
	small := c.next != "" && len(c.next)+len(visit.SessionCookie)+len(visit.DeviceCookie) <= largestKeptReply
	return reply{visit: visit, answer: s.answer(c, status), worthKeeping: small && !cheap}
}

// formID is random. On a result's page it starts with that result's id, so that sending the form drops the result.
func (c *call) formID() string { return c.resultID + "_" + rand.Text() }

// perform runs a page on its form.
func (s *site) perform(c *call, p page) error {
	err := s.showSubmitted(c, p)
	c.keepInput()
	if err != nil {
		c.result.ShowFailed = true
		return err
	}
	for _, f := range c.Fields {
		if err := web.CheckText(f.Name, c.input.Get(f.Name)); err != nil {
			return err
		}
	}
	err = p.act(c)
	switch {
	case refusedAs(err, auth.SecondFactorRequired) && c.isSignedIn():
		s.holdChange(c)
	case err == nil && c.input.Has(carryOnParameter):
		// After a refusal, such as in an outage, the held change stays and can be sent again.
		s.dropHeldChange(c)
	}
	return err
}

// showSubmitted prepares the view for a form that has been sent.
func (s *site) showSubmitted(c *call, p page) error {
	if err := s.checkAccount(c); err != nil {
		return err
	}
	return p.show(c)
}

// checkAccount refuses with 409 a form that was drawn for one account, if another has signed in since.
func (s *site) checkAccount(c *call) error {
	if !c.input.Has(accountField) {
		return nil
	}
	session, err := s.auth.Session(c.Context(), c.Visit)
	if refusedAs(err, auth.Unauthenticated) || err != nil && c.URL.Path == signOutPath {
		return nil // A page that needs a session asks for one itself, and signing out goes on in an outage.
	} else if err != nil || session.AccountID.String() == c.input.Get(accountField) {
		return err
	}
	c.session, c.view = session, message("Nothing was changed", anchor{"Go to this account", accountPath})
	c.Email = session.Email
	return &auth.Refusal{Code: auth.Conflict, Detail: "That form was for another account. This browser has since signed in to this one."}
}
