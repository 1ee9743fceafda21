package flows

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/pglatch/pglatch/internal/server"
	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/pgtest"
	"github.com/pglatch/pglatch/internal/test/servertest"
)

const (
	loginOrigin  = "https://login.x.test"
	appOrigin    = "https://app.x.test"
	domainCookie = "__Secure-latch_auth"
	hostCookie   = "__Host-" + sessionCookie
)

func besideAnApp(c *server.Config) {
	c.PublicURL, c.AllowedOrigins = loginOrigin, []string{appOrigin, "http://plain.x.test", "https://app.y.test"}
}

func guardingAnApp(c *server.Config) {
	besideAnApp(c)
	c.CookieDomain = ".X.test"
}

// atTheApp is what a proxy sends for a browser at the app's host, which has only these domain cookies.
func (s *site) atTheApp(cookies ...string) *servertest.Browser {
	proxy := s.Browser()
	proxy.Header.Set("Cookie", domainCookie+"="+strings.Join(cookies, "; "+domainCookie+"="))
	return proxy
}

func TestAuthNamesTheAccountOfEitherCookie(t *testing.T) {
	t.Parallel()
	s := newSite(t, guardingAnApp)
	for email, want := range map[string]string{ada: ada, "zoë%41+{x}@x.test": "zo%C3%AB%2541+{x}@x.test"} {
		id := servertest.AddAccount(s.DB, email, right)
		owner := s.Browser()
		owner.Login(email, right).Expect(200, "")
		sameHost := s.Browser()
		sameHost.SetCookie(hostCookie, owner.Cookie(hostCookie))
		for _, proxy := range []*servertest.Browser{sameHost, s.atTheApp(owner.Cookie(domainCookie))} {
			proxy.Bearer = "the app's own token"
			reply := proxy.Get("/auth").Expect(200, "")
			check.Equal(t, "Remote-User", reply.Header.Get("Remote-User"), id.String())
			check.Equal(t, "Remote-Email", reply.Header.Get("Remote-Email"), want)
			check.Equal(t, "Cache-Control", reply.Header.Get("Cache-Control"), "no-store")
		}
	}
}

func TestTheDomainCookieIsGoodForAuthAloneAndNothingElseStandsInForIt(t *testing.T) {
	t.Parallel()
	s := newSite(t, guardingAnApp)
	owner := s.Browser()
	signIn := owner.Login(bob, right).Expect(200, "")
	value := owner.Cookie(domainCookie)
	for _, cookie := range (&http.Response{Header: signIn.Header}).Cookies() {
		check.Equal(t, cookie.Name+" is for the domain", cookie.Domain == "x.test", cookie.Name == domainCookie)
		check.Equal(t, cookie.Name+" is guarded", cookie.Secure && cookie.HttpOnly && cookie.SameSite == http.SameSiteLaxMode, true)
	}

	asSession, asBearer := s.Browser(), s.Browser()
	asSession.SetCookie(hostCookie, value)
	asBearer.Bearer = value
	for _, app := range []*servertest.Browser{s.atTheApp(value), asSession, asBearer} {
		app.Get("/me").Expect(401, "UNAUTHENTICATED")
		app.Post("/token", nil).Expect(401, "UNAUTHENTICATED")
		app.Post("/logout", nil).Expect(401, "UNAUTHENTICATED")
		app.Get("/account").Expect(303, "")
	}
	s.atTheApp(value).Get("/auth").Expect(200, "")

	asBearer.Bearer = signIn.Text("accessToken")
	asBearer.Get("/auth").Expect(401, "")
	stored := pgtest.Value[[]byte](s.DB, pgtest.Owner, "SELECT token_hash FROM latch.sessions")
	unsigned := base64.RawURLEncoding.EncodeToString(append(stored, make([]byte, sha256.Size)...))
	s.atTheApp(unsigned, owner.Cookie(hostCookie)).Get("/auth").Expect(401, "")

	s.Start(besideAnApp)
	s.atTheApp(value).Get("/auth").Expect(401, "")
}

