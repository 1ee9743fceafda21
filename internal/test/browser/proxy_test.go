package browser

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/network"

	"github.com/pglatch/pglatch/internal/server"
	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/pgtest"
	"github.com/pglatch/pglatch/internal/test/servertest"
)

const (
	latchHost = "login.example.test"
	appHost   = "app.example.test"
	deepLink  = "/reports/a%2Fb?q=fish%20%26%20chips&page=2&sum=1+1&next=%2Fx%3Fy%3D%25"
)

// guarded is an app and Latch, both behind a real proxy.
type guarded struct {
	*site
	app, account string
	// caller is another origin of the same site, whose scripts may use the app.
	caller  string
	client  *http.Client
	backend *httptest.Server
}

// echo is an app that shows what it was sent. Like CGI, it reads an underscore in a header's name as a hyphen.
func echo(w http.ResponseWriter, r *http.Request) {
	got := http.Header{}
	for name, values := range r.Header {
		for _, value := range values {
			got.Add(strings.ReplaceAll(name, "_", "-"), value)
		}
	}
	size, _ := io.Copy(io.Discard, r.Body)
	fmt.Fprintf(w, "%s %s body=%d user=%s email=%s cookies=%s", r.Method, r.RequestURI, size,
		got["Remote-User"], got["Remote-Email"], strings.Join(got["Cookie"], ""))
}

func (p proxy) guard(t *testing.T, host string, options ...func(*server.Config)) *guarded {
	t.Helper()
	pgtest.Need(t, p.program)
	app := httptest.NewServer(http.HandlerFunc(realApp))
	t.Cleanup(app.Close)
	latchFront, appFront := reservePort(t, latchHost), reservePort(t, host)

	g := &guarded{site: &site{servertest.UnstartedSite(t, pgtest.New(t))}, app: "https://" + appFront, backend: app}
	caller := httptest.NewTLSServer(http.HandlerFunc(echo))
	t.Cleanup(caller.Close)
	g.caller = strings.Replace(caller.URL, "127.0.0.1", "caller.example.test", 1)
	g.account = servertest.AddAccount(g.DB, owner, password).String()
	g.Start(slices.Insert(options, 0, func(c *server.Config) {
		c.PublicURL, c.AllowedOrigins = "https://"+latchFront, []string{g.app}
	})...)
	g.client = p.start(t, route{latchFront, strings.TrimPrefix(g.URL, "http://")}, route{appFront, app.Listener.Addr().String()}, g.caller)
	return g
}

func withCookieDomain(c *server.Config) { c.CookieDomain = "example.test" }

func (g *guarded) echoed(method string, size int, cookies string) string {
	return fmt.Sprintf("%s %s body=%d user=[%s] email=[%s] cookies=%s", method, deepLink, size, g.account, owner, cookies)
}

func (g *guarded) signInPage() string {
	return g.Origin + "/sign-in?return=" + url.QueryEscape(g.app+deepLink)
}

// ask sends the app a request through the proxy.
func (g *guarded) ask(method, body string, header http.Header) (*http.Response, string) {
	g.T.Helper()
	return g.askAt(g.app+deepLink, method, body, header)
}

func (g *guarded) askAt(address, method, body string, header http.Header) (*http.Response, string) {
	g.T.Helper()
	request, err := http.NewRequest(method, address, strings.NewReader(body))
	check.NoError(g.T, err)
	request.Header = header
	response, err := g.client.Do(request)
	check.NoError(g.T, err)
	defer response.Body.Close()
	content, err := io.ReadAll(response.Body)
	check.NoError(g.T, err)
	return response, string(content)
}

func TestAnAppBehindAProxyIsReachedBySigningInAndClosedBySigningOut(t *testing.T) {
	for _, p := range proxies {
		for host, options := range map[string][]func(*server.Config){appHost: {withCookieDomain}, latchHost: nil} {
			t.Run(p.program+" at "+host, func(t *testing.T) {
				g := p.guard(t, host, options...)
				b := newBrowser(t, g.Origin, g.app)
				send(b, network.SetCookie, network.SetCookieParams{Name: "theme", Value: "dark", URL: g.app + "/"})
				enter := func() {
					b.arriveAt(g.app + deepLink)
					check.Equal(t, "what the app got", b.read("body"), g.echoed("GET", 0, "theme=dark"))
				}

				b.visit(g.app + deepLink)
				b.arriveAt(g.signInPage())
				b.signIn(password)
				enter()

				send(b, network.DeleteCookies, network.DeleteCookiesParams{Name: "__Secure-latch_auth", Domain: ".example.test"})
				check.Equal(t, "the lost cookie", b.cookie("__Secure-latch_auth"), "")
				b.visit(g.app + deepLink)
				enter()

				b.visit("/account")
				b.signOut()
				check.Equal(t, "the cookie after sign-out", b.cookie("__Secure-latch_auth"), "")
				b.visit(g.app + deepLink)
				b.arriveAt(g.signInPage())
			})
		}
	}
}

