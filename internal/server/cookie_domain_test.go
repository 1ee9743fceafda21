package server

import (
	"fmt"
	"net/url"
	"strings"
	"testing"
)

func TestACookieDomainMustBeOneThatBrowsersAccept(t *testing.T) {
	for _, c := range []struct{ host, domain, want string }{
		{"login.example.com:8443", " .Example.COM", "example.com <nil>"},
		{"example.co.uk", "example.co.uk", "example.co.uk <nil>"},
		{"login.example.com", "ample.com", "does not cover"},
		{"login.example.com", "app.example.com", "does not cover"},
		{"login.example.com", "com", "public suffix"},
		{"login.example.co.uk", "co.uk", "public suffix"},
		{"login.example.co.uk", "uk", "public suffix"},
		{"mine.github.io", "github.io", "public suffix"},
		{"localhost:8080", "localhost", "public suffix"},
		{"192.0.2.1", "192.0.2.1", "not the address"},
		{"login.example.com", "https://example.com", "must be a domain name"},
		{"login.example.com", "*.example.com", "must be a domain name"},
		{"login.example.com", ".", "must be a domain name"},
	} {
		domain, err := (&Config{CookieDomain: c.domain}).cookieDomain(&url.URL{Scheme: "https", Host: c.host})
		if got := fmt.Sprintf("%s %v", domain, err); !strings.Contains(got, c.want) {
			t.Errorf("%q for %s: got %q, want %q", c.domain, c.host, got, c.want)
		}
	}
}
