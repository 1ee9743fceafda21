package web

import (
	"net/http"
	"net/url"
	"slices"
	"strings"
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
	if e.CookieDomain == "" {
		return nil
	}
	var values []string
	for _, cookie := range r.CookiesNamed(e.domainCookieName()) {
		values = append(values, cookie.Value)
	}
	return values
}

// CookiesReach reports whether a browser sends this URL a cookie that GET /auth accepts. Cookies ignore ports.
func (e *Edge) CookiesReach(target *url.URL) bool {
	if e.secure() && target.Scheme != "https" {
		return false
	}
	host := strings.ToLower(target.Hostname())
	return host == e.origin.Hostname() || e.CookieDomain != "" && InDomain(host, e.CookieDomain)
}

// InDomain reports whether host is the domain or lies under it. Both are in lower case.
func InDomain(host, domain string) bool { return strings.HasSuffix("."+host, "."+domain) }

func (e *Edge) writeCookies(w http.ResponseWriter, before, after *auth.Visit) {
	if after.SessionCookie != before.SessionCookie {
		e.setCookie(w, sessionCookie, after.SessionCookie, time.Until(after.SessionExpires))
	}
	if after.DeviceCookie != before.DeviceCookie {
		e.setCookie(w, deviceCookie, after.DeviceCookie, deviceCookieAge)
	}
	if e.CookieDomain != "" {
		e.writeDomainCookie(w, before, after)
	}
}

// writeDomainCookie keeps the domain cookie in step with the session cookie, and replaces one that is missing.
func (e *Edge) writeDomainCookie(w http.ResponseWriter, before, after *auth.Visit) {
	changed := after.SessionCookie != before.SessionCookie
	var value string
	var age time.Duration
	switch {
	case changed && after.SessionCookie != "":
		value, age = e.DomainCookieFor(after.SessionCookie), time.Until(after.SessionExpires)
	case changed || len(after.DomainCookies) < len(before.DomainCookies):
		// A sign-out. The empty value removes the cookie.
	case after.CookieIsLive:
		// The session's expiry is not known here, so a replacement lasts until the browser closes.
		if value = e.DomainCookieFor(after.SessionCookie); slices.Contains(before.DomainCookies, value) {
			return
		}
	default:
		return
	}
	cookie := e.newCookie(e.domainCookieName(), value, age)
	cookie.Domain = e.CookieDomain
	http.SetCookie(w, cookie)
}

func (e *Edge) setCookie(w http.ResponseWriter, name, value string, age time.Duration) {
	http.SetCookie(w, e.newCookie(e.cookieName(name), value, age))
}

func (e *Edge) newCookie(fullName, value string, age time.Duration) *http.Cookie {
	cookie := &http.Cookie{
		Name: fullName, Value: value, Path: "/", MaxAge: int(age.Seconds()),
		Secure: e.secure(), HttpOnly: true, SameSite: http.SameSiteLaxMode,
	}
	if value == "" {
		cookie.MaxAge = -1
	}
	return cookie
}
