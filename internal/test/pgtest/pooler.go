package pgtest

import (
	"bytes"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/pglatch/pglatch/internal/test/check"
)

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

// StartPooler returns the URL of a PgBouncer in transaction mode, which has this many connections to the database, as
// one role. It hands them out in turn, so anything that depends on session state fails. It listens only on a socket in
// a private folder.
func (db *DB) StartPooler(role Role, size int) string {
	t := db.t
	t.Helper()
	program := "/usr/sbin/pgbouncer" // Debian leaves this folder off an ordinary user's PATH.
	if _, err := exec.LookPath(program); err != nil {
		program = Need(t, "pgbouncer")
	}
	target, err := pgconn.ParseConfig(db.URL(role))
	check.NoError(t, err)
	dir, err := os.MkdirTemp("", "latch-pooler-") // t.TempDir's path can be too long for a socket.
	check.NoError(t, err)
	t.Cleanup(func() { check.NoError(t, os.RemoveAll(dir)) })
	file := filepath.Join(dir, "pgbouncer.ini")
	check.NoError(t, os.WriteFile(file, fmt.Appendf(nil, poolerSettings, target.Host, target.Port, target.Database, target.User, target.Password, dir, size), 0o600))

	log := &bytes.Buffer{} // Read only once PgBouncer has ended.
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
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); {
		if conn, err := pgconn.Connect(t.Context(), address); err == nil {
			check.NoError(t, conn.Close(t.Context()))
			return address
		}
		select {
		case <-ended:
			t.Fatalf("PgBouncer ended:\n%s", log)
		case <-time.After(20 * time.Millisecond):
		}
	}
	t.Fatal("PgBouncer never listened")
	return ""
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
