package docs

import (
	"io"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/pglatch/pglatch/internal/test/pgtest"
	"github.com/pglatch/pglatch/internal/test/servertest"
)

const (
	// Debian's Python packages are for this interpreter, whatever PATH holds.
	python     = "/usr/bin/python3"
	jdbcDriver = "/usr/share/java/postgresql.jar"
	cookieName = "__Host-device"
)

var languages = []string{"python", "node", "ruby", "php", "java", "go"}

func command(language, program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir = filepath.Join("..", "..", "..", "docs", "examples", language)
	cmd.Env = append(os.Environ(), "PYTHONDONTWRITEBYTECODE=1")
	return cmd
}

// need skips the test unless the program exists and succeeds with these arguments.
func need(t *testing.T, what, language, program string, args ...string) {
	t.Helper()
	if command(language, program, args...).Run() != nil {
		pgtest.Skip(t, "the "+language+" example needs "+what+"; .ci/install-examples installs them on Debian")
	}
}

func needToolchain(t *testing.T, language string) {
	switch language {
	case "python":
		need(t, "Django and psycopg2", language, python, "-c", "import django, psycopg2")
	case "node":
		need(t, "Node and its npm packages", language, "node", "-e", "require('express'), require('pg'), require('cookie-parser')")
	case "ruby":
		need(t, "Rails, Devise, pg and WEBrick", language, "ruby", "-e", "%w[activerecord devise pg webrick].each { gem _1 }")
	case "php":
		need(t, "PHP and pdo_pgsql", language, "php", "--ri", "pdo_pgsql")
	case "java":
		need(t, "a JDK and "+jdbcDriver, language, "javap", "-cp", jdbcDriver, "org.postgresql.Driver")
	}
}

func run(t *testing.T, cmd *exec.Cmd, env ...string) {
	t.Helper()
	cmd.Env = append(cmd.Env, env...)
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, output)
	}
}

// prepare builds one language's demo and returns the command that serves it.
func prepare(t *testing.T, language string, config *pgconn.Config) *exec.Cmd {
	env := []string{
		"PORT=0", "PGHOST=" + config.Host, "PGPORT=" + strconv.Itoa(int(config.Port)),
		"PGDATABASE=" + config.Database, "PGUSER=" + config.User, "PGPASSWORD=" + config.Password,
	}
	var cmd *exec.Cmd
	switch language {
	case "python":
		cmd = command(language, python, "demo.py")
	case "node":
		cmd = command(language, "node", "demo.js")
	case "ruby":
		cmd = command(language, "ruby", "demo.rb")
	case "php":
		run(t, command(language, "php", "demo.php"), env...)
		cmd = command(language, "php", "-S", "127.0.0.1:0", "demo.php")
		env = append(env, "PHP_CLI_SERVER_WORKERS=8")
	case "java":
		classes := t.TempDir()
		run(t, command(language, "javac", "-cp", jdbcDriver, "-d", classes, "Demo.java", "Latch.java"))
		cmd = command(language, "java", "-cp", jdbcDriver+":"+classes, "Demo")
		env = append(env, "PGHOST=127.0.0.1", "PGPORT="+relay(t, config))
	case "go":
		binary := filepath.Join(t.TempDir(), "demo")
		run(t, command(language, "go", "build", "-o", binary, "."))
		cmd = command(language, binary)
	}
	cmd.Env = append(cmd.Env, env...)
	return cmd
}

type app struct{ language, url, logPath string }

var listening = regexp.MustCompile(`(http://127\.0\.0\.1:\d+)\D`)

// start runs a demo as a member of latch_app until the test ends.
func start(t *testing.T, db *pgtest.DB, language string) app {
	config, err := pgconn.ParseConfig(db.URL(pgtest.App))
	if err != nil {
		t.Fatal(err)
	}
	db.Exec(pgtest.Owner, "GRANT CREATE ON SCHEMA public TO "+pgx.Identifier{config.User}.Sanitize())
	cmd := prepare(t, language, config)
	a := app{language: language, logPath: filepath.Join(t.TempDir(), "log")}
	// A file, not a pipe, so that a line is there by the time its reply is.
	log, err := os.OpenFile(a.logPath, os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		t.Fatal(err)
	}
	defer log.Close()
	cmd.Stdout, cmd.Stderr = log, log
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} // PHP forks workers.
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	exited := make(chan struct{})
	go func() {
		_ = cmd.Wait()
		close(exited)
	}()
	t.Cleanup(func() {
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL)
		<-exited
		if log := a.log(t); t.Failed() {
			t.Logf("the end of %s's log:\n%s", language, log[max(0, len(log)-3000):])
		}
	})
	servertest.Eventually(t, language+" listens", func() bool {
		select {
		case <-exited:
			t.Fatalf("%s exited", language)
		default:
		}
		if match := listening.FindStringSubmatch(a.log(t)); match != nil {
			a.url = match[1]
		}
		return a.url != ""
	})
	return a
}

func (a app) log(t *testing.T) string {
	text, err := os.ReadFile(a.logPath)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

type comparisons struct{ stored, dummy int }

// compared returns the hash comparisons that the apps made while do ran.
func compared(t *testing.T, apps []app, do func()) (made comparisons) {
	add := func(sign int) {
		for _, a := range apps {
			log := a.log(t)
			made.stored += sign * strings.Count(log, "compared with the stored hash")
			made.dummy += sign * strings.Count(log, "compared with the dummy hash")
		}
	}
	add(-1)
	do()
	add(1)
	return made
}

type reply struct {
	status           int
	body, retryAfter string
	device           *http.Cookie
}

var client = &http.Client{Timeout: time.Minute, Transport: &http.Transport{DisableKeepAlives: true}}

// post sends a form, and headers as pairs of name and value.
func (a app) post(t *testing.T, path string, form url.Values, headers ...string) reply {
	body := form.Encode()
	if a.language == "ruby" { // Devise nests its fields.
		body = regexp.MustCompile(`\b(email|password)=`).ReplaceAllString(body, "user%5B$1%5D=")
	}
	request, err := http.NewRequest(http.MethodPost, a.url+path, strings.NewReader(body))
	if err != nil {
		t.Error(err)
		return reply{}
	}
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	response, err := client.Do(request)
	if err != nil {
		t.Error(err)
		return reply{}
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	if err != nil {
		t.Error(err)
	}
	r := reply{status: response.StatusCode, body: string(text), retryAfter: response.Header.Get("Retry-After")}
	for _, cookie := range response.Cookies() {
		if cookie.Name == cookieName {
			r.device = cookie
		}
	}
	return r
}

func (a app) login(t *testing.T, email, password string, headers ...string) reply {
	return a.post(t, "/login", url.Values{"email": {email}, "password": {password}}, headers...)
}

func (r reply) expect(t *testing.T, status int) reply {
	t.Helper()
	if r.status != status {
		t.Errorf("got %d %.200q, want %d", r.status, r.body, status)
	}
	return r
}
