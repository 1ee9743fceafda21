package flows

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/servertest"
	"github.com/pglatch/pglatch/internal/web"
)

func TestBadInputIsA400AndCountsNothing(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	bodies := []string{
		``, `{`, `null`, `[]`, `"text"`, `{}`, `{"email":"bob@x.test"}`, `{"password":"p"}`,
		`{"email":"bob@x.test","password":"p"} {}`, strings.Repeat("[", 20000),
	}
	quoted := func(text string) string { return `"` + text + `"` }
	for _, value := range []string{
		`null`, `7`, `["a"]`, `{"a":1}`, `"a\u0000b"`, quoted("a\x00b"), quoted("a\xffb"), `"a\ud800b"`,
		quoted(strings.Repeat("a", 1025)), quoted(strings.Repeat("a", 10000)),
	} {
		bodies = append(bodies, `{"email":`+value+`,"password":"p"}`, `{"email":"bob@x.test","password":`+value+`}`)
	}
	for _, email := range []string{"", "  ", "\u200b", strings.Repeat("a", 321), strings.Repeat("\u0301", 20000)} {
		bodies = append(bodies, `{"email":`+quoted(email)+`,"password":"p"}`)
	}
	for _, body := range bodies {
		if reply := s.Browser().Post("/login", body); reply.Status != 400 || reply.Code() != "INVALID_REQUEST" {
			t.Errorf("%.70q: got %d %s", body, reply.Status, reply.Body)
		}
	}
	check.Equal(t, "compared", s.Compared(), 0)
	check.Equal(t, "attempts stored", s.DB.Count("latch.attempt_log"), 0)
	check.Equal(t, "quotas", s.DB.Count("latch.quotas"), 0)
}

func TestOddHeadersAndCookiesDoNoHarm(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	for _, odd := range []string{"\xff\xfe", "~.~..", strings.Repeat("a.", 1000)} {
		browser := s.from(odd)
		browser.Header.Set("User-Agent", odd)
		browser.Header.Set("Cookie", "latch_session="+odd+"; latch_device="+odd)
		browser.Get("/me").Expect(401, "UNAUTHENTICATED")
		browser.Bearer = odd
		browser.Get("/me").Expect(401, "UNAUTHENTICATED")
		browser.Login(bob, right).Expect(200, "")
	}
}

func TestLongPasswordsAreNotCutShort(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	for email, stem := range map[string]string{"80@x.test": strings.Repeat("p", 79), "1024@x.test": strings.Repeat("é", 1023)} {
		servertest.AddAccount(s.DB, email, stem+"a")
		s.Browser().Login(email, stem+"b").Expect(401, "INVALID_CREDENTIALS")
		s.Browser().Login(email, stem+"a").Expect(200, "")
	}
}

func TestABodyMayBe64KiBAndNoMore(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	body := `{"email":"` + bob + `","password":"` + right + `"}`
	body += strings.Repeat(" ", web.MaxBody-len(body))
	s.Browser().Post("/login", body).Expect(200, "")
	s.Browser().Post("/login", body+" ").Expect(413, "REQUEST_TOO_LARGE")
	chunked := io.MultiReader(strings.NewReader(body + " "))
	s.Browser().Do(http.MethodPost, "/login", chunked).Expect(413, "REQUEST_TOO_LARGE")
	check.Equal(t, "attempts", len(s.Attempts()), 1)
}

func TestUnknownRoutesAndMethods(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	browser := s.Browser()
	browser.Get("/nowhere").Expect(404, "NOT_FOUND")
	browser.Post("/login/nowhere", nil).Expect(404, "NOT_FOUND")
	check.Equal(t, "Allow", browser.Get("/token").Expect(405, "METHOD_NOT_ALLOWED").Header.Get("Allow"), "POST")
	check.Equal(t, "Allow", browser.Do(http.MethodDelete, "/me", nil).Expect(405, "METHOD_NOT_ALLOWED").Header.Get("Allow"), "GET")
}

func TestOtherSitesCannotPost(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	browser := s.Browser()
	browser.Header.Set("Origin", s.Origin)
	browser.Login(bob, right).Expect(200, "")

	for _, header := range []http.Header{
		{"Origin": {"https://other.test"}},
		{"Origin": {"null"}},
		{"Sec-Fetch-Site": {"cross-site"}},
		{"Sec-Fetch-Site": {"same-site"}},
	} {
		browser.Header = header
		browser.Login(bob, right).Expect(403, "CROSS_ORIGIN")
		browser.Post("/token", nil).Expect(403, "CROSS_ORIGIN")
		browser.Post("/logout", nil).Expect(403, "CROSS_ORIGIN")
		check.Equal(t, "CORS", browser.Get("/me").Expect(200, "").Header.Get("Access-Control-Allow-Origin"), "")
	}
	check.Equal(t, "attempts", len(s.Attempts()), 1)
}
