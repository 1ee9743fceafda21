package flows

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pglatch/pglatch/internal/server"
	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/servertest"
)

func writeFile(t *testing.T, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestTheSiteNameIsTextInPagesMailsAndAuthenticators(t *testing.T) {
	t.Parallel()
	const name = "Café <Tea> & Biscuits"
	s := newSite(t, func(c *server.Config) { c.SiteName = " " + name })
	browser := s.signedIn()

	check.Contains(t, "the page", string(s.Browser().Get("/sign-in").Body), "<title>Sign in · Café &lt;Tea&gt; &amp; Biscuits</title>")
	proof := object{"password": right}
	check.Contains(t, "the app's link", string(browser.Post("/totp/enroll", proof).Expect(200, "").Body), "issuer=Caf%C3%A9%20%3CTea%3E%20%26%20Biscuits")
	check.Contains(t, "the passkey's site", string(browser.Post("/webauthn/register/options", proof).Expect(200, "").Body), `"name":"Café`)
	browser.Post("/password/change", object{"currentPassword": right, "newPassword": name}).Expect(422, "PASSWORD_GUESSABLE")

	s.Browser().Post("/register", object{"email": ada}).Expect(202, "")
	message := s.Mail.Await(ada, 1)
	check.Equal(t, "the subject", message.Subject, "Finish signing up for "+name)
	check.Contains(t, "the HTML", message.HTML, "Café &lt;Tea&gt; &amp; Biscuits")
}

func TestWithoutASiteNameMailIsTitledWithTheHostAlone(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.Browser().Post("/register", object{"email": ada}).Expect(202, "")
	check.Equal(t, "the subject", s.Mail.Await(ada, 1).Subject, "Finish signing up for localhost")
}

func TestPagesLoadTheOperatorsLogoAndStylesheet(t *testing.T) {
	t.Parallel()
	const logo, style = `<svg xmlns="http://www.w3.org/2000/svg"/>`, ":root { --accent: teal }"
	s := newSite(t, func(c *server.Config) {
		c.Logo, c.Stylesheet = writeFile(t, "Logo.SVG", logo), writeFile(t, "ours.css", style)
	})
	page := string(s.Browser().Get("/sign-in").Body)
	for path, want := range map[string][2]string{"/assets/logo": {"image/svg+xml", logo}, "/assets/site.css": {"text/css; charset=utf-8", style}} {
		check.Contains(t, "the page", page, `"`+path+`"`)
		reply := s.Browser().Get(path)
		check.Equal(t, path, [2]string{reply.Header.Get("Content-Type"), string(reply.Body)}, want)
		check.Equal(t, path+" may run no script", reply.Header.Get("Content-Security-Policy"), "script-src 'none'")
	}
}

func TestUnfitBrandingStopsTheServerAndNamesTheFlag(t *testing.T) {
	t.Parallel()
	for want, config := range map[string]server.Config{
		"--site-name must be one line": {SiteName: "Shop\r\nBcc eve"},
		"with no colon":                {SiteName: "Shop: staff"},
		"at most 60 characters":        {SiteName: strings.Repeat("é", 61)},
		"--logo: open":                 {Logo: filepath.Join(t.TempDir(), "missing.png")},
		"ends in .svg or":              {Logo: writeFile(t, "logo.html", "")},
		"is over 1 MiB":                {Stylesheet: writeFile(t, "big.css", strings.Repeat(" ", 1<<20+1))},
	} {
		config.Listen, config.Secret = "127.0.0.1:0", servertest.Secret
		if _, err := server.New(t.Context(), config); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}
