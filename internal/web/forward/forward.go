// Package forward serves GET /auth, which a proxy asks before it passes a request on to an app.
//
// The proxy may show a refusal to the person, so refusals are plain text. The headers that name the app's URL can come
// from anyone: they only choose where sign-in returns to, among the allowed origins.
package forward

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/pglatch/pglatch/internal/auth"
	"github.com/pglatch/pglatch/internal/web"
)

// longestReturn, once escaped, keeps the reply's headers within the 4 KiB that nginx reads by default.
const longestReturn = 3000

type guard struct {
	auth *auth.Service
	edge *web.Edge
}

// Register adds GET /auth to mux.
func Register(mux *http.ServeMux, front *web.Edge, flows *auth.Service) {
	g := guard{auth: flows, edge: front}
	mux.Handle("GET /auth", front.Handle(g.identify, g.refuse))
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
			w.Header().Set("Location", g.signInPage(guardedURL(r.Header)))
			if r.URL.Query().Get("redirect") == "true" {
				status = http.StatusFound
			} else {
				w.Header().Set("WWW-Authenticate", "Bearer")
			}
		}
		http.Error(w, refusal.Detail, status)
	})
}

// guardedURL returns the URL that the browser asked the proxy for, or "" if the proxy does not say.
func guardedURL(header http.Header) string {
	if whole := header.Get("X-Original-URL"); whole != "" {
		return whole
	}
	scheme, host := header.Get("X-Forwarded-Proto"), header.Get("X-Forwarded-Host")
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
