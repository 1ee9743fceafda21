package pages

import (
	"bytes"
	"cmp"
	"embed"
	"encoding/base64"
	"html/template"
	"net/http"
	"strings"
	"time"

	"github.com/pglatch/pglatch/internal/browsername"
)

//go:embed templates
var templateFiles embed.FS

var templates = template.Must(template.New("").Funcs(template.FuncMap{
	"browserName": browsername.ForPage,
	"passkeyID":   base64.RawURLEncoding.EncodeToString,
	"dateAndTime": func(t time.Time) string { return t.UTC().Format("2 Jan 2006, 15:04 UTC") },
	"png": func(image []byte) template.URL {
		return template.URL("data:image/png;base64," + base64.StdEncoding.EncodeToString(image))
	},
}).ParseFS(templateFiles, "templates/*.html"))

// answer returns the redirect or the page. A redirect may be kept for a second click, so it must not refer to c.
func (s *site) answer(c *call, status int) http.Handler {
	next, cookies, policy := c.next, c.cookies.Values("Set-Cookie"), s.contentPolicy(c.Enrolment != nil)
	var body http.Handler
	if next != "" {
		body = http.RedirectHandler(next, http.StatusSeeOther)
	} else {
		body = s.draw(c, status)
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", policy)
		// strict-origin keeps a link's token out of Referer, which same-origin would not. no-referrer would make a
		// form's Origin "null", which the cross-origin check refuses.
		header.Set("Referrer-Policy", "strict-origin")
		for _, cookie := range cookies {
			header.Add("Set-Cookie", cookie)
		}
		body.ServeHTTP(w, r)
	})
}

func (s *site) draw(c *call, status int) http.Handler {
	c.Service, c.Brand, c.Action, c.FormID = s.auth.Name, s.brand, cmp.Or(c.Action, c.URL.Path), c.formID()
	if c.isSignedIn() {
		c.AccountID, c.AfterSignOut = c.session.AccountID.String(), s.appToReturnTo(c)
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var body bytes.Buffer
		if err := templates.ExecuteTemplate(&body, c.template+".html", &c.view); err != nil {
			s.auth.Log.Error("a page could not be drawn", "route", r.Pattern, "error", err)
			http.Error(w, "This page could not be shown.", http.StatusInternalServerError)
			return
		}
		header := w.Header()
		header.Set("Content-Type", "text/html; charset=utf-8")
		if status == http.StatusUnauthorized {
			header.Set("WWW-Authenticate", "Bearer")
		}
		w.WriteHeader(status)
		_, _ = body.WriteTo(w) // Only a client that has gone makes this fail.
	})
}

func (s *site) contentPolicy(hasQR bool) string {
	images := "'self'"
	if hasQR {
		images += " data:"
	}
	// List the allowed origins, because browsers also apply form-action to the redirect that follows a form.
	targets := strings.Join(append([]string{"'self'"}, s.edge.AllowedOrigins()...), " ")
	return "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src " + images +
		"; form-action " + targets + "; frame-ancestors 'none'; base-uri 'none'"
}
