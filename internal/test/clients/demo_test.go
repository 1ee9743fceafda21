package clients

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/pglatch/pglatch/internal/test/pgtest"
	"github.com/pglatch/pglatch/internal/test/servertest"
)

const (
	// Debian's Python packages are for this interpreter, whatever PATH holds.
	demoPython = "/usr/bin/python3"
	demoJDBC   = "/usr/share/java/postgresql.jar"
)

// A demoKind is one of the programs in docs/examples.
type demoKind struct {
	name, folder string
	// packaged is true if it uses a package of db/clients, and false if it is an example to copy.
	packaged bool
	// probe is a command that succeeds if what the demo needs is installed.
	probe []string
}

var demoKinds = []demoKind{
	{"python", "python", true, []string{demoPython, "-c", "import django, rest_framework, psycopg2"}},
	{"node", "node", true, []string{"node", "-e", "require('express'), require('pg')"}},
	{"better-auth", "node", true, []string{"node", "-e", "import('better-auth')"}},
	{"ruby", "ruby", true, []string{"ruby", "-e", "%w[activerecord devise pg webrick].each { gem _1 }"}},
	{"php", "php", false, []string{"php", "--ri", "pdo_pgsql"}},
	{"java", "java", false, []string{"javap", "-cp", demoJDBC, "org.postgresql.Driver"}},
	{"go", "go", false, []string{"go", "version"}},
}

func (k demoKind) command(t *testing.T, env []string, words ...string) *exec.Cmd {
	cmd := exec.Command(words[0], words[1:]...)
	cmd.Dir = inCheckout(t, "docs", "examples", k.folder)
	cmd.Env = append(append(os.Environ(), "PYTHONDONTWRITEBYTECODE=1", "TRUSTED_PROXIES="), env...)
	return cmd
}

func (k demoKind) need(t *testing.T) {
	t.Helper()
	if probe := k.command(t, nil, k.probe...); probe.Run() != nil {
		pgtest.Skip(t, "the "+k.name+" demo needs `"+probe.String()+"` to succeed; run .ci/install-examples on Debian")
	}
}

// prepare builds the demo and returns the command that serves it.
func (k demoKind) prepare(t *testing.T, db *pgtest.DB, settings []string) *exec.Cmd {
	env := append(append(pgVariables(t, db, pgtest.App), "PORT=0"), settings...)
	run := func(words ...string) {
		cmd := k.command(t, env, words...)
		if output, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%s: %v\n%s", cmd, err, output)
		}
	}
	switch k.name {
	case "python":
		return k.command(t, env, demoPython, "demo.py")
	case "node":
		return k.command(t, env, "node", "demo.js")
	case "better-auth":
		return k.command(t, env, "node", "better-auth.js")
	case "ruby":
		return k.command(t, env, "ruby", "demo.rb")
	case "php":
		run("php", "demo.php")
		return k.command(t, append(env, "PHP_CLI_SERVER_WORKERS=8"), "php", "-S", "127.0.0.1:0", "demo.php")
	case "java":
		classes := t.TempDir()
		run("javac", "-cp", demoJDBC, "-d", classes, "Demo.java", "Latch.java")
		env = append(env, "PGHOST=127.0.0.1", "PGPORT="+demoRelay(t, connectionOf(t, db, pgtest.App)))
		return k.command(t, env, "java", "-cp", demoJDBC+":"+classes, "Demo")
	default:
		binary := filepath.Join(t.TempDir(), "demo")
		run("go", "build", "-o", binary, ".")
		return k.command(t, env, binary)
	}
}

// A demo is a running demoKind.
type demo struct {
	demoKind
	url, logPath string
	db           *pgtest.DB
	// While a file is at holdPath, a hash of the password "slow" does not end.
	holdPath string
}

var demoListening = regexp.MustCompile(`(http://127\.0\.0\.1:\d+)\D`)

// start runs the demo as a member of latch_app until the test ends. Settings are variables, as NAME=value.
func (k demoKind) start(t *testing.T, db *pgtest.DB, settings ...string) demo {
	k.need(t)
	letAppCreateTables(t, db)
	holdPath := filepath.Join(t.TempDir(), "hold")
	a := k.serve(t, k.prepare(t, db, append(settings, "HOLD_FILE="+holdPath)))
	a.db, a.holdPath = db, holdPath
	return a
}

// serve runs a command until the test ends, and returns once it has printed its URL.
func (k demoKind) serve(t *testing.T, cmd *exec.Cmd) demo {
	a := demo{demoKind: k, logPath: filepath.Join(t.TempDir(), "log")}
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
			t.Logf("the end of %s's log:\n%s", a.name, log[max(0, len(log)-3000):])
		}
	})
	servertest.Eventually(t, a.name+" listens", func() bool {
		select {
		case <-exited:
			t.Fatalf("%s exited", a.name)
		default:
		}
		if match := demoListening.FindStringSubmatch(a.log(t)); match != nil {
			a.url = match[1]
		}
		return a.url != ""
	})
	return a
}

func (a demo) log(t *testing.T) string {
	text, err := os.ReadFile(a.logPath)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// demosLogged returns how often the demos have logged a line so far.
func demosLogged(t *testing.T, line string, apps ...demo) (count int) {
	for _, a := range apps {
		count += strings.Count(a.log(t), line)
	}
	return count
}
