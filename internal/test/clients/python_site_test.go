package clients

import (
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/pgtest"
)

// A pythonSite is testdata/python/libraries, running.
type pythonSite struct {
	demo
}

// pythonStartSite serves a site with these libraries, or skips the test if one is missing. Settings are variables.
func pythonStartSite(t *testing.T, db *pgtest.DB, python string, libraries []string, settings ...string) pythonSite {
	pythonNeed(t, python, "django.db.backends.postgresql.base")
	const findAll = "import importlib.util, sys; sys.exit(not all(map(importlib.util.find_spec, sys.argv[1:])))"
	if exec.Command(python, append([]string{"-c", findAll}, libraries...)...).Run() != nil {
		pgtest.Skip(t, python+" needs "+strings.Join(libraries, ", ")+"; run .ci/clients/python-install on Debian")
	}
	letAppCreateTables(t, db)
	db.SetLoginPolicy("confirm_strangers = false") // Until a check turns it on.
	cmd := exec.Command(python, "-B", filepath.Join("testdata", "python", "libraries", "site_with_libraries.py"))
	cmd.Env = append(os.Environ(), "LIBRARIES="+strings.Join(libraries, " "))
	cmd.Env = append(append(cmd.Env, pgVariables(t, db, pgtest.App)...), settings...)
	site := demoKind{name: "the Django site"}.serve(t, cmd)
	site.db = db
	return pythonSite{site}
}

// ask returns the answer of one of the site's views under /test/.
func (s pythonSite) ask(t *testing.T, question string) string {
	return s.send(t, http.MethodGet, "/test/"+question, "").expect(t, http.StatusOK).body
}

func (s pythonSite) counter(question string) func(*testing.T) int {
	return func(t *testing.T) int {
		count, err := strconv.Atoi(s.ask(t, question))
		check.NoError(t, err)
		return count
	}
}

// A pythonBrowser keeps the site's cookies, and follows no redirect.
type pythonBrowser struct {
	t         *testing.T
	site      pythonSite
	client    *http.Client
	gotDevice bool
}

func (s pythonSite) browser(t *testing.T) *pythonBrowser {
	jar, _ := cookiejar.New(nil) // It returns no error.
	return &pythonBrowser{t: t, site: s, client: &http.Client{
		Jar: jar, Timeout: time.Minute, Transport: demoClient.Transport,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
}

// post sends a form, given as pairs of name and value.
func (b *pythonBrowser) post(path string, fields ...string) string {
	form := url.Values{}
	for i := 0; i < len(fields); i += 2 {
		form.Set(fields[i], fields[i+1])
	}
	return b.read(b.client.PostForm(b.site.url+path, form))
}

func (b *pythonBrowser) postJSON(path, body string) string {
	return b.read(b.client.Post(b.site.url+path, "application/json", strings.NewReader(body)))
}

func (b *pythonBrowser) get(path string) string { return b.read(b.client.Get(b.site.url + path)) }

// read returns a reply's status, redirect and body.
func (b *pythonBrowser) read(response *http.Response, err error) string {
	if err != nil {
		b.t.Error(err)
		return ""
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		b.t.Error(err)
	}
	for _, cookie := range response.Cookies() {
		b.gotDevice = b.gotDevice || cookie.Name == cookieName
	}
	return strconv.Itoa(response.StatusCode) + " " + response.Header.Get("Location") + string(body)
}

func (b *pythonBrowser) answer(seen string) answer {
	return answer{seen: seen, signedIn: b.get("/test/whoami") != "200 ", gotDevice: b.gotDevice}
}
