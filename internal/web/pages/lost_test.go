package pages_test

import (
	"testing"

	"github.com/pglatch/pglatch/internal/test/check"
)

func TestABrowserAtAPathWithNoPageIsShownTheWay(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	b := s.signedIn()
	b.Browser.Header.Set("Accept", "text/html,application/xhtml+xml,*/*;q=0.8")
	for typed, meant := range map[string]string{
		"/login": "/sign-in", "/signin?email=a": "/sign-in?email=a", "/login/": "/sign-in", "/register": "/sign-up", "/account/": "/account",
	} {
		check.Equal(t, typed, b.open(typed).shows(200, "").at, meant)
	}
	for _, path := range []string{"/nowhere", "/token", "/%2Fother.test/"} {
		b.open(path).shows(404, "Page not found").follow("Your account").shows(200, bob)
	}
	check.Equal(t, "a JSON route", b.Get("/me").Expect(200, "").Text("email"), bob)

	program := s.Browser()
	program.Get("/login").Expect(405, "METHOD_NOT_ALLOWED")
	program.Get("/account/").Expect(404, "NOT_FOUND")
	program.Get("/nowhere").Expect(404, "NOT_FOUND")
}
