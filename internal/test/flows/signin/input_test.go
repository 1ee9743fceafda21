package signin

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/pglatch/pglatch/internal/test/servertest"
	"github.com/pglatch/pglatch/internal/web"
)

func TestBadInputIsA400AndCountsNothing(t *testing.T) {
	t.Parallel()
	db, s := withBob(t)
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
	equal(t, "compared", s.Compared(), 0)
	equal(t, "attempts stored", count(db, "latch.attempt_log"), 0)
	equal(t, "quotas", count(db, "latch.quotas"), 0)
}

func TestOddHeadersAndCookiesDoNoHarm(t *testing.T) {
	t.Parallel()
	_, s := withBob(t)
	for _, odd := range []string{"\xff\xfe", "~.~..", strings.Repeat("a.", 1000)} {
		browser := from(s, odd)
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
	db, s := withBob(t)
	for email, stem := range map[string]string{"80@x.test": strings.Repeat("p", 79), "1024@x.test": strings.Repeat("é", 1023)} {
		servertest.AddAccount(db, email, stem+"a")
		s.Browser().Login(email, stem+"b").Expect(401, "INVALID_CREDENTIALS")
		s.Browser().Login(email, stem+"a").Expect(200, "")
	}
}

func TestABodyMayBe64KiBAndNoMore(t *testing.T) {
	t.Parallel()
	_, s := withBob(t)
	body := `{"email":"` + bob + `","password":"` + right + `"}`
	body += strings.Repeat(" ", web.MaxBody-len(body))
	s.Browser().Post("/login", body).Expect(200, "")
	s.Browser().Post("/login", body+" ").Expect(413, "REQUEST_TOO_LARGE")
	chunked := io.MultiReader(strings.NewReader(body + " "))
	s.Browser().Do(http.MethodPost, "/login", chunked).Expect(413, "REQUEST_TOO_LARGE")
	equal(t, "attempts", len(s.Attempts()), 1)
}

func TestUnknownRoutesAndMethods(t *testing.T) {
	t.Parallel()
	_, s := withBob(t)
	browser := s.Browser()
	browser.Get("/nowhere").Expect(404, "NOT_FOUND")
	browser.Post("/login/nowhere", nil).Expect(404, "NOT_FOUND")
	equal(t, "Allow", browser.Get("/token").Expect(405, "METHOD_NOT_ALLOWED").Header.Get("Allow"), "POST")
	equal(t, "Allow", browser.Do(http.MethodDelete, "/me", nil).Expect(405, "METHOD_NOT_ALLOWED").Header.Get("Allow"), "GET")
}

func TestOtherSitesCannotPost(t *testing.T) {
	t.Parallel()
	_, s := withBob(t)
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
		equal(t, "CORS", browser.Get("/me").Expect(200, "").Header.Get("Access-Control-Allow-Origin"), "")
	}
	equal(t, "attempts", len(s.Attempts()), 1)
}
