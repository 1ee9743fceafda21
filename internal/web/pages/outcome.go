package pages

import (
	"bytes"
	"compress/flate"
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/pglatch/pglatch/internal/auth"
	"github.com/pglatch/pglatch/internal/web/once"
)

// A form that ends on a page, such as a refusal or new recovery codes, redirects to that page, so that reload and Back
// never send it again. What the page is to say travels in a sealed cookie, which any server can open. The address
// names the cookie, so each tab has its own.
//
// A browser may keep a page for Back in spite of no-store, so forms.js empties such a page and loads it again. Without
// JavaScript, Back can show it as it was, though its forms no longer act on an account that has signed out.

const (
	outcomeParameter = "outcome"
	outcomeCookie    = "latch_outcome_"
	outcomeIDLength  = 10
	outcomeLifetime  = 15 * time.Minute
	// These bound what outcomes add to the headers of a request and of a reply.
	longestOutcomeAddress = 4096
	largestOutcome        = 1800
	mostOutcomes          = 3
)

// inAddress lists the values of a form that go back in the address, so that the page still works once its outcome has
// expired. Each came from an address in the first place.
var inAddress = []string{"token", "id", "return", carryOnParameter}

type outcome struct {
	Expires            time.Time
	Status, RetryAfter int
	Template           string
	// ShowAgain is true if the page's show is to run on Input, which keeps the page true, and View holds only what the
	// refusal changed. Otherwise View is all of the page.
	ShowAgain bool
	Input     url.Values
	View      snapshot
	// SignedIn is true if the page needs a session that is still live.
	SignedIn bool
}

// A snapshot holds a view's exported fields by name.
type snapshot map[string]json.RawMessage

func (v *view) snapshot() snapshot {
	var fields snapshot
	encoded, err := json.Marshal(v)
	if err == nil {
		err = json.Unmarshal(encoded, &fields)
	}
	if err != nil {
		panic(fmt.Errorf("a view must hold only plain data: %w", err))
	}
	return fields
}

// changesSince returns the fields that differ from an earlier snapshot.
func (v *view) changesSince(earlier snapshot) snapshot {
	changes := snapshot{}
	for name, value := range v.snapshot() {
		if !bytes.Equal(value, earlier[name]) {
			changes[name] = value
		}
	}
	return changes
}

// apply replaces whole fields. Decoding into the view would merge maps, and write through shared pointers.
func (v *view) apply(changes snapshot) error {
	for name, value := range changes {
		field := reflect.ValueOf(v).Elem().FieldByName(name)
		if !field.CanSet() {
			continue // A server of another version drew it.
		}
		field.SetZero()
		if err := json.Unmarshal(value, field.Addr().Interface()); err != nil {
			return err
		}
	}
	return nil
}

// redirectToOutcome leaves the view to be drawn directly only if it is too large for a cookie, which takes
// thousands of characters of input.
func (s *site) redirectToOutcome(c *call, refusal *auth.Refusal, status int) {
	o := outcome{
		Expires: time.Now().Add(outcomeLifetime), Status: status, Template: c.template,
		ShowAgain: refusal != nil && c.shown != nil, SignedIn: c.isSignedIn(),
	}
	if refusal != nil {
		o.RetryAfter = refusal.RetryAfter
	}
	if o.ShowAgain {
		o.Input, o.View = c.inputOnPage(), c.changesSince(c.shown)
	} else {
		o.View = c.changesSince(new(view).snapshot())
	}

	id, query := rand.Text()[:outcomeIDLength], url.Values{}
	for _, name := range inAddress {
		if value := c.input.Get(name); value != "" {
			query.Set(name, value)
		}
	}
	query.Set(outcomeParameter, id)
	sealed := s.sealOutcome(c, query, o)
	if address := c.URL.Path + "?" + query.Encode(); len(sealed) <= largestOutcome && len(address) <= longestOutcomeAddress {
		c.setCookie(outcomeCookie+id, sealed, outcomeLifetime)
		c.next = address
	}
}