func TestAnAppThatSignInCannotLeadToIsExplained(t *testing.T) {
	for flag, option := range map[string]func(*server.Config){
		"--cookie-domain":   func(*server.Config) {},
		"--allowed-origins": func(c *server.Config) { c.AllowedOrigins = nil },
	} {
		t.Run("without "+flag, func(t *testing.T) {
			g := proxies[0].guard(t, appHost, option)
			b := newBrowser(t, g.Origin, g.app)
			b.visit(g.app + deepLink)
			b.see(flag)
			b.signIn(password)
			// The onward page moves on by itself, which would abort a visit that had just begun.
			await[bool](b, "the end of the sign-in", `() => location.pathname !== "/sign-in/onward"`)
			b.visit(g.app + deepLink)
			b.see(flag)
		})
	}
}

func TestAProxyGivesAnAppOnlyLatchsWordAndNoneOfItsCookies(t *testing.T) {
	for _, p := range proxies {
		t.Run(p.program, func(t *testing.T) {
			g := p.guard(t, appHost, withCookieDomain)
			person := g.Browser()
			person.Login(owner, password).Expect(200, "")
			pair := func(name string) string { return name + "=" + person.Cookie(name) }
			session, device, domain := pair("__Host-latch_session"), pair("__Host-latch_device"), pair("__Secure-latch_auth")
			claiming := func(cookies ...string) http.Header {
				return http.Header{
					"Cookie": cookies, "Remote-User": {"admin", "root"}, "Remote-Email": {"admin@example.com"},
					"Remote_User": {"admin"}, "rEMOTE_eMAIL": {"admin@example.com"}, "Authorization": {"Bearer the-apps-own"},
					"X-Original-Url": {g.Origin + "/elsewhere"}, "Origin": {"https://other.test"}, "Sec-Fetch-Site": {"cross-site"},
				}
			}

			for _, method := range []string{"GET", "POST"} {
				response, _ := g.ask(method, "", claiming())
				check.Equal(t, "a stranger's status", response.StatusCode, 302)
				check.Equal(t, "a stranger's way on", response.Header.Get("Location"), g.signInPage())
			}

			for sent, kept := range map[string]string{
				domain:                                  "",
				session + "; " + device + "; " + domain: "",
				"a=1; " + session + "; b=2; " + device + "; c=3; " + domain: "a=1; b=2; c=3",
				domain + "; my_latch_session=1; b=latch_auth=2":             "my_latch_session=1; b=latch_auth=2",
			} {
				_, got := g.ask("GET", "", claiming(sent))
				check.Equal(t, "what the app got", got, g.echoed("GET", 0, kept))
			}
			for _, lines := range [][]string{{device, session}, {session + "; " + device + strings.Repeat("; "+domain, 5)}} {
				_, got := g.ask("GET", "", claiming(lines...))
				check.Equal(t, "what the app got", got, g.echoed("GET", 0, ""))
			}

			_, got := g.ask("POST", strings.Repeat("x", 100_000), claiming(domain))
			check.Equal(t, "a large post from another site", got, g.echoed("POST", 100_000, ""))
		})
	}
}

func TestALongAddressSurvivesAWrongPasswordBehindAProxy(t *testing.T) {
	for _, p := range proxies {
		t.Run(p.program, func(t *testing.T) {
			g := p.guard(t, appHost, withCookieDomain)
			b := newBrowser(t, g.Origin, g.app)
			address := g.app + "/search?q=" + strings.Repeat("a", 2900)
			b.visit(address)
			b.signIn("not the password")
			b.see("Invalid email or password")
			b.signIn(password)
			b.arriveAt(address)
		})
	}
}
