package pages

import (
	"cmp"
	"net/http"
	"net/url"
	"strings"

	"github.com/pglatch/pglatch/internal/auth"
)

const notFoundPath = "/not-found"

// guessedPaths are what people type for a page, some of them JSON routes.
var guessedPaths = map[string]string{
	"/login": signInPath, "/signin": signInPath, "/log-in": signInPath,
	"/register": signUpPath, "/signup": signUpPath,
	"/logout": "/sign-out", "/signout": "/sign-out",
}

// GuideBrowsers serves mux. A browser that opens a path with no page is sent to the one that it meant, or told that
// there is none. Other clients get whatever mux answers.
func GuideBrowsers(mux *http.ServeMux) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodGet || !fromBrowser(r) || hasRoute(mux, r.URL.Path) {
			mux.ServeHTTP(w, r)
			return
		}
		w.Header().Add("Vary", "Accept")
		trimmed := strings.TrimSuffix(r.URL.Path, "/")
		if meant := cmp.Or(guessedPaths[trimmed], trimmed); hasRoute(mux, meant) {
			http.Redirect(w, r, (&url.URL{Path: meant, RawQuery: r.URL.RawQuery}).String(), http.StatusSeeOther)
			return
		}
		lost := r.Clone(r.Context())
		lost.URL.Path, lost.URL.RawPath = notFoundPath, ""
		mux.ServeHTTP(w, lost)
	})
}

// hasRoute reports whether a GET of this exact path has a route other than the one that takes all the rest.
func hasRoute(mux *http.ServeMux, path string) bool {
	_, pattern := mux.Handler(&http.Request{Method: http.MethodGet, URL: &url.URL{Path: path}})
	return strings.TrimSuffix(pattern, "{$}") == "GET "+path
}

// fromBrowser reports whether a person will see the answer as a page.
func fromBrowser(r *http.Request) bool { return strings.HasPrefix(r.Header.Get("Accept"), "text/html") }

func showNotFound(c *call) error {
	c.view = message("Page not found", anchor{"Sign in", signInPath}, anchor{"Your account", accountPath})
	return &auth.Refusal{Code: auth.NotFound, Detail: "There is no page at this address."}
}
