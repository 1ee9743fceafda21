package web

import (
	"net/http"
	"strings"
	"time"
)

// The pages keep short-lived cookies of their own, with the same prefix and attributes as the session's.

// Cookie returns a cookie's value, or "".
func (e *Edge) Cookie(r *http.Request, name string) string { return e.cookie(r, name) }

// SetCookie sets a cookie, or deletes it if value is empty.
func (e *Edge) SetCookie(w http.ResponseWriter, name, value string, age time.Duration) {
	e.setCookie(w, name, value, age)
}

// CookiesStarting returns the rest of each cookie's name that starts with prefix, in the order sent.
func (e *Edge) CookiesStarting(r *http.Request, prefix string) (rests []string) {
	for _, cookie := range r.Cookies() {
		if rest, found := strings.CutPrefix(cookie.Name, e.cookieName(prefix)); found {
			rests = append(rests, strings.Clone(rest))
		}
	}
	return rests
}
