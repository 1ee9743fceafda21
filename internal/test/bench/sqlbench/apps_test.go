package sqlbench

import (
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/pglatch/pglatch/internal/test/pgtest"
	"github.com/pglatch/pglatch/internal/test/servertest"
)

const rightPassword = "correct horse battery staple"

// defence is a lockout inside a small web app from testdata.
type defence struct {
	name    string
	command func(b *testing.B, workers int) *exec.Cmd
	forget  string // SQL that forgets every failure.
}

var defences = []defence{
	{"Latch", django("latch"), "TRUNCATE latch.budgets, latch.quotas"},
	{"django-axes", django("django-axes"), "DELETE FROM axes_accessattempt"},
	{"Devise", rails, "UPDATE users SET failed_attempts = 0, locked_at = NULL WHERE failed_attempts > 0"},
}

func absolute(b *testing.B, path string) string {
	path, err := filepath.Abs(path)
	if err != nil {
		b.Fatal(err)
	}
	return path
}

// django finds Latch's package in the checkout, so that is what is measured.
func django(name string) func(*testing.B, int) *exec.Cmd {
	return func(b *testing.B, workers int) *exec.Cmd {
		command := exec.CommandContext(b.Context(), pgtest.Need(b, "gunicorn"),
			"--bind=127.0.0.1:0", "--preload", fmt.Sprint("--workers=", workers),
			"--pythonpath="+absolute(b, "testdata")+","+absolute(b, "../../../../db/clients/python/src"), "django_app")
		command.Env = append(os.Environ(), "DEFENCE="+name, "PYTHONDONTWRITEBYTECODE=1")
		return command
	}
}

func rails(b *testing.B, workers int) *exec.Cmd {
	return exec.CommandContext(b.Context(), pgtest.Need(b, "puma"), "--bind=tcp://127.0.0.1:0", "--preload",
		fmt.Sprint("--workers=", workers), "--threads=1:1", "--environment=production", absolute(b, "testdata/devise_app.ru"))
}

// app is a running defence.
type app struct {
	defence
	workers  int
	db       *pgtest.DB
	url      string
	tally    string // The file that grows by a byte a comparison.
	compared []float64
}

var listening = regexp.MustCompile(`(http://127\.0\.0\.1:\d+)\s`)

func startApp(b *testing.B, d defence, db *pgtest.DB, workers int) *app {
	folder := b.TempDir()
	a := &app{defence: d, workers: workers, db: db, tally: filepath.Join(folder, "comparisons")}
	database, err := pgconn.ParseConfig(db.URL(pgtest.Owner))
	if err != nil {
		b.Fatal(err)
	}
	log, err := os.Create(filepath.Join(folder, "log"))
	if err != nil {
		b.Fatal(err)
	}
	defer log.Close()

	command := d.command(b, workers)
	command.Dir, command.Stdout, command.Stderr = folder, log, log
	command.Env = append(command.Environ(), "COMPARISONS="+a.tally, "RIGHT_PASSWORD="+rightPassword,
		"PGHOST="+database.Host, fmt.Sprint("PGPORT=", database.Port), "PGDATABASE="+database.Database,
		"PGUSER="+database.User, "PGPASSWORD="+database.Password)
	// SIGTERM, so that it stops its workers.
	command.Cancel, command.WaitDelay = func() error { return command.Process.Signal(syscall.SIGTERM) }, time.Minute
	if err := command.Start(); err != nil {
		b.Fatal(err)
	}
	exited := make(chan struct{})
	go func() {
		_ = command.Wait() // It only ever ends by failing or by a signal.
		close(exited)
	}()
	b.Cleanup(func() { <-exited })

	servertest.Eventually(b, d.name+" to listen", func() bool {
		printed, _ := os.ReadFile(log.Name())
		select {
		case <-exited:
			b.Fatalf("%s stopped; .ci/install-bench installs what it needs:\n%s", d.name, printed)
		default:
		}
		if match := listening.FindSubmatch(printed); match != nil {
			a.url = string(match[1])
		}
		return a.url != ""
	})
	return a
}

// Each request has a connection of its own, as it would from a separate client.
var client = &http.Client{Transport: &http.Transport{DisableKeepAlives: true}, Timeout: 2 * time.Minute}

func (a *app) signIn(password string) (status int, err error) {
	return a.signInFrom("192.0.2.1", "ada@example.com", password)
}

// refusals are the statuses with which the apps turn a password down.
var refusals = []int{http.StatusUnauthorized, http.StatusForbidden, http.StatusTooManyRequests}

func (a *app) signInFrom(address, email, password string) (status int, err error) {
	form := url.Values{"user[email]": {email}, "user[password]": {password}}
	request, err := http.NewRequest(http.MethodPost, a.url+"/login", strings.NewReader(form.Encode()))
	if err != nil {
		return 0, err
	}
	request.Header = http.Header{"Content-Type": {"application/x-www-form-urlencoded"}, "X-Forwarded-For": {address}}
	reply, err := client.Do(request)
	if err != nil {
		return 0, err
	}
	return reply.StatusCode, reply.Body.Close()
}

func (a *app) versions(b *testing.B) string {
	reply, err := client.Get(a.url + "/versions")
	if err != nil {
		b.Fatal(err)
	}
	defer reply.Body.Close()
	text, err := io.ReadAll(reply.Body)
	if err != nil || reply.StatusCode != http.StatusOK {
		b.Fatalf("%s's versions: %s, %v", a.name, reply.Status, err)
	}
	return string(text)
}
