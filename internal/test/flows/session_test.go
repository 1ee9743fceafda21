package flows

import (
	"encoding/json"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/go-jose/go-jose/v4/jwt"

	"github.com/pglatch/pglatch/internal/server"
	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/pgtest"
	"github.com/pglatch/pglatch/internal/test/servertest"
)

type tokenClaims struct {
	jwt.Claims
	Session string   `json:"sid"`
	Methods []string `json:"amr"`
}

// verifiedClaims checks a token as another service would: by the published keys, with a library that did not sign it.
func verifiedClaims(t *testing.T, s *servertest.Server, reply servertest.Reply) tokenClaims {
	t.Helper()
	var keys jose.JSONWebKeySet
	if err := json.Unmarshal(s.Browser().Get("/.well-known/jwks.json").Body, &keys); err != nil {
		t.Fatal(err)
	}
	token, err := jwt.ParseSigned(reply.Text("accessToken"), []jose.SignatureAlgorithm{jose.ES256})
	if err != nil {
		t.Fatalf("%s: %v", reply.Body, err)
	}
	var got tokenClaims
	if err := token.Claims(keys, &got); err != nil {
		t.Fatal(err)
	}
	if err := got.Validate(jwt.Expected{Issuer: s.Origin, AnyAudience: jwt.Audience{s.Origin}}); err != nil {
		t.Fatal(err)
	}
	return got
}

// bearing returns a client that has a reply's access token and no cookie.
func bearing(s *servertest.Server, reply servertest.Reply) *servertest.Browser {
	client := s.Browser()
	client.Bearer = reply.Expect(200, "").Text("accessToken")
	return client
}

func TestATokenVerifiesAndItsReplyStatesItsExpiry(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	before := time.Now()
	reply := s.Browser().Login("BOB@x.test", right)
	after := time.Now()
	got := verifiedClaims(t, s.Server, reply)

	expiry := got.Expiry.Time()
	check.Equal(t, "lifetime", expiry.Sub(got.IssuedAt.Time()), 15*time.Minute)
	check.Equal(t, "expiresAt", reply.Text("expiresAt"), expiry.UTC().Format(time.RFC3339))
	left, err := strconv.Atoi(reply.Text("expiresIn"))
	if err != nil || left > int(expiry.Sub(before).Seconds()) || left < int(expiry.Sub(after).Seconds()) {
		t.Errorf("expiresIn is %q, with %s left", reply.Text("expiresIn"), expiry.Sub(after))
	}
	check.Equal(t, "amr", strings.Join(got.Methods, " "), "pwd")
	check.Equal(t, "Cache-Control", reply.Header.Get("Cache-Control"), "no-store")

	me := bearing(s.Server, reply).Get("/me").Expect(200, "")
	check.Equal(t, "id", me.Text("id"), got.Subject)
	check.Equal(t, "email", me.Text("email"), bob)
}

func TestEachSignInMakesANewSessionAndEndsThePresentedOne(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	browser, copied := s.Browser(), s.Browser()
	first := browser.Login(bob, right)
	copied.SetCookie("latch_session", browser.Cookie("latch_session"))
	copied.Get("/me").Expect(200, "")

	if verifiedClaims(t, s.Server, browser.Login(bob, right)).Session == verifiedClaims(t, s.Server, first).Session {
		t.Error("the session kept its id")
	}
	browser.Get("/me").Expect(200, "")
	copied.Get("/me").Expect(401, "UNAUTHENTICATED")
	bearing(s.Server, first).Get("/me").Expect(401, "UNAUTHENTICATED")
}

func TestOnlyTheCookieRefreshes(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	browser := s.Browser()
	first := browser.Login(bob, right)
	check.Equal(t, "sid", verifiedClaims(t, s.Server, browser.Post("/token", nil)).Session, verifiedClaims(t, s.Server, first).Session)
	bearing(s.Server, first).Post("/token", nil).Expect(401, "UNAUTHENTICATED")
}

