package web

import (
	"net/http"
	"net/url"
	"slices"
	"strings"
	"unicode/utf8"
)

// ReturnAddress returns an absolute URL to send a browser to after sign-in, or "" if the one asked for is not on
// this origin or an allowed one.
func (e *Edge) ReturnAddress(asked string) string {
	// Browsers read a backslash as a slash, and net/url does not.
	target, err := e.origin.Parse(asked)
	if asked == "" || err != nil || target.User != nil || strings.Contains(asked, `\`) {
		return ""
	}
	// Escape the host before comparing. Lower-casing the raw host would turn İ into i, a different host to a browser.
	origin := (&url.URL{Scheme: target.Scheme, Host: target.Host}).String()
	same := func(known string) bool { return strings.EqualFold(known, origin) }
	if !same(e.origin.String()) && !slices.ContainsFunc(e.allowed, same) {
		return ""
	}
	return target.String()
}

// LinkReturnAddress is ReturnAddress for an address that a mailed link will keep, which must be short, valid text.
func (e *Edge) LinkReturnAddress(asked string) string {
	const longest = 2048 // The table latch.mail refuses a longer one.
	if address := e.ReturnAddress(asked); len(address) <= longest && utf8.ValidString(address) {
		return address
	}
	return ""
}

// AllowedOrigins are the other origins whose pages may call the server, and be returned to.
func (e *Edge) AllowedOrigins() []string { return slices.Clone(e.allowed) }

// Share lets the scripts of allowed origins call a JSON route with the browser's cookies.
func (e *Edge) Share(next http.Handler) http.Handler {
	if len(e.allowed) == 0 {
		return next
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Add("Vary", "Origin")
		if origin := r.Header.Get("Origin"); slices.Contains(e.allowed, origin) {
			header.Set("Access-Control-Allow-Origin", origin)
			header.Set("Access-Control-Allow-Credentials", "true")
			header.Set("Access-Control-Expose-Headers", "Retry-After, RateLimit, RateLimit-Policy")
			if r.Method == http.MethodOptions {
				header.Set("Access-Control-Allow-Headers", "Authorization, Content-Type")
				w.WriteHeader(http.StatusNoContent)
				return
			}
		}
		next.ServeHTTP(w, r)
	})
}
