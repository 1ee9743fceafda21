package web

import (
	"net/http"
	"time"

	"github.com/pglatch/pglatch/internal/auth"
)

const (
	sessionCookie = "latch_session"
	deviceCookie  = "latch_device"
	// domainCookie goes to every host of --cookie-domain, and is good for GET /auth alone.
	domainCookie = "latch_auth"
	// deviceCookieAge is the longest that browsers allow. The policy decides how long each token in it is valid.
	deviceCookieAge = 400 * 24 * time.Hour
)

func (e *Edge) secure() bool { return e.origin.Scheme == "https" }

// cookieName adds the prefix that stops a sibling domain from planting the cookie, where browsers allow it.
func (e *Edge) cookieName(name string) string {
	if e.secure() {
		return "__Host-" + name
	}
	return name
}

func (e *Edge) cookie(r *http.Request, name string) string {
	cookie, err := r.Cookie(e.cookieName(name))
	if err != nil {
		return ""
	}
	return cookie.Value
}

// domainCookieName cannot use the prefix __Host-, which forbids a Domain.
func (e *Edge) domainCookieName() string {
	if e.secure() {
		return "__Secure-" + domainCookie
	}
	return domainCookie
}

func (e *Edge) domainCookies(r *http.Request) []string {
	var values []string
	for _, cookie := range r.CookiesNamed(e.domainCookieName()) {
		values = append(values, cookie.Value)
	}
	return values
}

func (e *Edge) writeCookies(w http.ResponseWriter, before, after *auth.Visit) {
	if after.SessionCookie != before.SessionCookie {
		e.setCookie(w, sessionCookie, after.SessionCookie, time.Until(after.SessionExpires))
	}
	if after.DeviceCookie != before.DeviceCookie {
		e.setCookie(w, deviceCookie, after.DeviceCookie, deviceCookieAge)
	}
}

func (e *Edge) setCookie(w http.ResponseWriter, name, value string, age time.Duration) {
	cookie := &http.Cookie{
		Name: e.cookieName(name), Value: value, Path: "/", MaxAge: int(age.Seconds()),
		Secure: e.secure(), HttpOnly: true, SameSite: http.SameSiteLaxMode,
	}
	if value == "" {
		cookie.MaxAge = -1
	}
	http.SetCookie(w, cookie)
}
