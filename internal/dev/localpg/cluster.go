package localpg

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"
)

// lockPatience lets a server whose parent has just died finish shutting down.
const lockPatience = 3 * time.Second

// cluster is a server's folder, locked, with what is needed to run programs on it.
type cluster struct {
	dir    string
	binDir string
	owner  account
	lock   *os.File
}

func dataDir(dir string) string      { return filepath.Join(dir, "data") }
func socketRecord(dir string) string { return filepath.Join(dir, "socket") }
func (c *cluster) logPath() string   { return filepath.Join(c.dir, "postgres.log") }

func openCluster(ctx context.Context, dir string) (*cluster, error) {
	if dir == "" {
		return nil, errors.New("the private PostgreSQL needs a folder")
	}
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	binDir, err := BinDir()
	if err != nil {
		return nil, err
	}
	// A folder on PATH may link to only some of the programs.
	program, err := filepath.EvalSymlinks(filepath.Join(binDir, "postgres"))
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	owner, err := serverAccount(dataDir(dir))
	if err != nil {
		return nil, err
	}
	lock, err := os.OpenFile(filepath.Join(dir, "lock"), os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	if err := awaitLock(ctx, lock); err != nil {
		_ = lock.Close()
		return nil, fmt.Errorf("%s: %w", dir, err)
	}
	return &cluster{dir: dir, binDir: filepath.Dir(program), owner: owner, lock: lock}, nil
}

func awaitLock(ctx context.Context, lock *os.File) error {
	patience := time.After(lockPatience)
	for {
		err := syscall.Flock(int(lock.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
		if !errors.Is(err, syscall.EWOULDBLOCK) {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-patience:
			return ErrAlreadyRunning
		case <-time.After(pollInterval):
		}
	}
}

func (c *cluster) ensureData(ctx context.Context, standbyOf string) error {
	installed, err := majorVersion(ctx, c.binDir)
	if err != nil {
		return err
	}
	recorded, err := os.ReadFile(filepath.Join(dataDir(c.dir), "PG_VERSION"))
	if errors.Is(err, fs.ErrNotExist) {
		if standbyOf != "" {
			return c.create(ctx, "pg_basebackup", "--dbname", standbyOf, "--write-recovery-conf", "--checkpoint=fast", "--no-sync")
		}
		return c.create(ctx, "initdb", "--username", Superuser, "--auth=trust", "--encoding=UTF8", "--locale=C", "--no-sync")
	}
	if err != nil {
		return err
	}
	if written := firstNumber(string(recorded)); written != installed {
		return fmt.Errorf("%w: %s needs %d and %s holds %d; set LATCH_PG_BIN to the bin folder of PostgreSQL %[3]d, or use another folder",
			ErrVersionMismatch, c.dir, written, c.binDir, installed)
	}
	return nil
}

// create builds the cluster aside, so that an interrupted run leaves no half of one.
func (c *cluster) create(ctx context.Context, program string, args ...string) error {
	draft, err := os.MkdirTemp(c.dir, program+"-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(draft) }()
	if err := c.owner.take(draft); err != nil {
		return err
	}
	data, err := os.Open(draft)
	if err != nil {
		return err
	}
	defer func() { _ = data.Close() }()
	if out, err := c.command(ctx, program, data, args...).CombinedOutput(); err != nil {
		return fmt.Errorf("%s in %s: %w\n%s", program, c.dir, errors.Join(ctx.Err(), err), out)
	}
	if err := os.Rename(draft, dataDir(c.dir)); err != nil {
		return fmt.Errorf("%s is not a PostgreSQL data folder; move it away: %w", dataDir(c.dir), err)
	}
	return nil
}

// command prepares one of PostgreSQL's programs to run on the open folder data.
func (c *cluster) command(ctx context.Context, program string, data *os.File, args ...string) *exec.Cmd {
	path := data.Name()
	if runtime.GOOS == "linux" {
		// The server's account may be barred from the folders above its data, as
		// from /root. An inherited descriptor leads past them, at any path length.
		path = "/proc/self/fd/3"
	}
	cmd := exec.CommandContext(ctx, filepath.Join(c.binDir, program), append([]string{"-D", path}, args...)...)
	cmd.ExtraFiles = []*os.File{data, c.lock}
	cmd.Dir = "/"
	cmd.Env = append(slices.DeleteFunc(os.Environ(), isForeignSetting), "LC_ALL=C")
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: c.owner.credential()}
	return cmd
}

// isForeignSetting picks out variables that are meant for another server, or hold Latch's secrets.
func isForeignSetting(variable string) bool {
	return strings.HasPrefix(variable, "PG") || strings.HasPrefix(variable, "LATCH_") || strings.HasPrefix(variable, "DATABASE_URL=")
}

// ensureSocketDir keeps the previous folder's name, so that clients reconnect
// after a restart, unless somebody else has taken that name since.
func (c *cluster) ensureSocketDir() (string, error) {
	if recorded, err := os.ReadFile(socketRecord(c.dir)); err == nil {
		previous := string(recorded)
		if os.Mkdir(previous, 0o700) == nil {
			return previous, c.owner.take(previous)
		}
		// If a server answers on that socket, this data folder is a copy of that server's, and needs a socket of its
		// own.
		if _, err := Attach(c.dir); err != nil && c.owner.ownsPrivately(previous) {
			return previous, nil
		}
	}
	dir, err := os.MkdirTemp("/tmp", "latch-socket-")
	if err != nil {
		return "", err
	}
	return dir, errors.Join(c.owner.take(dir), os.WriteFile(socketRecord(c.dir), []byte(dir), 0o600))
}
