package pages

import (
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/pglatch/pglatch/internal/auth"
)

// A change that meets a second step waits for it in a sealed cookie. The step returns to the change's own page, with
// the cookie's id in the address, and that page needs only its button pressed. The password is then checked as usual.
const (
	carryOnParameter = "carry-on"
	heldCookie       = "latch_change"
	// heldFor leaves time for the second step, and for saving new recovery codes on the way back.
	heldFor = 10 * time.Minute
	// maxHeld is as much as a browser keeps in one cookie. A larger form has to be typed again.
	maxHeld = 3900
)

type heldChange struct {
	Typed   url.Values
	Expires time.Time
	// SignedInAt is that of the session that the second step replaces.
	SignedInAt time.Time
}

// heldLabel ties a held change to one account and one return address.
func (c *call) heldLabel(path, id string) string {
	return "held change " + c.session.AccountID.String() + " " + path + " " + id
}

// holdChange keeps the form that was posted, and returns the address at which the change carries on.
func (s *site) holdChange(c *call) string {
	// A change can meet the step twice. Its new cookie replaces the old, whose id then names nothing.
	c.input.Del(carryOnParameter)
	id := rand.Text()
	plain, err := json.Marshal(heldChange{Typed: c.input, Expires: time.Now().Add(heldFor), SignedInAt: c.session.SignedInAt})
	sealed := base64.RawURLEncoding.EncodeToString(s.auth.Keys.Seal(plain, c.heldLabel(c.URL.Path, id)))
	if err == nil && len(sealed) <= maxHeld {
		c.setCookie(heldCookie, sealed, heldFor)
	}
	return withQuery(c.Return, carryOnParameter, id)
}

// heldChange returns what was typed on the page at path, to a session that has taken the second step since. Otherwise nil.
func (s *site) heldChange(c *call, path, id string) url.Values {
	sealed, err := base64.RawURLEncoding.DecodeString(s.edge.Cookie(c.Request.Request, heldCookie))
	if err != nil {
		return nil
	}
	plain, err := s.auth.Keys.Open(sealed, c.heldLabel(path, id))
	var held heldChange
	if err != nil || json.Unmarshal(plain, &held) != nil || time.Now().After(held.Expires) {
		return nil
	}
	if !c.session.SignedInAt.After(held.SignedInAt) || !slices.Contains(c.session.Methods, "mfa") {
		return nil
	}
	return held.Typed
}

func (s *site) dropHeldChange(c *call) {
	if s.edge.Cookie(c.Request.Request, heldCookie) != "" {
		c.setCookie(heldCookie, "", 0)
	}
}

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
		c.input.Del(carryOnParameter)
		if c.Method != http.MethodPost {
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

// finishHeld forgets a held change once it is made. After a refusal, such as in an outage, it can be sent again.
func (s *site) finishHeld(c *call, err error) error {
	if err == nil && c.input.Has(carryOnParameter) {
		s.dropHeldChange(c)
	}
	return err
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
