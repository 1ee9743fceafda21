package main

import (
	"net/http"
	"os/exec"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/pgtest"
	"github.com/pglatch/pglatch/internal/test/servertest"
)

// startWaiting starts a command, and returns once it has said that it waits for the database.
func startWaiting(t *testing.T, url string, args ...string) (*exec.Cmd, *servertest.Log) {
	t.Helper()
	log, command := new(servertest.Log), servertest.Command(t, []string{"DATABASE_URL=" + url, "LATCH_SECRET=" + servertest.Secret}, args...)
	command.Stdout, command.Stderr = log, log
	check.NoError(t, command.Start())
	t.Cleanup(func() { _ = command.Process.Kill() })
	servertest.Eventually(t, "latch to wait", func() bool { return strings.Contains(log.String(), "waiting for the database") })
	return command, log
}

func TestServeAndWatchWaitForTheDatabase(t *testing.T) {
	t.Parallel()
	db := pgtest.Durable(t)
	db.Kill()
	_, serving := startWaiting(t, db.URL(pgtest.Server), "serve", "--listen=127.0.0.1:0")
	_, watching := startWaiting(t, db.URL(pgtest.Admin), "watch")
	address := regexp.MustCompile(`"address":"([^"]+)"`).FindStringSubmatch(serving.String())[1]
	status := func(path string) int {
		response, err := http.Get("http://" + address + path)
		check.NoError(t, err)
		check.NoError(t, response.Body.Close())
		return response.StatusCode
	}
	check.Equal(t, "/healthz while waiting", status("/healthz"), 200)
	check.Equal(t, "/readyz while waiting", status("/readyz"), 503)

	db.Restart()
	servertest.Eventually(t, "both to start", func() bool {
		return strings.Contains(serving.String(), `"listening"`) && strings.Contains(watching.String(), `"watching"`)
	})
	servertest.Eventually(t, "the server to be ready", func() bool { return status("/readyz") == 200 })
}

func TestASignalEndsTheWaitForTheDatabase(t *testing.T) {
	t.Parallel()
	url := "postgres://user:hush-hush@/latch?host=" + t.TempDir()
	for _, args := range [][]string{{"serve", "--listen=127.0.0.1:0"}, {"watch"}} {
		command, log := startWaiting(t, url, args...)
		check.NoError(t, command.Process.Signal(syscall.SIGTERM))
		check.NoError(t, command.Wait())
		check.Contains(t, "the log", log.String(), "--database-url")
		check.Equal(t, "the password is logged", strings.Contains(log.String(), "hush-hush"), false)
	}
	// Whoever runs any other command is there to read the error.
	refuses(t, servertest.Command(t, []string{"DATABASE_URL=" + url}, "console", "--listen=127.0.0.1:0"), "", "--database-url")
}
