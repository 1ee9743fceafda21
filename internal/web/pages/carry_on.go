package pages

import (
	"crypto/rand"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/pglatch/pglatch/internal/auth"
)

// When a change needs a second step, what was typed is held in a cookie. The step returns to the change's own page with
// ?carry-on=ID, and that page needs only its button pressed. The held password is then checked as usual.
const (
	carryOnParameter = "carry-on"
	// heldName is the same for every change, so a browser holds only the latest.
	heldName = "change"
	// heldFor leaves time for the second step, and for saving new recovery codes on the way back.
	heldFor = 10 * time.Minute
	// maxHeld is as much as a browser keeps in one cookie. A larger form has to be typed again.
	maxHeld = 3900
)

type heldChange struct {
	Typed url.Values
	// SignedInAt is that of the session that the second step replaces.
	SignedInAt time.Time
}

// heldScope ties a held change to one account and one return address.
func (c *call) heldScope(path, id string) string {
	return c.session.AccountID.String() + " " + path + " " + id
}

// holdChange keeps the form that was posted.
func (s *site) holdChange(c *call) {
	// A change can need the step twice. It then gets a new id.
	c.input.Del(carryOnParameter)
	c.result.HeldID = rand.Text()
	s.held.Put(c.cookies, heldName, c.heldScope(c.URL.Path, c.result.HeldID), heldChange{c.input, c.session.SignedInAt})
}

// heldChange returns what was typed on the page at path, if the session has taken the second step since. Otherwise nil.
func (s *site) heldChange(c *call, path, id string) url.Values {
	held, found := s.held.Get(c.Request.Request, heldName, c.heldScope(path, id))
	if !found || !c.session.SignedInAt.After(held.SignedInAt) || !slices.Contains(c.session.Methods, "mfa") {
		return nil
	}
	return held.Typed
}

func (s *site) dropHeldChange(c *call) { s.held.Drop(c.cookies, c.Request.Request, heldName) }

func heldChangeExpired() error {
	return &auth.Refusal{Code: auth.InvalidToken, Detail: "This change waited too long, or is finished. Start it again."}
}

// carryOn fills in the input from the held change that it names, if it names one.
func (s *site) carryOn(c *call) error {
	if !c.input.Has(carryOnParameter) {
		return nil
	}
	typed := s.heldChange(c, c.URL.Path, c.input.Get(carryOnParameter))
	if typed == nil {
		if !c.submitted {
			c.input.Del(carryOnParameter)
			return nil
		}
		// Refuse here, or the password that this form lacks would count as a wrong one.
		c.view = message("That did not work", anchor{"Start again", c.Return}, backToAccount)
		return heldChangeExpired()
	}
	for name, values := range typed {
		if !c.input.Has(name) {
			c.input[name] = values
		}
	}
	return nil
}

// showHeld leaves the held secrets out of the form, and puts back the rest of what was typed.
func (c *call) showHeld() {
	if !c.input.Has(carryOnParameter) {
		return
	}
	c.Fields = slices.DeleteFunc(c.Fields, func(f field) bool { return f.Type == "password" })
	for i, f := range c.Fields {
		c.Fields[i].Value = strings.ToValidUTF8(c.input.Get(f.Name), "\uFFFD")
	}
	c.Hidden = merged(c.Hidden, map[string]string{carryOnParameter: c.input.Get(carryOnParameter)})
	c.Notice = "Confirmed. What you typed is kept: press “" + c.Button + "” to finish."
}

// leaveSecondStep is the way out of a second step: Cancel in the middle of a change, or else back to the password.
func leaveSecondStep(returnTo string) anchor {
	address, err := url.Parse(returnTo)
	if err == nil && strings.HasPrefix(address.Path, accountPath+"/") && address.Query().Has(carryOnParameter) {
		return anchor{"Cancel", accountPath}
	}
	return anchor{"Start again", withReturn(signInPath, returnTo)}
}
