// Package formresult carries the result of a form to the page that the browser is redirected to.
//
// A form is answered with a redirect, so that reload and Back never send it again. Its result travels in an encrypted
// cookie, which any server with the same keys can open. Each result has an id, which names its cookie. Put the id in
// the redirect's address, and each tab keeps its own result.
package formresult

import (
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"
)

const (
	idLength = 10
	// mostDropped bounds the cookies that DropOld deletes, so that a request full of them cannot swell its reply.
	mostDropped = 12
)

// Keys encrypt a value so that it opens only with the same label.
type Keys interface {
	Seal(value []byte, label string) []byte
	Open(sealed []byte, label string) ([]byte, error)
}

// Cookies carries results of type T, which must survive encoding as JSON. It holds no state, and is cheap to copy.
type Cookies[T any] struct {
	Keys Keys
	// Prefix starts each cookie's name, and the result's id ends it.
	Prefix string
	// Path and Secure are the cookies' attributes. They are always HttpOnly and SameSite=Lax.
	Path   string
	Secure bool
	// Lifetime is how long a result can be read.
	Lifetime time.Duration
	// MaxBytes bounds a cookie's value. Browsers keep about 3,900 at most.
	MaxBytes int
}

type envelope[T any] struct {
	Expires time.Time
	Result  T
}

// NewID returns a random id for a result.
func NewID() string { return rand.Text()[:idLength] }

// Put adds a result's cookie to a reply's header. It adds nothing and returns false if the result is too large.
// Get must be given the same scope, which can tie the result to a page, a session or both.
func (c Cookies[T]) Put(reply http.Header, id, scope string, result T) bool {
	plain, err := json.Marshal(envelope[T]{time.Now().Add(c.Lifetime), result})
	if err != nil {
		panic(fmt.Errorf("a form's result must be plain data: %w", err))
	}
	value := base64.RawURLEncoding.EncodeToString(c.Keys.Seal(plain, label(id, scope)))
	if len(value) > c.MaxBytes {
		return false
	}
	c.set(reply, id, value, int(c.Lifetime.Seconds()))
	return true
}

// Get returns a result, if the browser has it, it was put in this scope, and it has not expired.
func (c Cookies[T]) Get(r *http.Request, id, scope string) (result T, found bool) {
	cookie, err := r.Cookie(c.Prefix + id)
	if err != nil {
		return result, false
	}
	sealed, err := base64.RawURLEncoding.DecodeString(cookie.Value)
	if err != nil {
		return result, false
	}
	plain, err := c.Keys.Open(sealed, label(id, scope))
	var opened envelope[T]
	if err != nil || json.Unmarshal(plain, &opened) != nil || time.Now().After(opened.Expires) {
		return result, false
	}
	return opened.Result, true
}

// Take is Get for a result that is shown only once.
func (c Cookies[T]) Take(reply http.Header, r *http.Request, id, scope string) (result T, found bool) {
	c.Drop(reply, r, id)
	return c.Get(r, id, scope)
}

// Drop deletes a result, if the browser has it.
func (c Cookies[T]) Drop(reply http.Header, r *http.Request, id string) {
	if _, err := r.Cookie(c.Prefix + id); err == nil {
		c.set(reply, id, "", -1)
	}
}

// DropOld deletes the result named replaced, and all but the newest keep of the others. It leaves alone any result
// whose id is not as long as those from NewID.
func (c Cookies[T]) DropOld(reply http.Header, r *http.Request, keep int, replaced string) {
	dropped := 0
	// Browsers send the oldest cookie first.
	for _, cookie := range slices.Backward(r.Cookies()) {
		switch id, ours := strings.CutPrefix(cookie.Name, c.Prefix); {
		case !ours || len(id) != idLength:
		case keep > 0 && id != replaced:
			keep--
		case dropped < mostDropped:
			c.set(reply, id, "", -1)
			dropped++
		}
	}
}

func (c Cookies[T]) set(reply http.Header, id, value string, maxAge int) {
	cookie := http.Cookie{
		Name: c.Prefix + id, Value: value, Path: c.Path, MaxAge: maxAge,
		Secure: c.Secure, HttpOnly: true, SameSite: http.SameSiteLaxMode,
	}
	reply.Add("Set-Cookie", cookie.String())
}

func label(id, scope string) string { return fmt.Sprintf("form result %q %q", id, scope) }
