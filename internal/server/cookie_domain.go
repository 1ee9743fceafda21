package server

import (
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"strings"

	"golang.org/x/net/publicsuffix"

	"github.com/pglatch/pglatch/internal/web"
)

// cookieDomain refuses a --cookie-domain that browsers would silently drop the cookie for.
func (c *Config) cookieDomain(origin *url.URL) (string, error) {
	if c.CookieDomain == "" {
		return "", nil
	}
	domain := strings.TrimPrefix(strings.ToLower(strings.TrimSpace(c.CookieDomain)), ".")
	_, notAddress := netip.ParseAddr(origin.Hostname())
	suffix, _ := publicsuffix.PublicSuffix(origin.Hostname())
	switch {
	case domain == "" || (&http.Cookie{Name: "any", Domain: domain}).Valid() != nil:
		return "", fmt.Errorf("--cookie-domain must be a domain name in ASCII, such as example.com, not %q", c.CookieDomain)
	case notAddress == nil:
		return "", fmt.Errorf("--cookie-domain needs a --public-url with a domain name, not the address %s", origin.Hostname())
	case !web.InDomain(origin.Hostname(), domain):
		return "", fmt.Errorf("--cookie-domain %s does not cover %s, the host of --public-url", domain, origin.Hostname())
	case web.InDomain(suffix, domain):
		return "", fmt.Errorf("--cookie-domain %s is a public suffix, for which browsers keep no cookie: use a domain of your own", domain)
	}
	return domain, nil
}
