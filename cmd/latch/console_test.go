package main

import (
	"bufio"
	"net/http"
	"path"
	"strings"
	"syscall"
	"testing"

	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/pgtest"
	"github.com/pglatch/pglatch/internal/test/servertest"
)

func TestConsolePrintsItsLinkAndIgnoresTheServersSettings(t *testing.T) {
	t.Parallel()
	db := pgtest.New(t)
	refuses(t, as(t, db, pgtest.Admin, "console", "--listen", "0.0.0.0:0"), "", "stays on loopback")
	refuses(t, as(t, db, pgtest.App, "console", "--listen", "127.0.0.1:0"), "", "GRANT latch_monitor")

	command := servertest.Command(t, []string{
		"DATABASE_URL=" + db.URL(pgtest.Monitor), "LATCH_CONSOLE_LISTEN=127.0.0.1:0",
		"LATCH_LISTEN=0.0.0.0:0", "LATCH_TRUSTED_PROXIES=127.0.0.1", "LATCH_PUBLIC_URL=https://login.example.com",
	}, "console")
	var log servertest.Log
	command.Stderr = &log
	printed, err := command.StdoutPipe()
	check.NoError(t, err)
	check.NoError(t, command.Start())
	t.Cleanup(func() { _ = command.Process.Kill() })
	link := ""
	for lines := bufio.NewScanner(printed); !strings.HasPrefix(link, "http://127.0.0.1:"); link = strings.TrimSpace(lines.Text()) {
		if !lines.Scan() {
			t.Fatalf("no link was printed: %v\n%s", command.Wait(), log.String())
		}
	}

	response, err := http.Get(link)
	check.NoError(t, err)
	check.NoError(t, response.Body.Close())
	check.Equal(t, "the link", response.StatusCode, http.StatusOK)
	check.NoError(t, command.Process.Signal(syscall.SIGTERM))
	check.NoError(t, command.Wait())
	check.Equal(t, "the link is in the log", strings.Contains(log.String(), path.Base(link)), false)
}
