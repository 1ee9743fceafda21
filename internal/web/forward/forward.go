// Package forward serves /auth, which a proxy asks before it passes a request on to an app.
//
// The proxy may show a refusal to the person, so refusals are plain text. The headers that name the app's URL can come
// from anyone: they only choose where sign-in returns to, among the allowed origins.
package forward

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/pglatch/pglatch/internal/auth"
	"github.com/pglatch/pglatch/internal/web"
)

const authPath = "/auth"

// longestReturn, once escaped, keeps the reply's headers within the 4 KiB that nginx reads by default.
const longestReturn = 3000

type guard struct {
	auth *auth.Service
	edge *web.Edge
}

// Serve answers /auth and every path under it, and passes other requests to next. Envoy asks with the method of the
// app's request and appends its path, which a ServeMux would clean and redirect.
func Serve(front *web.Edge, flows *auth.Service, next http.Handler) http.Handler {
	g := guard{auth: flows, edge: front}
	answer := front.Handle(g.identify, g.refuse)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != authPath && appendedPath(r) == "" {
			next.ServeHTTP(w, r)
			return
		}
		// The method and body are the app's business. As a bare GET, the question is not refused for its origin or size.
		question := *r
		question.Method, question.Pattern = http.MethodGet, "GET "+authPath
		question.Body, question.ContentLength = http.NoBody, 0
		answer.ServeHTTP(w, &question)
	})
}

// appendedPath returns the app's path and query if the proxy put them after /auth, and otherwise "".
func appendedPath(r *http.Request) string {
	if rest, under := strings.CutPrefix(r.URL.RequestURI(), authPath+"/"); under {
		return "/" + rest
	}
	return ""
}

func (g guard) identify(r *web.Request) (http.Handler, error) {
	session, err := g.auth.ForwardedSession(r.Context(), r.Visit)
	if err != nil {
		return nil, err
	}
	return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Remote-User", session.AccountID.String())
		w.Header().Set("Remote-Email", visibleASCII(session.Email))
	}), nil
}

func (g guard) refuse(r *web.Request, refusal *auth.Refusal, status int) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if refusal.Code == auth.Unauthenticated {
			w.Header().Set("Location", g.signInPage(guardedURL(r.Request)))
			page := opensPage(r.Header)
			// nginx cannot pass a redirect on, so it makes its own when this header says to.
			w.Header().Set("Latch-Redirect", strconv.FormatBool(page))
			// After an appended path the query is the app's, so it cannot be what asks for a redirect.
			if page && (appendedPath(r.Request) != "" || r.URL.Query().Get("redirect") == "true") {
				status = http.StatusFound
			} else {
				w.Header().Set("WWW-Authenticate", "Bearer")
			}
		}
		http.Error(w, refusal.Detail, status)
	})
}

// opensPage reports whether a person may see the answer. A script, an image or a WebSocket has no use for a sign-in page.
func opensPage(header http.Header) bool {
	accept := header.Get("Accept")
	takesHTML := strings.Contains(accept, "text/html")
	switch header.Get("Sec-Fetch-Mode") {
	case "navigate":
		return true
	case "same-origin":
		return takesHTML // A service worker may fetch a page on the browser's behalf.
	case "":
		// Browsers leave that header out over plain http, and some do for a WebSocket.
		scripted := cmp.Or(header.Get("X-Requested-With"), header.Get("Sec-WebSocket-Key"), header.Get("Access-Control-Request-Method"))
		return takesHTML || scripted == "" && (accept == "" || accept == "*/*")
	default:
		return false
	}
}

// guardedURL returns the URL that the browser asked the proxy for, or "" if the proxy does not say.
func guardedURL(r *http.Request) string {
	header := r.Header
	if whole := header.Get("X-Original-URL"); whole != "" {
		return whole
	}
	scheme, host := header.Get("X-Forwarded-Proto"), header.Get("X-Forwarded-Host")
	if path := appendedPath(r); path != "" {
		return cmp.Or(scheme, "https") + "://" + cmp.Or(host, r.Host) + path
	}
	if scheme == "" || host == "" {
		return ""
	}
	return scheme + "://" + host + header.Get("X-Forwarded-Uri")
}

// signInPage returns where to send someone who asked for this URL. If signing in cannot get them into the app, the
// parameter app has the page say why.
func (g guard) signInPage(asked string) string {
	page := g.edge.ReturnAddress("/sign-in")
	if asked == "" {
		return page
	}
	address := g.edge.ReturnAddress(asked)
	if address == "" || len(url.QueryEscape(address)) > longestReturn {
		// The fault may lie after the origin, as a backslash does. Then the app's front page is the next best.
		address = g.edge.ReturnAddress(frontPage(asked))
	}
	target, err := url.Parse(address)
	if address == "" || err != nil {
		return page + "?app=not-allowed"
	}
	page += "?return=" + url.QueryEscape(address)
	if !g.edge.CookiesReach(target) {
		page += "&app=no-cookie"
	}
	return page
}

// frontPage cuts an absolute URL after the slash that follows its host. It returns "" for anything else.
func frontPage(address string) string {
	scheme, rest, absolute := strings.Cut(address, "://")
	host, _, hasPath := strings.Cut(rest, "/")
	if !absolute || !hasPath || len(scheme)+len(host) > longestReturn/3 {
		return ""
	}
	return scheme + "://" + host + "/"
}

// visibleASCII percent-encodes every other byte, and % itself so that no two emails come out alike.
func visibleASCII(text string) string {
	var encoded strings.Builder
	for _, b := range []byte(text) {
		if b <= ' ' || b > '~' || b == '%' {
			fmt.Fprintf(&encoded, "%%%02X", b)
		} else {
			encoded.WriteByte(b)
		}
	}
	return encoded.String()
}