func TestTheDomainCookieEndsWithItsSession(t *testing.T) {
	t.Parallel()
	s := newSite(t, guardingAnApp)
	admin := func(call string) func(*servertest.Browser) {
		return func(*servertest.Browser) { s.DB.Exec(pgtest.Admin, "SELECT latch."+call+"($1)", bob) }
	}
	for how, end := range map[string]func(*servertest.Browser){
		"sign-out": func(owner *servertest.Browser) {
			owner.Post("/logout", nil).Expect(204, "")
			check.Equal(t, "the cookie after sign-out", owner.Cookie(domainCookie), "")
		},
		"a new sign-in": func(owner *servertest.Browser) { owner.Login(bob, right).Expect(200, "") },
		"revocation":    admin("end_account_sessions"),
		"disabling":     admin("disable_account"),
		"idleness":      func(*servertest.Browser) { s.DB.Elapse(15 * day) },
		"expiry":        func(*servertest.Browser) { s.DB.Exec(pgtest.Owner, "UPDATE latch.sessions SET expires_at = now()") },
	} {
		owner := s.signedIn()
		app := s.atTheApp(owner.Cookie(domainCookie))
		app.Get("/auth").Expect(200, "")
		end(owner)
		check.Equal(t, "the status after "+how, app.Get("/auth").Status, 401)
		admin("enable_account")(nil)
	}

	owner := s.signedIn()
	copied := s.atTheApp(owner.Cookie(domainCookie))
	change(owner, right, fresh).Expect(204, "")
	copied.Get("/auth").Expect(401, "")
	s.atTheApp(owner.Cookie(domainCookie)).Get("/auth").Expect(200, "")
}

func TestEveryWayOfSigningInSetsTheDomainCookie(t *testing.T) {
	t.Parallel()
	s := newSite(t, guardingAnApp)
	owner, key := s.signedIn(), s.authenticator()
	key.rpID = "login.x.test"
	register(owner, key.create(s.registration(owner))).Expect(201, "")
	app := s.enrol(owner)
	for way, signIn := range map[string]func(*servertest.Browser) servertest.Reply{
		"passkey": func(b *servertest.Browser) servertest.Reply { return s.use(b, key, "") },
		"totp":    func(b *servertest.Browser) servertest.Reply { return step(b, "totp", s.pending(), app.unspent()) },
		"recovery": func(b *servertest.Browser) servertest.Reply {
			return step(b, "recovery", s.pending(), app.recoveryCodes[0])
		},
	} {
		browser := s.Browser()
		signIn(browser).Expect(200, "")
		check.Equal(t, "the status after "+way, s.atTheApp(browser.Cookie(domainCookie)).Get("/auth").Status, 200)
	}

	halfway := s.Browser()
	halfway.Login(bob, right).Expect(403, "SECOND_FACTOR_REQUIRED")
	check.Equal(t, "the cookie before the second step", halfway.Cookie(domainCookie), "")
}

func TestAnOlderSessionGetsTheDomainCookieOnItsNextVisit(t *testing.T) {
	t.Parallel()
	s := newSite(t, besideAnApp)
	owner := s.signedIn()
	owner.Get("/auth").Expect(200, "")
	check.Equal(t, "the cookie without the flag", owner.Cookie(domainCookie), "")

	owner = owner.At(s.Start(guardingAnApp))
	owner.Get("/account").Expect(200, "")
	s.atTheApp(owner.Cookie(domainCookie)).Get("/auth").Expect(200, "")
	check.Equal(t, "cookies set the second time", owner.Get("/me").Header.Get("Set-Cookie"), "")
}

func TestUseOfAnAppKeepsTheSessionWithoutAWriteForEachRequest(t *testing.T) {
	t.Parallel()
	s := newSite(t, guardingAnApp)
	app := s.atTheApp(s.signedIn().Cookie(domainCookie))
	for range 2 {
		s.DB.Elapse(13 * day)
		app.Get("/auth").Expect(200, "")
	}

	lastUse := func() int64 {
		return pgtest.Value[time.Time](s.DB, pgtest.Owner, "SELECT last_used_at FROM latch.sessions").UnixMicro()
	}
	s.DB.Exec(pgtest.Owner, "UPDATE latch.sessions SET last_used_at = now() + interval '1 hour'")
	written, attempts := lastUse(), s.DB.Count("latch.attempt_log")
	servertest.Together(100, func(int) { app.Get("/auth").Expect(200, "") })
	check.Equal(t, "the last use", lastUse(), written)
	check.Equal(t, "attempts", s.DB.Count("latch.attempt_log"), attempts)
}