func TestLogoutEndsCookieAndTokenButNoOtherSession(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	elsewhere := bearing(s.Server, s.Browser().Login(bob, right))
	browser := s.Browser()
	client := bearing(s.Server, browser.Login(bob, right))
	cookie := browser.Cookie("latch_session")

	browser.Post("/logout", nil).Expect(204, "")
	check.Equal(t, "the cookie afterwards", browser.Cookie("latch_session"), "")
	browser.SetCookie("latch_session", cookie)
	browser.Post("/token", nil).Expect(401, "UNAUTHENTICATED")
	client.Get("/me").Expect(401, "UNAUTHENTICATED")

	elsewhere.Post("/logout", nil).Expect(204, "")
	elsewhere.Post("/logout", nil).Expect(401, "UNAUTHENTICATED")
}

func TestAStaleTokenDoesNotStopItsBrowserSigningOut(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	browser := s.Browser()
	browser.Login(bob, right).Expect(200, "")
	browser.Bearer = "no.longer.valid"
	browser.Post("/logout", nil).Expect(204, "")
	check.Equal(t, "sessions", s.DB.Count("latch.sessions"), 0)
}

func TestASessionEndsWithItsTimeOrItsAccount(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	browser := s.Browser()
	browser.Login(bob, right).Expect(200, "")
	s.DB.Elapse(366 * 24 * time.Hour)
	browser.Get("/me").Expect(401, "UNAUTHENTICATED")

	client := bearing(s.Server, browser.Login(bob, right))
	s.DB.Exec(pgtest.Owner, "UPDATE latch.accounts SET disabled_at = now()")
	browser.Get("/me").Expect(401, "UNAUTHENTICATED")
	client.Get("/me").Expect(401, "UNAUTHENTICATED")
}

func TestCookieAttributesFollowTheOrigin(t *testing.T) {
	t.Parallel()
	for origin, prefix := range map[string]string{"": "", "https://login.x.test": "__Host-"} {
		s := newSite(t, func(c *server.Config) { c.PublicURL = origin })
		browser := s.Browser()
		var names []string
		for _, cookie := range (&http.Response{Header: browser.Login(bob, right).Header}).Cookies() {
			names = append(names, cookie.Name)
			if !cookie.HttpOnly || cookie.Secure != (prefix != "") || cookie.SameSite != http.SameSiteLaxMode ||
				cookie.Path != "/" || cookie.Domain != "" || cookie.MaxAge <= 0 {
				t.Errorf("at %s: %s", s.Origin, cookie)
			}
		}
		check.Equal(t, "cookies", strings.Join(names, " "), prefix+"latch_session "+prefix+"latch_device")
		browser.Get("/me").Expect(200, "")

		if prefix != "" {
			planted := s.Browser()
			planted.SetCookie("latch_session", browser.Cookie(prefix+"latch_session"))
			planted.Get("/me").Expect(401, "UNAUTHENTICATED")
		}
	}
}

func TestRotatingTheSecret(t *testing.T) {
	t.Parallel()
	const fresh = "a newer secret that is also long enough to be accepted"
	with := func(secret string) func(*server.Config) {
		return func(c *server.Config) { c.Secret, c.PublicURL = secret, "https://login.x.test" }
	}
	s := newSite(t, with(servertest.Secret))
	old := s.Server
	both := s.Start(with(fresh + "," + servertest.Secret))
	rotated := s.Start(with(fresh))

	browser := old.Browser()
	early := browser.Login(bob, right)
	verifiedClaims(t, both, early)
	bearing(both, early).Get("/me").Expect(200, "")
	bearing(rotated, early).Get("/me").Expect(401, "UNAUTHENTICATED")
	bearing(rotated, browser.At(both).Post("/token", nil)).Get("/me").Expect(200, "")

	// Sessions and known devices are the database's, so they outlast any secret.
	browser.At(rotated).Get("/me").Expect(200, "")
	guess(t, rotated.Browser(), bob, 5)
	browser.At(rotated).Login(bob, right).Expect(200, "")
}
