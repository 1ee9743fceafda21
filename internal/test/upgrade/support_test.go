package upgrade

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/pgtest"
	"github.com/pglatch/pglatch/internal/test/servertest"
)

const repository = "../../.."

func TestMain(m *testing.M) { pgtest.Main(m) }

func forEachRelease(t *testing.T, test func(*testing.T, Release)) {
	for _, release := range Releases {
		t.Run(release.Commit, func(t *testing.T) { test(t, release) })
	}
}

// lastRelease is the only one whose server may run during and after the upgrade.
var lastRelease = Releases[len(Releases)-1]

// output runs a command that must succeed, and returns its standard output.
func output(t *testing.T, command *exec.Cmd) []byte {
	t.Helper()
	var complaints bytes.Buffer
	command.Stderr = &complaints
	printed, err := command.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s%s", command.Args[0], err, printed, &complaints)
	}
	return printed
}

// source returns a folder with the release's files. It is kept in the user's cache, so that Go need not compile them again.
func (r Release) source(t *testing.T) string {
	t.Helper()
	git := pgtest.Need(t, "git")
	if exec.Command(git, "-C", repository, "cat-file", "-e", r.Commit+"^{commit}").Run() != nil {
		pgtest.Skip(t, "git's history lacks the released commit "+r.Commit+"; a shallow clone needs git fetch --unshallow")
	}
	cache, err := os.UserCacheDir()
	check.NoError(t, err)
	here, err := os.Getwd()
	check.NoError(t, err)
	// Each clone has its own folder, so that two may run their tests at once.
	folder := filepath.Join(cache, "latch-test", fmt.Sprintf("%.8x", sha256.Sum256([]byte(here))), r.Commit)
	if _, err := os.Stat(folder); err == nil {
		return folder
	}
	// The folder gets its name last, so that an interrupted run leaves no half of a release.
	partial := folder + ".partial"
	check.NoError(t, os.MkdirAll(partial, 0o700))
	extract := exec.Command(pgtest.Need(t, "tar"), "-x", "-f", "-", "-C", partial)
	extract.Stdin = bytes.NewReader(output(t, exec.Command(git, "-C", repository, "archive", r.Commit)))
	output(t, extract)
	check.NoError(t, os.Rename(partial, folder))
	return folder
}

// build compiles a program within the release's module, and so against its packages.
func (r Release) build(t *testing.T, name, target string) string {
	t.Helper()
	source := r.source(t)
	path := filepath.Join(source, "bin", name)
	command := exec.Command("go", "build", "-buildvcs=false", "-o", path, target)
	command.Dir, command.Env = source, append(os.Environ(), "GOWORK=off")
	output(t, command)
	return path
}

// program prepares a run of latch: the current one or a release's.
type program func(t testing.TB, env []string, args ...string) *exec.Cmd

var current program = servertest.Command

func (r Release) program(t *testing.T) program {
	path := r.build(t, "latch", "./cmd/latch")
	return func(t testing.TB, env []string, args ...string) *exec.Cmd {
		command := current(t, env, args...)
		command.Path = path
		return command
	}
}

func (p program) as(t *testing.T, db *pgtest.DB, role pgtest.Role, args ...string) *exec.Cmd {
	return p(t, []string{"DATABASE_URL=" + db.URL(role)}, args...)
}

// origin is the same for every server, as behind a proxy, so that passkeys and links carry over.
const origin = "https://login.example.com"

func (p program) serve(t *testing.T, db *pgtest.DB, flags ...string) *servertest.Server {
	t.Helper()
	return servertest.Launch(t, p(t, []string{
		"DATABASE_URL=" + db.URL(pgtest.Server), "LATCH_SECRET=" + servertest.Secret,
		"LATCH_LISTEN=127.0.0.1:0", "LATCH_TRUSTED_PROXIES=127.0.0.1", "LATCH_PUBLIC_URL=" + origin,
	}, append([]string{"serve"}, flags...)...)).Server
}

// database returns one with the release's schema.
func (r Release) database(t *testing.T) *pgtest.DB {
	db := pgtest.New(t)
	r.Install(t, db)
	return db
}

func migrateWithLatch(t *testing.T, db *pgtest.DB) {
	output(t, current.as(t, db, pgtest.Owner, "migrate"))
}