func TestACookiePlantedBySomeOtherHostDoesNotDisplaceTheOwners(t *testing.T) {
	t.Parallel()
	s := newSite(t, guardingAnApp)
	servertest.AddAccount(s.DB, ada, right)
	owner, other := s.signedIn(), s.Browser()
	other.Login(ada, right).Expect(200, "")
	own, planted := owner.Cookie(domainCookie), other.Cookie(domainCookie)
	named := func(proxy *servertest.Browser) string { return proxy.Get("/auth").Header.Get("Remote-Email") }

	check.Equal(t, "among junk", named(s.atTheApp("a", "", "b", "c", "d", own, own, "e")), bob)
	s.atTheApp(planted, own).Get("/auth").Expect(403, "")
	s.atTheApp(own, planted).Get("/auth?redirect=true").Expect(403, "")
	owner.SetCookie(domainCookie, planted)
	check.Equal(t, "beside the session cookie", named(owner), bob)
	other.Post("/logout", nil).Expect(204, "")
	check.Equal(t, "beside an ended one", named(s.atTheApp(planted, own)), bob)
}

func TestAuthSendsAStrangerToSignInAndBackOnlyToAnAllowedOrigin(t *testing.T) {
	t.Parallel()
	s := newSite(t, guardingAnApp)
	back := func(address string) string { return "?return=" + url.QueryEscape(address) }
	for asked, want := range map[string]string{
		"":                                     "",
		appOrigin + "/a%2Fb?q=1%262&r=+":       back(appOrigin + "/a%2Fb?q=1%262&r=+"),
		appOrigin + `/?q=\`:                    back(appOrigin + "/"),
		appOrigin + strings.Repeat("/a", 2000): back(appOrigin + "/"),
		"https://elsewhere.test/":              "?app=not-allowed",
		appOrigin + "@elsewhere.test/":         "?app=not-allowed",
		"https://app.y.test/":                  back("https://app.y.test/") + "&app=no-cookie",
		"http://plain.x.test/":                 back("http://plain.x.test/") + "&app=no-cookie",
	} {
		whole, inParts := s.Browser(), s.Browser()
		whole.Header.Set("X-Original-URL", asked)
		if scheme, rest, given := strings.Cut(asked, "://"); given {
			host, path, _ := strings.Cut(rest, "/")
			inParts.Header = http.Header{"X-Forwarded-Proto": {scheme}, "X-Forwarded-Host": {host}, "X-Forwarded-Uri": {"/" + path}}
		}
		for _, reply := range []servertest.Reply{whole.Get("/auth").Expect(401, ""), inParts.Get("/auth?redirect=true").Expect(302, "")} {
			check.Equal(t, fmt.Sprintf("Location for %.40s", asked), reply.Header.Get("Location"), loginOrigin+"/sign-in"+want)
		}
	}
}

func TestAuthFailsClosed(t *testing.T) {
	t.Parallel()
	s := newSite(t, guardingAnApp)
	app := s.atTheApp(s.signedIn().Cookie(domainCookie))
	s.DB.Exec(pgtest.Owner, "ALTER TABLE latch.sessions RENAME TO out_of_reach")
	reply := app.Get("/auth?redirect=true").Expect(503, "")
	check.Equal(t, "who, or where to", reply.Header.Get("Remote-User")+reply.Header.Get("Location"), "")
}

func TestAuthRedirectsOnlyARequestForAPage(t *testing.T) {
	t.Parallel()
	s := newSite(t, guardingAnApp)
	for name, c := range map[string]struct {
		header http.Header
		status int
	}{
		"a page":                  {http.Header{"Sec-Fetch-Mode": {"navigate"}}, 302},
		"a page over http":        {http.Header{"Accept": {"text/html,*/*;q=0.8"}}, 302},
		"a service worker's page": {http.Header{"Sec-Fetch-Mode": {"same-origin"}, "Accept": {"text/html"}}, 302},
		"curl":                    {http.Header{"Accept": {"*/*"}}, 302},
		"a fetch of HTML":         {http.Header{"Sec-Fetch-Mode": {"cors"}, "Accept": {"text/html"}}, 401},
		"a same-origin fetch":     {http.Header{"Sec-Fetch-Mode": {"same-origin"}, "Accept": {"*/*"}}, 401},
		"an image":                {http.Header{"Sec-Fetch-Mode": {"no-cors"}}, 401},
		"JSON over http":          {http.Header{"Accept": {"application/json, */*"}}, 401},
		"jQuery over http":        {http.Header{"X-Requested-With": {"XMLHttpRequest"}}, 401},
		"a WebSocket":             {http.Header{"Sec-Websocket-Key": {"a"}}, 401},
		"a preflight":             {http.Header{"Access-Control-Request-Method": {"PUT"}}, 401},
	} {
		proxy := s.Browser()
		proxy.Header = c.header
		check.Equal(t, name, proxy.Get("/auth?redirect=true").Status, c.status)
		check.Equal(t, name+" with its path appended", proxy.Get("/auth/orders").Status, c.status)
		check.Equal(t, "the advice for "+name, proxy.Get("/auth").Expect(401, "").Header.Get("Latch-Redirect"), fmt.Sprint(c.status == 302))
	}
}

func TestAuthAnswersAnyMethodWithTheAppsPathAppended(t *testing.T) {
	t.Parallel()
	s := newSite(t, guardingAnApp)
	member, stranger := s.atTheApp(s.signedIn().Cookie(domainCookie)), s.Browser()
	for _, proxy := range []*servertest.Browser{member, stranger} {
		proxy.Header.Set("Host", "app.x.test")
		proxy.Header.Set("Accept", "text/html")
		proxy.Header.Set("Origin", appOrigin)
		proxy.Header.Set("Sec-Fetch-Site", "cross-site")
	}
	for _, method := range []string{"GET", "HEAD", "POST", "DELETE", "OPTIONS", "PROPFIND"} {
		for _, path := range []string{"/", "/some/path?redirect=false&q=%26", "/a%2Fb//c/"} {
			reply := member.Do(method, "/auth"+path, strings.NewReader(strings.Repeat("x", 100_000))).Expect(200, "")
			check.Equal(t, method+" "+path, reply.Header.Get("Remote-Email"), bob)
			reply = stranger.Do(method, "/auth"+path, nil).Expect(302, "")
			check.Equal(t, "the way on", reply.Header.Get("Location"), loginOrigin+"/sign-in?return="+url.QueryEscape(appOrigin+path))
		}
		member.Do(method, "/auth", nil).Expect(200, "")
		stranger.Do(method, "/auth", nil).Expect(401, "")
	}

	// To a proxy, a 200 from any other route would mean "let them in".
	for _, path := range []string{"/auth/../healthz", "/auth/%2e%2e/healthz"} {
		check.Equal(t, path, strings.HasPrefix(stranger.Get(path).Expect(302, "").Header.Get("Location"), loginOrigin+"/sign-in"), true)
	}
	stranger.Get("/authors").Expect(404, "")
	stranger.Header.Set("Host", "elsewhere.test")
	check.Equal(t, "another host", stranger.Get("/auth/").Header.Get("Location"), loginOrigin+"/sign-in?app=not-allowed")
}

func TestAPageThatReloadsItselfForEverIsStillALoop(t *testing.T) {
	t.Parallel()
	s := newSite(t, guardingAnApp)
	owner, signIn := s.signedIn(), "/sign-in?return="+url.QueryEscape(appOrigin+"/")
	owner.Header.Set("Cache-Control", "max-age=0")
	for range 50 {
		owner.Get(signIn).Expect(303, "")
	}
	check.Equal(t, "explained", strings.Contains(string(owner.Get(signIn).Body), "keeps sending you back"), true)
}
