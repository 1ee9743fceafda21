// Package localpg runs a private PostgreSQL from the installed binaries, for
// `latch serve --dev` and for tests.
//
// The server has no TCP port and asks for no password: its only door is a Unix
// socket in a folder of mode 0700. That folder is under /tmp, because a socket's
// path is limited to about 100 bytes. Everything else is in Options.Dir:
//
//	data/         the cluster, which this package never deletes
//	postgres.log  the log of the latest start
//	socket        the path of the socket's folder
//	lock          held for as long as any process of the server lives
package localpg

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

// Superuser is the role that every private server starts with.
const Superuser = "postgres"

const (
	port         = "5432" // Only names the socket.
	startTimeout = time.Minute
	stopTimeout  = 30 * time.Second
	pollInterval = 20 * time.Millisecond
)

var (
	// ErrNotRunning means that Attach found no live server.
	ErrNotRunning = errors.New("the private PostgreSQL is not running")
	// ErrAlreadyRunning means that another server is using the folder.
	ErrAlreadyRunning = errors.New("the private PostgreSQL is already running")
	// ErrVersionMismatch means that the data belongs to another major version.
	ErrVersionMismatch = errors.New("the data was written by another version of PostgreSQL")
)

// Options says where a server lives and how it is configured.
type Options struct {
	// Dir is created if it is missing.
	Dir string
	// Settings are PostgreSQL's own, such as "fsync": "off".
	Settings map[string]string
	// StandbyOf is the URL of a server to copy and follow, if Dir has no data yet.
	StandbyOf string
}

// Server is a running private PostgreSQL.
type Server struct {
	socketDir string
	process   *os.Process // Nil when attached: whoever started a server stops it.
	exited    chan struct{}
}

// Start returns once the server accepts connections. The context bounds only the
// start: the server runs until Stop, Kill or the end of this process.
func Start(ctx context.Context, options Options) (*Server, error) {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()

	cluster, err := openCluster(ctx, options.Dir)
	if err != nil {
		return nil, err
	}
	// The server inherits the lock, so it outlasts this descriptor.
	defer func() { _ = cluster.lock.Close() }()
	if err := cluster.ensureData(ctx, options.StandbyOf); err != nil {
		return nil, err
	}
	server, err := cluster.launch(options.Settings)
	if err != nil {
		return nil, fmt.Errorf("start PostgreSQL: %w", err)
	}
	if err := server.awaitReady(ctx); err != nil {
		server.Kill()
		log, _ := os.ReadFile(cluster.logPath())
		return nil, fmt.Errorf("start PostgreSQL in %s: %w\n%s", options.Dir, err, log)
	}
	return server, nil
}

// Attach finds the server that another process started on dir.
func Attach(dir string) (*Server, error) {
	socketDir, err := os.ReadFile(socketRecord(dir))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%w in %s", ErrNotRunning, dir)
	}
	if err != nil {
		return nil, err
	}
	owner, err := serverAccount(dataDir(dir))
	if err != nil {
		return nil, err
	}
	if !owner.ownsPrivately(string(socketDir)) {
		return nil, fmt.Errorf("%w in %s", ErrNotRunning, dir)
	}
	conn, err := net.DialTimeout("unix", filepath.Join(string(socketDir), ".s.PGSQL."+port), time.Second)
	if err != nil {
		return nil, fmt.Errorf("%w in %s: %w", ErrNotRunning, dir, err)
	}
	_ = conn.Close()
	return &Server{socketDir: string(socketDir)}, nil
}

// URL returns a connection URL for pgx or psql. It stays valid across restarts.
func (s *Server) URL(user, database string) string {
	address := url.URL{
		Scheme:   "postgres",
		User:     url.User(user),
		Path:     "/" + database,
		RawQuery: "host=" + s.socketDir + "&port=" + port + "&sslmode=disable",
	}
	return address.String()
}

// Stop shuts the server down cleanly and waits for it. It does nothing to a
// server that has ended or was attached to.
func (s *Server) Stop() { s.end(syscall.SIGINT) }

// Kill crashes the server: whatever it had not written out is lost, and the
// next Start on the same folder runs crash recovery.
func (s *Server) Kill() { s.end(syscall.SIGQUIT) }

func (s *Server) end(signal syscall.Signal) {
	if s.process == nil {
		return
	}
	_ = s.process.Signal(signal) // Fails only if it has already ended.
	select {
	case <-s.exited:
	case <-time.After(stopTimeout):
		_ = s.process.Kill()
		<-s.exited
	}
}

func (s *Server) awaitReady(ctx context.Context) error {
	for {
		conn, err := pgconn.Connect(ctx, s.URL(Superuser, "postgres"))
		if err == nil {
			return conn.Close(ctx)
		}
		select {
		case <-s.exited:
			return errors.New("it exited")
		case <-ctx.Done():
			return errors.Join(ctx.Err(), err)
		case <-time.After(pollInterval):
		}
	}
}

func (c *cluster) launch(settings map[string]string) (*Server, error) {
	socketDir, err := c.ensureSocketDir()
	if err != nil {
		return nil, err
	}
	log, err := os.OpenFile(c.logPath(), os.O_WRONLY|os.O_CREATE|os.O_TRUNC|os.O_APPEND, 0o600)
	if err != nil {
		return nil, err
	}
	defer func() { _ = log.Close() }()
	data, err := os.Open(dataDir(c.dir))
	if err != nil {
		return nil, err
	}
	defer func() { _ = data.Close() }()

	var args []string
	for name, value := range settings {
		args = append(args, "-c", name+"="+value)
	}
	// These come last, so that no setting can open a TCP port or another socket.
	args = append(args, "-c", "listen_addresses=", "-k", socketDir, "-p", port)
	postgres := c.command(context.Background(), "postgres", data, args...)
	postgres.Stdout, postgres.Stderr = log, log

	watchdog, err := startWatchdog()
	if err != nil {
		return nil, err
	}
	release := func() {
		_ = watchdog.Process.Kill()
		_ = watchdog.Wait()
		_ = os.Remove(socketDir)
	}
	postgres.SysProcAttr.Setpgid, postgres.SysProcAttr.Pgid = true, watchdog.Process.Pid
	if err := postgres.Start(); err != nil {
		release()
		return nil, err
	}
	server := &Server{socketDir: socketDir, process: postgres.Process, exited: make(chan struct{})}
	go func() {
		_ = postgres.Wait() // Its log says why it ended.
		release()
		close(server.exited)
	}()
	return server, nil
}

// startWatchdog starts a process group that is interrupted when this process
// ends, however it ends: the kernel then closes the pipe that the shell reads.
// A group of its own also keeps Ctrl-C from stopping the database before its
// clients have finished.
func startWatchdog() (*exec.Cmd, error) {
	watchdog := exec.Command("/bin/sh", "-c", "read -r line; kill -INT 0")
	watchdog.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if _, err := watchdog.StdinPipe(); err != nil { // Open until Wait.
		return nil, err
	}
	return watchdog, watchdog.Start()
}
