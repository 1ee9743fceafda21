package pages_test

import (
	"encoding/base64"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/pglatch/pglatch/internal/server"
	"github.com/pglatch/pglatch/internal/test/check"
)

func TestRecoveryCodesDownloadWithoutAScriptAndSayWhoseTheyAre(t *testing.T) {
	t.Parallel()
	s := newSite(t, func(c *server.Config) { c.SiteName = "Heron Weir" })
	b := s.signedIn().open("/account/recovery-codes").shows(409, "when you set up an authenticator app")
	_, codes := b.addApp()
	link := b.byText("a", "Download")
	check.Equal(t, "the file's name", attr(link, "download"), "Heron Weir recovery codes for "+bob+".txt")
	file, err := base64.StdEncoding.DecodeString(strings.TrimPrefix(attr(link, "href"), "data:text/plain;charset=utf-8;base64,"))
	check.Equal(t, "decoding", err, nil)
	check.Equal(t, "the file", string(file),
		"Recovery codes for "+bob+" at Heron Weir\nEach works once, after your password.\n\n"+strings.Join(codes, "\n")+"\n")
}

func TestTheSetUpKeyIsGroupedAndOpensTheApp(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	b := s.signedIn().follow("Set up authenticator app").press("Continue", "Password", right)
	key := text(b.byID("set-up-key"))
	check.Equal(t, key+" is in groups of four", regexp.MustCompile(`^\w{4}( \w{4}){7}$`).MatchString(key), true)
	link, err := url.Parse(attr(b.byText("a", "Open the app on this device"), "href"))
	check.Equal(t, "parsing", err, nil)
	check.Equal(t, "the scheme", link.Scheme, "otpauth")
	check.Equal(t, "the link's key", link.Query().Get("secret"), strings.ReplaceAll(key, " ", ""))
	b.press("Turn on", "Code from your app", s.code(link.Query().Get("secret"), 0)).shows(200, "Your authenticator app is on.")
}

func TestBackDoesNotOfferCodesThatHaveBeenReplaced(t *testing.T) {
	t.Parallel()
	b := newSite(t).signedIn()
	b.addApp()
	replace := func() string {
		return b.open("/account/recovery-codes").press("Get new codes", "Password", right).shows(200, "Save your recovery codes").at
	}
	older, newer := replace(), replace()
	b.open(older).shows(200, "The codes you have now will stop working.")
	b.open(newer).shows(200, "Save your recovery codes")
}

func TestBackDoesNotOfferCodesThatHaveStoppedWorking(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	b := s.signedIn()
	_, codes := b.addApp()
	b.newTab("/account/app/remove").press("Remove authenticator app", "Password", right)
	check.Equal(t, "after the app's removal", b.reload().shows(404, "no longer shown").says(codes[0]), false)

	_, codes = b.addApp()
	check.Equal(t, "answers for one code", s.DB.Count(`latch.recovery_codes r
		WHERE latch.recovery_codes_are_unused(r.account_id, ARRAY[r.code_hash])
		   OR latch.recovery_codes_are_unused(r.account_id, ARRAY[r.code_hash, r.code_hash])`), 0)
	elsewhere := s.open("/sign-in").signIn(bob, right).press("Verify recovery code", "Recovery code", codes[0])
	b.reload().shows(404, "no longer shown")
	elsewhere.follow("Get new codes").press("Get new codes", "Password", right).reload().shows(200, "Save your recovery codes")
	b.reload().shows(404, "no longer shown")
}
