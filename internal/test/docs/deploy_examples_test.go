package docs

import (
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/pgtest"
	"github.com/pglatch/pglatch/internal/test/servertest"
)

var units = []string{"latch.service", "latch-watch.service"}

// outputOf runs a program from the root of the clone, and ends the test if it fails.
func outputOf(t *testing.T, program string, args ...string) string {
	t.Helper()
	command := exec.CommandContext(t.Context(), program, args...)
	command.Dir = "../../.."
	var complaints strings.Builder
	command.Stderr = &complaints
	output, err := command.Output()
	if err != nil {
		t.Fatalf("%s %q: %v\n%s%s", program, args, err, output, &complaints)
	}
	return strings.TrimSpace(string(output))
}

func TestTheUnitsAreValidAndHardened(t *testing.T) {
	t.Parallel()
	analyze := pgtest.Need(t, "systemd-analyze")
	for _, unit := range units {
		// verify wants the program to exist.
		path := filepath.Join(t.TempDir(), unit)
		writeFile(t, path, strings.ReplaceAll(readPage(t, deployExamples+unit), "/usr/local/bin/latch", os.Args[0]))
		// A misspelt setting is only a warning, so any word about the unit fails the test.
		said, err := exec.CommandContext(t.Context(), analyze, "verify", path).CombinedOutput()
		if err != nil || strings.Contains(string(said), unit) {
			t.Errorf("%s: %v: %s", unit, err, said)
		}
		// The threshold is an exposure of 2.0 on systemd's scale of 0 to 10.
		outputOf(t, analyze, "security", "--offline=true", "--threshold=20", path)
	}
}

// The image has no C library, so this also shows that the binary is static. The test is not parallel, so that it and
// the test of the deploy page do not both compile that binary from nothing.
func TestTheImageSignsSomeoneIn(t *testing.T) {
	const authorities = "/etc/ssl/certs/ca-certificates.crt"
	program := pgtest.Need(t, "buildah")
	if os.Geteuid() != 0 {
		pgtest.Skip(t, "running the image as its own user takes root")
	}
	folder := t.TempDir()
	storage := []string{"--root", folder + "/storage", "--runroot", folder + "/run", "--storage-driver", "vfs"}
	buildah := func(args ...string) string { return outputOf(t, program, append(storage, args...)...) }
	outputOf(t, "docs/examples/deploy/build", folder+"/image/latch")
	writeFile(t, folder+"/image/ca-certificates.crt", readPage(t, authorities))
	buildah("build", "--isolation", "chroot", "--pull-never", "-f", "docs/examples/deploy/Containerfile", "-t", "latch", folder+"/image")
	check.Equal(t, "how the image starts",
		buildah("inspect", "--type", "image", "--format", "{{with .OCIv1.Config}}{{.User}} {{.Entrypoint}} {{.Cmd}}{{end}}", "latch"),
		"65532:65532 [/latch] [serve]")

	const email, password = "ada@example.com", "seven herons stand in the weir"
	db := pgtest.New(t)
	servertest.AddAccount(db, email, password)
	container := buildah("from", "--pull-never", "latch")
	files := buildah("mount", container)
	check.Equal(t, "the image has the authorities", readPage(t, files+authorities) == readPage(t, authorities), true)
	writeFile(t, files+"/secret", servertest.Secret)
	writeFile(t, files+"/database-url", overTCP(t, db.URL(pgtest.Server)))
	run := exec.Command(program, append(storage, "run", "--isolation", "chroot",
		"--env", "LATCH_SECRET_FILE=/secret", "--env", "LATCH_DATABASE_URL_FILE=/database-url",
		container, "--", "/latch", "serve", "--listen=127.0.0.1:0", "--breach-source=off")...)
	run.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	process := servertest.Launch(t, run)
	defer process.Kill()
	defer func() { _ = syscall.Kill(-run.Process.Pid, syscall.SIGKILL) }() // buildah and what it has started.
	process.Browser().Login(email, password).Expect(200, "")
}

// overTCP returns settings that reach the same database from inside a container, which cannot see its socket.
func overTCP(t *testing.T, url string) string {
	t.Helper()
	config, err := pgx.ParseConfig(url)
	check.NoError(t, err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check.NoError(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			go func() {
				defer client.Close()
				network, address := pgconn.NetworkAddress(config.Host, config.Port)
				server, err := net.Dial(network, address)
				if err != nil {
					return
				}
				defer server.Close()
				go func() { _, _ = io.Copy(client, server) }()
				_, _ = io.Copy(server, client)
			}()
		}
	}()
	return "postgres://" + config.User + ":" + config.Password + "@" + listener.Addr().String() + "/" + config.Database
}
