package localpg_test

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/pglatch/pglatch/internal/dev/localpg"
	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/pgtest"
)

const parentDirVariable = "LATCH_TEST_PARENT_DIR"

// TestMain doubles as a parent process that holds a server until it is killed.
func TestMain(m *testing.M) {
	dir := os.Getenv(parentDirVariable)
	if dir == "" {
		os.Exit(m.Run())
	}
	if _, err := localpg.Start(context.Background(), localpg.Options{Dir: dir}); err != nil {
		fmt.Println(err)
		os.Exit(1)
	}
	fmt.Println("ready")
	_, _ = io.Copy(io.Discard, os.Stdin)
}

func start(t *testing.T, options localpg.Options) *localpg.Server {
	t.Helper()
	pgtest.Need(t, "postgres")
	server, err := localpg.Start(t.Context(), options)
	check.NoError(t, err)
	t.Cleanup(server.Stop)
	return server
}

// psql returns what the statements print.
func psql(t *testing.T, server *localpg.Server, sql string) string {
	t.Helper()
	out, err := exec.Command(pgtest.Need(t, "psql"), "-XqAt", "-c", sql, server.URL(localpg.Superuser, "postgres")).CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v: %s", sql, err, out)
	}
	return strings.TrimSpace(string(out))
}

func TestServerIsPrivateAndRunsInAnyFolder(t *testing.T) {
	t.Parallel()
	// Start makes these folders with mode 0700, which bars the server's account when the test is root.
	dir := filepath.Join(t.TempDir(), `it's a "$folder", é`, strings.Repeat("long/", 40))
	server := start(t, localpg.Options{Dir: dir, Settings: map[string]string{"work_mem": "7MB", "listen_addresses": "localhost"}})

	for setting, want := range map[string]string{"work_mem": "7MB", "listen_addresses": "", "server_encoding": "UTF8"} {
		if got := psql(t, server, "SHOW "+setting); got != want {
			t.Errorf("%s = %q, want %q", setting, got, want)
		}
	}
	if got := psql(t, server, "SELECT DISTINCT datcollate FROM pg_database"); got != "C" {
		t.Errorf("locale = %q, want C", got)
	}
	socketDir := psql(t, server, "SHOW unix_socket_directories")
	info, err := os.Stat(socketDir)
	check.NoError(t, err)
	if info.Mode().Perm() != 0o700 {
		t.Errorf("the socket's folder has mode %v", info.Mode())
	}

	attached, err := localpg.Attach(dir)
	check.NoError(t, err)
	attached.Stop()
	if _, err := localpg.Start(t.Context(), localpg.Options{Dir: dir}); !errors.Is(err, localpg.ErrAlreadyRunning) {
		t.Errorf("a second Start: %v", err)
	}
	conn, err := pgx.Connect(t.Context(), attached.URL(localpg.Superuser, "postgres"))
	check.NoError(t, err)
	check.NoError(t, conn.Close(t.Context()))

	server.Stop()
	if _, err := localpg.Attach(dir); !errors.Is(err, localpg.ErrNotRunning) {
		t.Errorf("Attach after Stop: %v", err)
	}
	if _, err := os.Stat(socketDir); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("the socket's folder outlived the server: %v", err)
	}
}

func TestDataOutlivesStopsCrashesAndRefusedStarts(t *testing.T) {
	t.Parallel()
	options := localpg.Options{Dir: t.TempDir()}
	first := start(t, options)
	// Crash recovery empties unlogged tables, which tells a crash from a clean stop.
	psql(t, first, "CREATE TABLE logged AS SELECT 1; CREATE UNLOGGED TABLE unlogged AS SELECT 1")
	wantRows := func(when, want string) {
		t.Helper()
		if got := psql(t, first, "SELECT (SELECT count(*) FROM logged), (SELECT count(*) FROM unlogged)"); got != want {
			t.Errorf("%s: rows = %s, want %s", when, got, want)
		}
	}
	first.Stop()

	versionFile := filepath.Join(options.Dir, "data", "PG_VERSION")
	version, err := os.ReadFile(versionFile)
	check.NoError(t, err)
	check.NoError(t, os.WriteFile(versionFile, []byte("14\n"), 0o600))
	if _, err := localpg.Start(t.Context(), options); !errors.Is(err, localpg.ErrVersionMismatch) {
		t.Errorf("Start on another version's data: %v", err)
	}
	check.NoError(t, os.WriteFile(versionFile, version, 0o600))
	_, err = localpg.Start(t.Context(), localpg.Options{Dir: options.Dir, Settings: map[string]string{"no_such_setting": "1"}})
	if err == nil || !strings.Contains(err.Error(), "no_such_setting") {
		t.Errorf("Start with a bad setting does not name it: %v", err)
	}

	second := start(t, options)
	wantRows("after Stop", "1|1")
	second.Kill()
	start(t, options)
	wantRows("after Kill", "1|0")
}

func TestStartLeavesForeignFilesAlone(t *testing.T) {
	t.Parallel()
	pgtest.Need(t, "postgres")
	dir := t.TempDir()
	notes := filepath.Join(dir, "data", "notes.txt")
	check.NoError(t, os.Mkdir(filepath.Dir(notes), 0o700))
	check.NoError(t, os.WriteFile(notes, []byte("mine"), 0o600))
	if server, err := localpg.Start(t.Context(), localpg.Options{Dir: dir}); err == nil {
		server.Stop()
		t.Error("Start took over a folder that is not a cluster")
	}
	_, err := os.Stat(notes)
	check.NoError(t, err)
}

func TestServerStopsWhenItsParentIsKilled(t *testing.T) {
	t.Parallel()
	pgtest.Need(t, "postgres")
	dir := t.TempDir()
	parent := exec.CommandContext(t.Context(), os.Args[0])
	parent.Env = append(os.Environ(), parentDirVariable+"="+dir)
	_, err := parent.StdinPipe()
	check.NoError(t, err)
	output, err := parent.StdoutPipe()
	check.NoError(t, err)
	check.NoError(t, parent.Start())
	if line, _ := bufio.NewReader(output).ReadString('\n'); line != "ready\n" {
		t.Fatalf("the parent said %q", line)
	}
	_, err = localpg.Attach(dir)
	check.NoError(t, err)

	check.NoError(t, parent.Process.Signal(syscall.SIGKILL))
	_ = parent.Wait()
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(20 * time.Millisecond) {
		if _, err := localpg.Attach(dir); errors.Is(err, localpg.ErrNotRunning) {
			break
		}
		if time.Now().After(deadline) {
			t.Fatal("the server outlived its parent")
		}
	}
	start(t, localpg.Options{Dir: dir})
}

func TestAttachToAFolderThatNeverRan(t *testing.T) {
	if _, err := localpg.Attach(filepath.Join(t.TempDir(), "missing")); !errors.Is(err, localpg.ErrNotRunning) {
		t.Errorf("got %v", err)
	}
}

func TestBinDirDoesNotLookPastLatchPGBin(t *testing.T) {
	t.Setenv("LATCH_PG_BIN", t.TempDir())
	if dir, err := localpg.BinDir(); !errors.Is(err, localpg.ErrNotInstalled) {
		t.Errorf("got %q, %v", dir, err)
	}
}
