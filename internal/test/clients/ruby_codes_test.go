package clients

import (
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/pgtest"
	"github.com/pglatch/pglatch/internal/test/servertest"
)

var rubyCode = regexp.MustCompile(`\b[0-9A-Z]{4}-[0-9A-Z]{4}-[0-9A-Z]{4}\b`)

// rubyCheckInBrowser serves a stock app as a developer does, with its mail going to files.
func rubyCheckInBrowser(t *testing.T, db *pgtest.DB, app rubyShell) {
	const owner = "owner@example.com"
	pgtest.Need(t, "chromium")
	app.addLine(t, "config/environments/development.rb", "config.action_mailer.delivery_method = :file")
	app.addLine(t, "app/controllers/notes_controller.rb", "before_action :authenticate_user!")
	app.run(t, "bin/rails", "runner", "User.create!(email: '"+owner+"', password: '"+right+"')")
	cmd := exec.Command("bin/rails", "server", "-b", "127.0.0.1", "-p", "0")
	cmd.Dir, cmd.Env = app.dir, append(os.Environ(), app.with("RAILS_ENV=development").env...)
	checkInBrowser(t, db, browserApp{
		name: "rails", url: demoKind{name: "ruby"}.serve(t, cmd).url,
		signInPath: "/users/sign_in", loginField: "user[email]", passwordField: "user[password]",
		protectedPath: "/notes/new?from=mail", protectedText: "New Note", login: owner, key: owner,
		codes: func(*testing.T) []string {
			mails, _ := os.ReadFile(filepath.Join(app.dir, "tmp/mails", owner)) // There is none before the first mail.
			return rubyCode.FindAllString(string(mails), -1)
		},
	})
}

// pages returns a function that posts a form, or gets a page if there is none, and keeps cookies as a browser does.
func (a rubyApp) pages(t *testing.T) func(path string, form url.Values) string {
	jar, err := cookiejar.New(nil)
	check.NoError(t, err)
	client := &http.Client{Jar: jar, Timeout: demoClient.Timeout}
	return func(path string, form url.Values) string {
		method := http.MethodPost
		if form == nil {
			method = http.MethodGet
		}
		request, err := http.NewRequest(method, a.url+path, strings.NewReader(form.Encode()))
		check.NoError(t, err)
		request.Header = http.Header{"Accept": {"text/html"}, "Content-Type": {"application/x-www-form-urlencoded"}}
		response, err := client.Do(request)
		check.NoError(t, err)
		defer response.Body.Close()
		text, err := io.ReadAll(response.Body)
		check.NoError(t, err)
		return response.Status + "\n" + string(text)
	}
}

// expectResumed signs in as a stranger, enters the code that development prints, and expects the app's own answer.
func (a rubyApp) expectResumed(t *testing.T, db *pgtest.DB, path, login, want string) {
	t.Helper()
	open := a.pages(t)
	open("/drain", nil) // Or the code for an earlier lock could be taken for this one.
	liftLimits(db)
	db.Exec(pgtest.Admin, "SELECT latch.forget_login($1)", login)
	db.SetLoginPolicy("confirm_strangers = true")
	defer db.SetLoginPolicy("confirm_strangers = false")
	before := len(a.log(t))
	check.Contains(t, "the page", open(path, url.Values{a.fields[0]: {login}, a.fields[1]: {right}}), "we mailed a code")
	var code string
	servertest.Eventually(t, "the code", func() bool {
		code = rubyCode.FindString(a.log(t)[before:])
		return code != ""
	})
	check.Equal(t, "the app's answer", open("/latch/code", url.Values{"code": {code}}), want)
}
