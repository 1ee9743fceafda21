package main

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/pglatch/pglatch/internal/credential/password"
	"github.com/pglatch/pglatch/internal/dev/localpg"
	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/pgtest"
	"github.com/pglatch/pglatch/internal/test/servertest"
)

func TestASignalStopsACommandThatWaitsForInput(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		args            []string
		input, lastCall string
	}{
		"import": {[]string{"account", "import", "-"}, "email,password_hash\nada@x.test,\"" + password.Dummy() + "\"\n", "%latch.hash_kinds%"},
		"add":    {[]string{"account", "add", "ada@x.test"}, passphrase, "%"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			db := pgtest.New(t)
			command := servertest.Command(t, []string{"DATABASE_URL=" + db.URL(pgtest.Admin)}, c.args...)
			var output servertest.Log
			command.Stdout, command.Stderr = &output, &output
			input, err := command.StdinPipe()
			check.NoError(t, err)
			check.NoError(t, command.Start())
			defer time.AfterFunc(time.Minute, func() { _ = command.Process.Kill() }).Stop()
			_, err = io.WriteString(input, c.input)
			check.NoError(t, err)
			servertest.Eventually(t, "the command to wait", func() bool {
				return pgtest.Value[bool](db, pgtest.Admin, `SELECT count(*) > 0 FROM pg_stat_activity
					WHERE datname = current_database() AND pid <> pg_backend_pid() AND state LIKE 'idle%' AND query LIKE $1
					AND state_change < now() - interval '0.5 seconds'`, c.lastCall)
			})

			check.NoError(t, command.Process.Signal(syscall.SIGTERM))
			_ = command.Wait() // The exit code says how it ended.
			check.Equal(t, "exit code, after "+output.String(), command.ProcessState.ExitCode(), 1)
			check.Equal(t, "accounts", db.Count("latch.accounts"), 0)
		})
	}
}

func TestDevHasOneServerAFolderAndStartsAfterAKill(t *testing.T) {
	t.Parallel()
	pgtest.Need(t, "postgres")
	dir := dataDir(t)
	args := []string{"serve", "--dev", "--data-dir", dir, "--listen=127.0.0.1:0"}
	command := servertest.Command(t, nil, args...)
	first := servertest.Launch(t, command)
	refuses(t, servertest.Command(t, nil, args...), "", fmt.Sprintf("in use by another latch, process %d", command.Process.Pid))

	// A paused backend keeps the orphaned PostgreSQL listening, and refusing sessions, for a while.
	private, err := localpg.Attach(filepath.Join(dir, "postgres"))
	check.NoError(t, err)
	conn, err := pgx.Connect(t.Context(), private.URL(localpg.Superuser, "postgres"))
	check.NoError(t, err)
	defer conn.Close(t.Context())
	backend, err := os.FindProcess(int(conn.PgConn().PID()))
	check.NoError(t, err)
	check.NoError(t, backend.Signal(syscall.SIGSTOP))
	time.AfterFunc(4*time.Second, func() { _ = backend.Signal(syscall.SIGCONT) })
	first.Kill()

	second := servertest.Launch(t, servertest.Command(t, nil, args...))
	atHome(second).Login(printed(t, first, `Demo account +(\S+)`), printed(t, first, `Password +(\S+)`)).Expect(200, "")
}

func TestDevSaysWhatAMigrationWaitsFor(t *testing.T) {
	t.Parallel()
	db := pgtest.Empty(t)
	dashboard, err := db.Pool(pgtest.Owner).BeginTx(t.Context(), pgx.TxOptions{IsoLevel: pgx.RepeatableRead})
	check.NoError(t, err)
	defer func() { _ = dashboard.Rollback(t.Context()) }()
	_, err = dashboard.Exec(t.Context(), "SELECT 1")
	check.NoError(t, err)

	command := as(t, db, pgtest.Owner, "migrate", "--dev")
	var output servertest.Log
	command.Stderr = &output
	check.NoError(t, command.Start())
	defer func() { _ = command.Process.Kill() }()
	servertest.Eventually(t, "the notice", func() bool { return strings.Contains(output.String(), "waiting for the transaction") })
	check.NoError(t, dashboard.Rollback(t.Context()))
	check.NoError(t, command.Wait())
}
