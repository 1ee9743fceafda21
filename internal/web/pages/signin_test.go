package pages_test

import (
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/pglatch/pglatch/internal/test/check"
)

func TestSignInAndOut(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	b := s.open("/")
	check.Equal(t, "a stranger's start", b.at, "/sign-in")
	check.Equal(t, "autofill", attr(b.field("Email"), "autocomplete"), "username webauthn")
	b.signIn(bob, right).shows(200, bob)
	check.Equal(t, "an owner's start", b.open("/").at, "/account")

	b.open("/sign-out").shows(200, "This ends your session")
	check.Equal(t, "sessions after a GET", s.DB.Count("latch.sessions"), 1)
	b.press("Sign out").shows(200, "You are signed out.")
	check.Equal(t, "sessions after a POST", s.DB.Count("latch.sessions"), 0)

	b.open("/account/pin").signIn(bob, right)
	check.Equal(t, "back where the visit began", b.at, "/account/pin")
}

// without returns the page, less an email that it repeats.
func (b *tab) without(email string) string {
	return strings.NewReplacer(email, "", url.QueryEscape(email), "").Replace(string(b.Body))
}

func TestEveryFailedSignInLooksTheSame(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	refusal := func(email, password string) string {
		b := s.open("/sign-in").signIn(email, password).refuses(401, "Password", "")
		check.Equal(t, "the email kept", attr(b.field("Email"), "value"), email)
		return b.without(email)
	}
	usual := refusal("nobody@x.test", wrong)
	for range 6 {
		check.Equal(t, "a wrong password", refusal(bob, wrong), usual)
	}
	check.Equal(t, "the right password when locked", refusal(bob, right), usual)
	check.Equal(t, "compared", s.DB.Count("latch.attempt_log WHERE secret_read AND login = 'bob@x.test'"), 5)
}

func TestTheFormSharesALimitWithTheJSONRoute(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	b := s.open("/sign-in")
	for tries := 0; b.Login(bob, wrong).Status != 429; tries++ {
		if tries > 30 {
			t.Fatal("never limited")
		}
	}
	b.signIn(bob, right).shows(429, "Too many attempts. Try again in 15 minutes.")
	check.Equal(t, "Retry-After is sent", b.Reply.Header.Get("Retry-After") != "", true)
}

func TestReturnAddresses(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	for asked, want := range map[string]string{
		"/account/pin":             "/account/pin",
		app + "/orders?a=1&b=2":    app + "/orders?a=1&b=2",
		"https://other.test/":      "/account",
		"//other.test":             "/account",
		`/\other.test`:             "/account",
		app + ".other.test":        "/account",
		app + "@other.test":        "/account",
		"javascript:location.href": "/account",
	} {
		b := s.open("/sign-in?return=" + url.QueryEscape(asked))
		check.Equal(t, "the passkey button for "+asked, strings.TrimPrefix(attr(b.byID("use-passkey"), "data-return"), s.Origin), want)
		b.post("/sign-in", url.Values{"email": {bob}, "password": {right}, "return": {asked}}.Encode())
		check.Equal(t, "the form for "+asked, b.at, want)
	}
}

func TestSecondStep(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	secret, codes := s.signedIn().addApp()

	b := s.open("/sign-in?return="+app+"/orders").signIn(bob, right).shows(403, "Confirm it’s you")
	check.Equal(t, "a passkey is offered", b.says("Use a passkey"), false)
	check.Equal(t, "the session cookie", b.Cookie("latch_session"), "")
	b.press("Verify", "Code from your app", "abc").refuses(401, "Code from your app", "")
	b.press("Verify recovery code", "Recovery code", "abc").refuses(401, "Recovery code", "")
	check.Equal(t, "the other field is invalid", attr(b.field("Code from your app"), "aria-invalid"), "")
	b.press("Verify", "Code from your app", s.code(secret, 30*time.Second))
	check.Equal(t, "after the code", b.at, app+"/orders")

	step := s.open("/sign-in").signIn(bob, right)
	again := *step
	step.press("Verify recovery code", "Recovery code", codes[0]).shows(200, "9 left")
	again.press("Verify recovery code", "Recovery code", codes[1]).shows(400, "expired or is finished").follow("Start again")
	check.Equal(t, "a GET", s.open("/sign-in/second-step?pendingToken=x").at, "/sign-in")
}

func TestOtherSitesCannotPostForms(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	b := s.signedIn()
	attempts := s.DB.Count("latch.attempt_log")
	for _, origin := range []string{"https://other.test", "null"} {
		b.Browser.Header.Set("Origin", origin)
		for _, path := range []string{"/sign-in", "/sign-out", "/forgot-password", "/account/pin"} {
			b.post(path, url.Values{"email": {bob}, "password": {right}, "pin": {"481516"}}.Encode()).shows(403, "other sites")
		}
	}
	check.Equal(t, "attempts", s.DB.Count("latch.attempt_log"), attempts)
	b.Browser.Header.Set("Origin", s.Origin)
	b.open("/account").press("Sign out").shows(200, "You are signed out.")
}

func TestBadInputCostsNoAttempt(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	b := s.open("/sign-in")
	b.signIn("bob\x00@x.test", right).refuses(400, "Email", "NUL")
	b.signIn(bob, "\xff").refuses(400, "Password", "Unicode")
	b.signIn(bob, strings.Repeat("a", 1025)).refuses(400, "Password", "1,024")
	b.post("/sign-in", "email=%zz").shows(400, "could not be read")
	b.post("/sign-in", strings.Repeat("a", 65<<10)).shows(413, "64 KiB")
	b.post("/sign-in/second-step", "pendingToken=%00").shows(400, "NUL")
	check.Equal(t, "attempts", s.DB.Count("latch.attempt_log"), 0)
}

func TestAssets(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	b := s.open("/sign-in")
	types := map[string]string{}
	for _, node := range b.elements {
		if node.Data != "link" && node.Data != "script" {
			continue
		}
		path, browser := attr(node, "href")+attr(node, "src"), s.Browser()
		reply := browser.Get(path).Expect(200, "")
		types[path], _, _ = strings.Cut(reply.Header.Get("Content-Type"), ";")
		browser.Header.Set("If-None-Match", reply.Header.Get("ETag"))
		browser.Get(path).Expect(304, "")
	}
	check.Equal(t, "stylesheet", types["/assets/latch.css"], "text/css")
	check.Equal(t, "script", types["/assets/latch.js"], "text/javascript")
	check.Equal(t, "icon", types["/assets/icon.svg"], "image/svg+xml")
}
