package pages

import (
	"cmp"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/pglatch/pglatch/db"
	"github.com/pglatch/pglatch/internal/auth"
)

// A journey is the return address and email that follow a person from one signed-out page to the next. The pages name
// plain paths, and onJourney adds the journey to their links, forms and redirects. A mailed link keeps it in the
// database, so it also works in another browser.
type journey struct {
	returnTo, email string
	// switching is set for someone who is signed in and wants another account.
	switching bool
}

const switchParameter = "switch"

// journeyPaths are the pages that a journey is passed on to.
var journeyPaths = []string{signInPath, signUpPath, forgotPath, askUnlockPath, checkEmailPath, mailCodePath, wrongHostPath}

// onJourney makes a page pass on the journey that it was given, whether or not it refuses.
func (s *site) onJourney(p page) page {
	passingOn := func(step func(*call) error) func(*call) error {
		if step == nil {
			return nil
		}
		return func(c *call) error {
			err := step(c)
			j := s.journeyOf(c)
			c.view, c.next = j.through(c.view), j.to(c.next)
			return err
		}
	}
	return page{passingOn(p.show), passingOn(p.act)}
}

func (s *site) journeyOf(c *call) journey {
	return journey{returnTo: s.returnAddress(c), email: c.input.Get("email"), switching: c.input.Has(switchParameter)}
}

// resumeJourney takes up the journey that a mailed link kept. Its return address is checked again like any input,
// since its origin may have been taken off the list meanwhile.
func (c *call) resumeJourney(kept db.Link) {
	c.input.Set("email", kept.Email)
	if kept.ReturnTo != nil {
		c.input.Set("return", *kept.ReturnTo)
	}
}

// returnAddress is where the journey ends: a path for the account's own pages, and otherwise an allowed URL.
func (s *site) returnAddress(c *call) string {
	address := s.edge.ReturnAddress(c.input.Get("return"))
	rest, own := strings.CutPrefix(address, s.edge.ReturnAddress(accountPath))
	if own || address == "" {
		return accountPath + rest
	}
	return address
}

// returnForLink is the return address for a mailed link to keep, or "". If the whole address cannot be kept, the
// link still leads into the app: to the same page without its query, or else to the front page.
func (s *site) returnForLink(c *call) string {
	address, err := url.Parse(c.Return)
	if err != nil || c.Return == accountPath {
		return ""
	}
	return cmp.Or(
		s.edge.LinkReturnAddress(c.Return),
		s.edge.LinkReturnAddress(address.ResolveReference(&url.URL{Path: address.Path, RawPath: address.RawPath}).String()),
		s.edge.LinkReturnAddress(address.ResolveReference(&url.URL{Path: "/"}).String()),
	)
}

// through returns the view with the journey in its forms and links.
func (j journey) through(v view) view {
	hidden := map[string]string{"return": j.returnTo}
	if j.switching {
		hidden[switchParameter] = "1"
	}
	maps.Copy(hidden, v.Hidden)
	v.Return, v.Hidden, v.Links = j.returnTo, hidden, slices.Clone(v.Links)
	v.WayIn.URL = j.to(v.WayIn.URL)
	for i := range v.Links {
		v.Links[i].URL = j.to(v.Links[i].URL)
	}
	return v
}

// to adds the journey to the address of a signed-out page, and leaves any other alone.
func (j journey) to(address string) string {
	path, rawQuery, _ := strings.Cut(address, "?")
	query, err := url.ParseQuery(rawQuery)
	if err != nil || !slices.Contains(journeyPaths, path) {
		return address
	}
	if j.returnTo != accountPath {
		query.Set("return", j.returnTo)
	}
	// Anything but an email stays out of addresses, which are logged: it may be a password in the wrong field.
	if auth.LooksLikeEmail(j.email) {
		query.Set("email", strings.TrimSpace(j.email))
	}
	if j.switching {
		query.Set(switchParameter, "1")
	}
	return strings.TrimSuffix(path+"?"+query.Encode(), "?")
}
