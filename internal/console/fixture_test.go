package console_test

import (
	"context"
	"html"
	"io"
	"log/slog"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/pglatch/pglatch/internal/console"
	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/pgtest"
	"github.com/pglatch/pglatch/internal/test/servertest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

// visitor is one browser at a running console. Paths are relative to base.
type visitor struct {
	t      *testing.T
	base   string
	client *http.Client
	log    *servertest.Log
}

// start runs a console as this role, and returns a browser that has not opened its link.
func start(t *testing.T, db *pgtest.DB, role pgtest.Role, config console.Config) *visitor {
	t.Helper()
	log := new(servertest.Log)
	config.Listen, config.Log = "127.0.0.1:0", slog.New(slog.NewTextHandler(log, nil))
	ctx, stop := context.WithCancel(context.Background())
	listening, err := console.Listen(ctx, db.Pool(role), config)
	check.NoError(t, err)
	ended := make(chan error)
	go func() { ended <- listening.Run(ctx) }()
	t.Cleanup(func() {
		stop()
		check.NoError(t, <-ended)
	})
	return (&visitor{t: t, base: listening.Link, log: log}).another()
}

func entered(t *testing.T, db *pgtest.DB, role pgtest.Role) *visitor {
	t.Helper()
	return start(t, db, role, console.Config{}).enter()
}

// another returns a browser with no cookies.
func (v *visitor) another() *visitor {
	jar, err := cookiejar.New(nil)
	check.NoError(v.t, err)
	return &visitor{v.t, v.base, &http.Client{Jar: jar, Transport: &http.Transport{DisableKeepAlives: true}}, v.log}
}

func (v *visitor) enter() *visitor {
	v.t.Helper()
	v.get("").shows(200, "Open the console")
	v.post("enter", nil).shows(200, "Overview")
	return v
}

type reply struct {
	t *testing.T
	*http.Response
	body string
}

// send follows redirects. headers are names and values in turn.
func (v *visitor) send(method, path string, form url.Values, headers ...string) reply {
	v.t.Helper()
	request, err := http.NewRequest(method, v.base+strings.TrimPrefix(path, "./"), strings.NewReader(form.Encode()))
	check.NoError(v.t, err)
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	for i := 0; i < len(headers); i += 2 {
		request.Header.Add(headers[i], headers[i+1])
	}
	if host := request.Header.Get("Host"); host != "" {
		request.Host = host
	}
	response, err := v.client.Do(request)
	check.NoError(v.t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	check.NoError(v.t, err)
	return reply{v.t, response, string(body)}
}

func (v *visitor) get(path string, headers ...string) reply {
	v.t.Helper()
	return v.send(http.MethodGet, path, nil, headers...)
}

func (v *visitor) post(path string, form url.Values, headers ...string) reply {
	v.t.Helper()
	return v.send(http.MethodPost, path, form, headers...)
}

var onceField = regexp.MustCompile(`name="once" value="(\w+)"`)

// form opens an action's page, and fills it in.
func (v *visitor) form(path, reason string, headers ...string) url.Values {
	v.t.Helper()
	page := v.get(path, headers...).shows(200, "Reason")
	return url.Values{"once": {onceField.FindStringSubmatch(page.body)[1]}, "reason": {reason}, "term": {"1h"}}
}

func (v *visitor) act(path, reason string, headers ...string) reply {
	v.t.Helper()
	return v.post(path, v.form(path, reason, headers...), headers...)
}

func (r reply) shows(status int, texts ...string) reply {
	r.t.Helper()
	if r.StatusCode != status {
		r.t.Fatalf("%s: got %d, want %d:\n%s", r.Request.URL, r.StatusCode, status, r.body)
	}
	for _, text := range texts {
		if !strings.Contains(html.UnescapeString(r.body), text) {
			r.t.Errorf("%s lacks %q:\n%s", r.Request.URL, text, r.body)
		}
	}
	return r
}

func (r reply) lacks(texts ...string) reply {
	r.t.Helper()
	for _, text := range texts {
		if strings.Contains(r.body, text) {
			r.t.Errorf("%s has %q:\n%s", r.Request.URL, text, r.body)
		}
	}
	return r
}

// guess makes failed attempts at a login from one address.
func guess(db *pgtest.DB, login, address string, times int) {
	for range times {
		db.Exec(pgtest.App, "SELECT FROM latch.claim_login_attempt($1, $2)", login, address)
	}
}

// stuff has 20 addresses of 203.0.0.0/16 fail at 100 logins, and one of them succeed at each of these.
func stuff(db *pgtest.DB, taken ...string) {
	db.Exec(pgtest.App, `SELECT count(*) FROM generate_series(1, 100) n,
		latch.claim_login_attempt('user' || n, inet '203.0.113.0' + n % 20)`)
	for i, login := range taken {
		attempt := pgtest.Value[string](db, pgtest.App,
			"SELECT attempt::text FROM latch.claim_login_attempt($1, inet '203.0.113.0' + $2::integer)", login, i%20)
		db.Exec(pgtest.App, "SELECT latch.clear_login_attempt($1)", attempt)
	}
}
