package pages

import (
	"strings"

	"github.com/pglatch/pglatch/db"
)

// How someone who has signed in gets to the return address, or is told why they cannot.

const (
	onwardPath    = "/sign-in/onward"
	wrongHostPath = "/sign-in/wrong-address"
)

// appFaults explain why GET /auth will keep refusing someone, by the key that it adds to the sign-in page's address.
var appFaults = map[string]string{
	"not-allowed": "Signing in will not take you back to the app that sent you here. " +
		"Tell whoever runs it that its origin is missing from --allowed-origins.",
	"no-cookie": "The app that sent you here cannot see that you have signed in. " +
		"Tell whoever runs it that its host is outside --cookie-domain, or lacks https.",
}

// onwardTo is where to redirect for an address that may be an app's. A browser goes by way of a page, because it applies
// form-action to every redirect after a form, and would stop in silence if the app redirected to an unlisted origin.
func (c *call) onwardTo(address string) string {
	if strings.HasPrefix(address, accountPath) || !fromBrowser(c.Request.Request) {
		return address
	}
	return withReturn(onwardPath, address)
}

func (s *site) showOnward(c *call) error {
	returnTo := s.returnAddress(c)
	c.view = view{template: "onward", Title: "One moment", Return: returnTo, Links: []anchor{{"Continue", returnTo}}}
	return nil
}

// greetSignedIn changes the sign-in page for someone who has a session. If they were sent here on their way somewhere,
// they go straight on. Otherwise they may go on, or sign in as someone else.
func (s *site) greetSignedIn(c *call, session db.Session, returns *recentReturns) {
	j := s.journeyOf(c)
	onTheWay := s.edge.ReturnAddress(c.input.Get("return")) != "" && appFaults[c.input.Get("app")] == ""
	sameAccount := !j.switching && (j.email == "" || strings.EqualFold(j.email, session.Email))
	switch {
	case !onTheWay || !sameAccount:
		c.input.Set(switchParameter, "1")
		c.Intro = "You are signed in as " + session.Email + ". To use another account, sign in below."
		c.Links = append([]anchor{{"Stay signed in", j.returnTo}}, c.Links...)
	case returns.looping(session.SessionID, j.returnTo, c.Header):
		c.view = message("The app keeps sending you back",
			anchor{"Try again", j.returnTo}, anchor{"Use another account", withQuery(signInPath, switchParameter, "1")},
			anchor{"Your account", accountPath})
		c.Email = session.Email
		c.Intro = "You are signed in, but the app does not accept it. It may want another account, or cookies that this " +
			"browser blocks. If not, tell whoever runs it."
	default:
		c.next = c.onwardTo(j.returnTo)
	}
}

// atWrongHost reports whether a form came from this server under another name, such as 127.0.0.1 for localhost, where
// its cookie would be of no use. Origin tells, unlike Host, which a proxy may rewrite.
func (s *site) atWrongHost(c *call) bool {
	origin := c.Header.Get("Origin")
	return origin != "" && origin != "null" && s.edge.ReturnAddress(origin) == ""
}

func (s *site) showWrongHost(c *call) error {
	origin := strings.TrimSuffix(s.edge.ReturnAddress("/"), "/")
	c.view = message("Sign in at another address", anchor{"Go to " + origin, origin + s.journeyOf(c).to(signInPath)})
	c.Intro = "You are not signed in yet. Signing in works only at " + origin + ", and you opened this site under another name."
	return nil
}
