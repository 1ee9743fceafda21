package console_test

import (
	"net/url"
	"path"
	"strings"
	"testing"

	"github.com/pglatch/pglatch/internal/console"
	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/pgtest"
)

func TestAnyOtherExposureIsRefusedAtStart(t *testing.T) {
	t.Parallel()
	db := pgtest.New(t)
	const loopback, header = "127.0.0.1:0", "Remote-Email"
	proxy := []string{"127.0.0.1"}
	for _, c := range []struct {
		config console.Config
		role   pgtest.Role
		want   string
	}{
		{console.Config{Listen: ":0"}, pgtest.Admin, "stays on loopback"},
		{console.Config{Listen: "0.0.0.0:0"}, pgtest.Admin, "stays on loopback"},
		{console.Config{Listen: "[::]:0"}, pgtest.Admin, "stays on loopback"},
		{console.Config{Listen: ""}, pgtest.Admin, "stays on loopback"},
		{console.Config{Listen: loopback, PublicURL: "https://console.example.com"}, pgtest.Admin, "stays on loopback"},
		{console.Config{Listen: loopback, OperatorHeader: header}, pgtest.Admin, "go together"},
		{console.Config{Listen: loopback, TrustedProxies: proxy}, pgtest.Admin, "go together"},
		{console.Config{Listen: loopback, OperatorHeader: header, TrustedProxies: []string{"0.0.0.0/0"}}, pgtest.Admin, "list only your proxies"},
		{console.Config{Listen: loopback, OperatorHeader: "Remote Email", TrustedProxies: proxy}, pgtest.Admin, "not the name of a header"},
		{console.Config{Listen: loopback, OperatorHeader: header, TrustedProxies: proxy, PublicURL: "console"}, pgtest.Admin, "not a URL"},
		{console.Config{Listen: loopback}, pgtest.App, "needs latch_monitor"},
	} {
		if _, err := console.Listen(t.Context(), db.Pool(c.role), c.config); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%+v as %s: got %v, want %q", c.config, c.role, err, c.want)
		}
	}
}

func TestALinkAdmitsOneBrowser(t *testing.T) {
	t.Parallel()
	db, printed := pgtest.New(t), make(chan string, 5)
	v := start(t, db, pgtest.Admin, console.Config{OnNewLink: func(link string) { printed <- link }})

	// Neither a preview nor a POST without the cookie spends it, and neither sees a page.
	preview := v.another()
	preview.get("bans").shows(200, "Open the console").lacks("Bans")
	v.another().post("enter", nil).shows(200, "Open the console")
	v.enter()
	again := v.post("enter", nil).shows(200, "Overview")
	check.Equal(t, "cookies set after the button", len(again.Request.Response.Cookies()), 0)
	v.get("").shows(200, "Overview")

	for _, stranger := range []*visitor{preview, v.another()} {
		stranger.get("bans").shows(403, "This link has been used")
		stranger.post("begin-siege", url.Values{"once": {"x"}, "term": {"1h"}}).shows(403)
	}
	check.Equal(t, "sieges", db.Count("latch.sieges"), 0)
	check.Equal(t, "links printed unasked", len(printed), 0)

	// Someone who has lost the cookie gets a new link in the terminal, and not in the reply.
	second := v.another()
	asked := second.post("enter", nil).shows(403, "in the terminal")
	second.post("enter", nil)
	check.Equal(t, "links printed", len(printed), 1)
	second.base = <-printed
	asked.lacks(path.Base(second.base))
	second.enter()
	v.get("bans").shows(200, "No network is banned")

	// No other path is sent the cookie, so no other port of this host is.
	root, err := again.Request.URL.Parse("/")
	check.NoError(t, err)
	check.Equal(t, "cookies for /", len(v.client.Jar.Cookies(root)), 0)
	v.base = root.String()
	for _, name := range []string{"", "bans", "AAAAAAAAAAAAAAAAAAAAAAAAAA/bans"} {
		v.get(name).shows(403, "Use the printed link")
	}
}

func TestAForeignHostOrOriginIsRefused(t *testing.T) {
	t.Parallel()
	db := pgtest.New(t)
	byLink := entered(t, db, pgtest.Admin)
	byProxy := start(t, db, pgtest.Admin, console.Config{OperatorHeader: "Remote-Email", TrustedProxies: []string{"127.0.0.1"}})
	for _, v := range []*visitor{byLink, byProxy} {
		for _, host := range []string{"rebound.example", "localhost.example:8081", "127.0.0.1.example", "192.0.2.1"} {
			v.get("bans", "Remote-Email", "ops", "Host", host).shows(403, "host name")
		}
		form := v.form("begin-siege", "", "Remote-Email", "ops")
		for _, foreign := range [][2]string{
			{"Sec-Fetch-Site", "cross-site"}, {"Sec-Fetch-Site", "same-site"}, {"Origin", "http://127.0.0.1:1"}, {"Origin", "null"},
		} {
			v.post("begin-siege", form, "Remote-Email", "ops", foreign[0], foreign[1]).shows(403, "other sites")
		}
		policy := v.get("", "Remote-Email", "ops").Header.Get("Content-Security-Policy")
		if !strings.HasPrefix(policy, "default-src 'none'") || strings.Contains(policy, "unsafe") {
			t.Errorf("the content policy is %q", policy)
		}
	}
	check.Equal(t, "actions", db.Count("latch.sieges"), 0)
}

func TestTheOperatorIsBelievedOnlyFromAProxy(t *testing.T) {
	t.Parallel()
	db := pgtest.New(t)
	const header, name = "Remote-Email", "ops@example.com"

	direct := start(t, db, pgtest.Admin, console.Config{OperatorHeader: header, TrustedProxies: []string{"192.0.2.1"}})
	direct.get("", header, name, "X-Forwarded-For", "192.0.2.1").shows(403, "only its sign-in proxy")

	v := start(t, db, pgtest.Admin, console.Config{OperatorHeader: header, TrustedProxies: []string{"127.0.0.1"}})
	for _, headers := range [][]string{nil, {header, " "}, {header, "forged", header, name}, {header, "\xff"}, {header, strings.Repeat("a", 321)}} {
		v.get("", headers...).shows(403, "Sign in first")
	}
	v.act("begin-siege", "a drill", header, name).shows(200, "The siege has begun", name)
	entered(t, db, pgtest.Admin).act("end-siege", "", header, "forged").shows(200, "The siege has ended")
	check.Equal(t, "the admin log", pgtest.Value[string](db, pgtest.Monitor,
		"SELECT string_agg(concat_ws('/', action, operator, reason), ' ' ORDER BY at) FROM latch.admin_log WHERE action ~ 'siege'"),
		"begin_siege/ops@example.com/a drill end_siege")
}

func TestAProxyMayPassOnItsPublicHost(t *testing.T) {
	t.Parallel()
	v := start(t, pgtest.New(t), pgtest.Admin, console.Config{
		OperatorHeader: "Remote-User", TrustedProxies: []string{"127.0.0.0/8"}, PublicURL: "https://console.example.com"})
	v.get("bans", "Remote-User", "ops", "Host", "Console.example.com").shows(200, "No network is banned")
	v.get("bans", "Remote-User", "ops", "Host", "example.com").shows(403, "host name")
	// A proxy that rewrites Host still passes on the browser's Origin.
	v.act("begin-siege", "", "Remote-User", "ops", "Origin", "https://console.example.com").shows(200, "The siege has begun")
}