// inputOnPage returns the part of the form that show had put on the page, and so no password or code.
func (c *call) inputOnPage() url.Values {
	var shown view
	_ = shown.apply(c.shown) // It is this process's own snapshot.
	input := url.Values{}
	for name := range shown.Hidden {
		if c.input.Has(name) {
			input.Set(name, c.input.Get(name))
		}
	}
	for _, f := range shown.Fields {
		if f.Value != "" && f.Type != "password" {
			input.Set(f.Name, c.input.Get(f.Name))
		}
	}
	return input
}

// outcomeLabel ties an outcome to its address and its session. After a sign-in or a sign-out it no longer opens.
func (c *call) outcomeLabel(query url.Values) string {
	return fmt.Sprintf("page outcome %x", once.Key(c.URL.Path, query.Encode(), c.Visit.SessionCookie))
}

// repeated is what a view tends to repeat from its address. As the compression's dictionary, it makes a long return
// address cost the cookie next to nothing.
func repeated(query url.Values) []byte {
	plain, _ := json.Marshal(query) // Strings always encode.
	return append(plain, query.Encode()...)
}

func (s *site) sealOutcome(c *call, query url.Values, o outcome) string {
	// None of these can fail: the level is valid, the outcome is plain data, and a buffer takes every write.
	var packed bytes.Buffer
	packer, _ := flate.NewWriterDict(&packed, flate.BestCompression, repeated(query))
	_ = json.NewEncoder(packer).Encode(o)
	_ = packer.Close()
	return base64.RawURLEncoding.EncodeToString(s.auth.Keys.Seal(packed.Bytes(), c.outcomeLabel(query)))
}

// openOutcome returns the outcome that the address names, if this browser has it and it still holds.
func (s *site) openOutcome(c *call) (o outcome, found bool) {
	id := c.input.Get(outcomeParameter)
	if id == "" {
		return o, false
	}
	sealed, err := base64.RawURLEncoding.DecodeString(s.edge.Cookie(c.Request.Request, outcomeCookie+id))
	if err != nil {
		return o, false
	}
	packed, err := s.auth.Keys.Open(sealed, c.outcomeLabel(c.input))
	if err != nil {
		return o, false
	}
	err = json.NewDecoder(flate.NewReaderDict(bytes.NewReader(packed), repeated(c.input))).Decode(&o)
	return o, err == nil && time.Now().Before(o.Expires)
}

// showOutcome prepares the page that a form ended on.
func (s *site) showOutcome(c *call, p page, o outcome) (err error) {
	c.outcomeID = c.input.Get(outcomeParameter)
	if o.SignedIn {
		if c.session, err = s.auth.Session(c.Context(), c.Visit); err != nil {
			c.Return = accountPath
			return err
		}
	}
	if o.ShowAgain {
		for name, values := range o.Input {
			c.input[name] = values
		}
		// show sees what it saw the first time.
		c.Request.Request = c.Clone(c.Context())
		c.Method = http.MethodPost
		if err := p.show(c); err != nil {
			return err
		}
	} else {
		c.view = view{}
		if o.Status != http.StatusOK {
			// The page itself was refused, perhaps in an outage. A reload tries it afresh.
			c.setCookie(outcomeCookie+c.outcomeID, "", 0)
		}
	}
	c.template, c.retryAfter = o.Template, o.RetryAfter
	return c.apply(o.View)
}

// formID is random. On an outcome's page it starts with that outcome's id, so that sending the form can drop it.
func (c *call) formID() string { return c.outcomeID + rand.Text() }

// dropOutcomes deletes all outcomes, or else the one that this form was drawn on and the oldest beyond the limit.
func (s *site) dropOutcomes(c *call, all bool) {
	kept := 0
	// Browsers send the oldest cookie first.
	for _, id := range slices.Backward(s.edge.CookiesStarting(c.Request.Request, outcomeCookie)) {
		if len(id) != outcomeIDLength || len(c.cookies) > 4*mostOutcomes {
			continue // No browser got these from here, and they must not grow the reply.
		}
		if all || kept == mostOutcomes-1 || strings.HasPrefix(c.input.Get(once.Field), id) {
			c.setCookie(outcomeCookie+id, "", 0)
		} else {
			kept++
		}
	}
}
