package faults

import (
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/pgtest"
	"github.com/pglatch/pglatch/internal/test/servertest"
)

// The tests that use this file run through a real PgBouncer in transaction mode. Its pool is far smaller than the
// number of clients and hands its connections out in turn, so anything that depends on session state fails.

// execMode is the documented setting, to be added to a pooler's URL.
const execMode = "&default_query_exec_mode=exec"

const poolerSettings = `[databases]
pooled = host=%s port=%d dbname=%s user=%s password='%s'
[pgbouncer]
unix_socket_dir = %s
listen_port = 6432
auth_type = any
pool_mode = transaction
default_pool_size = %d
server_round_robin = 1
`

// startPooler returns the URL of a PgBouncer that has this many connections to the database, as one role.
// It listens only on a socket in a private folder.
func startPooler(t *testing.T, db *pgtest.DB, role pgtest.Role, size int) string {
	t.Helper()
	program := "/usr/sbin/pgbouncer" // Debian leaves this folder off an ordinary user's PATH.
	if _, err := exec.LookPath(program); err != nil {
		program = pgtest.Need(t, "pgbouncer")
	}
	target, err := pgconn.ParseConfig(db.URL(role))
	check.NoError(t, err)
	dir, err := os.MkdirTemp("", "latch-pooler-") // t.TempDir's path can be too long for a socket.
	check.NoError(t, err)
	t.Cleanup(func() { check.NoError(t, os.RemoveAll(dir)) })
	file := filepath.Join(dir, "pgbouncer.ini")
	check.NoError(t, os.WriteFile(file, fmt.Appendf(nil, poolerSettings, target.Host, target.Port, target.Database, target.User, target.Password, dir, size), 0o600))

	log := &servertest.Log{}
	command := exec.Command(program, file)
	command.Stderr = log
	if os.Geteuid() == 0 {
		user := unprivileged(target.Host)
		command.SysProcAttr = &syscall.SysProcAttr{Credential: user}
		check.NoError(t, os.Chown(dir, int(user.Uid), -1))
		check.NoError(t, os.Chown(file, int(user.Uid), -1))
	}
	check.NoError(t, command.Start())
	ended := make(chan struct{})
	go func() {
		_ = command.Wait() // It ends by being killed.
		close(ended)
	}()
	t.Cleanup(func() {
		_ = command.Process.Kill() // It may have ended already.
		<-ended
	})

	address := "postgres://client@/pooled?sslmode=disable&port=6432&host=" + url.QueryEscape(dir)
	servertest.Eventually(t, "PgBouncer to listen", func() bool {
		select {
		case <-ended:
			t.Fatalf("PgBouncer ended:\n%s", log)
		default:
		}
		conn, err := pgconn.Connect(t.Context(), address)
		return err == nil && conn.Close(t.Context()) == nil
	})
	return address
}

// unprivileged is who PgBouncer runs as, since it refuses root: the owner of PostgreSQL's socket, or else nobody.
func unprivileged(host string) *syscall.Credential {
	const nobody = 65534
	var socketDir syscall.Stat_t
	if syscall.Stat(host, &socketDir) == nil && socketDir.Uid != 0 {
		return &syscall.Credential{Uid: socketDir.Uid, Gid: socketDir.Gid}
	}
	return &syscall.Credential{Uid: nobody, Gid: nobody}
}
