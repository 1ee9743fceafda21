package servertest

import (
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/pglatch/pglatch/internal/test/pgtest"
)

// build keeps one binary for each package under test in the user's cache, where an unchanged one is not linked again.
var build = sync.OnceValues(func() (string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	folder, err := os.Getwd()
	if err != nil {
		return "", err
	}
	path := filepath.Join(cache, "latch-test", fmt.Sprintf("%.8x", sha256.Sum256([]byte(folder))), "latch")
	output, err := exec.Command("go", "build", "-buildvcs=false", "-o", path, "github.com/pglatch/pglatch/cmd/latch").CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("%w\n%s", err, output)
	}
	return path, nil
})

// Binary returns the path of cmd/latch, built once for all of a package's tests.
func Binary(t testing.TB) string {
	t.Helper()
	path, err := build()
	if err != nil {
		t.Fatalf("build latch: %v", err)
	}
	return path
}

// Command prepares the binary to run in an empty folder, with none of Latch's variables but those in env.
// Outside --dev, the breach check is off unless env or args say otherwise.
func Command(t testing.TB, env []string, args ...string) *exec.Cmd {
	t.Helper()
	command := exec.Command(Binary(t), args...)
	command.Dir = t.TempDir()
	if !slices.Contains(args, "--dev") {
		// No test may reach the real range API. A later entry overrides this one.
		env = append([]string{"LATCH_BREACH_SOURCE=off"}, env...)
	}
	command.Env = append(Environment(), env...)
	return command
}

// Environment is the test's own variables without Latch's.
func Environment() []string {
	return slices.DeleteFunc(os.Environ(), func(entry string) bool {
		return strings.HasPrefix(entry, "LATCH_") || strings.HasPrefix(entry, "DATABASE_URL=")
	})
}

// Process is a server that runs as the real binary. Its log has both standard output and standard error.
type Process struct {
	*Server
	kill func()
}

// StartProcess runs `latch serve` with the settings of Start, and then these flags.
func StartProcess(t testing.TB, db *pgtest.DB, flags ...string) *Process {
	t.Helper()
	return Launch(t, Command(t, []string{
		"DATABASE_URL=" + db.URL(pgtest.Server), "LATCH_SECRET=" + Secret,
		"LATCH_LISTEN=127.0.0.1:0", "LATCH_TRUSTED_PROXIES=127.0.0.1",
	}, append([]string{"serve"}, flags...)...))
}

// listeningLine matches the log's line both as JSON and as text.
var listeningLine = regexp.MustCompile(`listening\W+address\W+([\d.:]+)\W+origin\W+([^"\s]+)["\s]`)

// Launch starts a command that serves, and waits until it listens.
func Launch(t testing.TB, command *exec.Cmd) *Process {
	t.Helper()
	log := &Log{}
	command.Stdout, command.Stderr = log, log
	if err := command.Start(); err != nil {
		t.Fatalf("start latch: %v", err)
	}
	var killed atomic.Bool
	var exit error
	ended := make(chan struct{})
	go func() {
		exit = command.Wait()
		close(ended)
	}()
	kill := func() {
		killed.Store(true)
		_ = command.Process.Kill() // It may have ended already.
		<-ended
	}
	t.Cleanup(kill)

	var found []string
	Eventually(t, "latch to listen", func() bool {
		select {
		case <-ended:
			t.Fatalf("latch ended (%v):\n%s", exit, log)
		default:
		}
		found = listeningLine.FindStringSubmatch(log.String())
		return found != nil
	})
	return &Process{kill: kill, Server: newServer(t, log, found[1], found[2], func() {
		_ = command.Process.Signal(syscall.SIGTERM) // If it has ended, exit says how.
		<-ended
		if exit != nil && !killed.Load() {
			t.Errorf("latch did not stop cleanly: %v", exit)
		}
	})}
}

// Kill ends the process with no chance to finish anything.
func (p *Process) Kill() { p.kill() }
