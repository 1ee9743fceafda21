package main

import (
	"errors"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/pglatch/pglatch/internal/test/pgtest"
	"github.com/pglatch/pglatch/internal/test/servertest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

const passphrase = "seven herons stand in the weir"

// run returns all that a command printed, and its exit code.
func run(t *testing.T, command *exec.Cmd, input string) (string, int) {
	t.Helper()
	var output servertest.Log
	command.Stdin, command.Stdout, command.Stderr = strings.NewReader(input), &output, &output
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	// A server that should have refused to start would never end.
	defer time.AfterFunc(time.Minute, func() { _ = command.Process.Kill() }).Stop()
	if err := command.Wait(); err != nil && !errors.As(err, new(*exec.ExitError)) {
		t.Fatal(err)
	}
	return output.String(), command.ProcessState.ExitCode()
}

func succeeds(t *testing.T, command *exec.Cmd, input string) string {
	t.Helper()
	output, code := run(t, command, input)
	if code != 0 {
		t.Fatalf("%q: exit %d:\n%s", command.Args[1:], code, output)
	}
	return output
}

func refuses(t *testing.T, command *exec.Cmd, input, naming string) string {
	t.Helper()
	output, code := run(t, command, input)
	if code <= 0 || !strings.Contains(output, naming) || strings.Contains(output, "goroutine ") {
		t.Errorf("%q: exit %d, want a refusal that names %q:\n%s", command.Args[1:], code, naming, output)
	}
	return output
}

// as prepares a command that connects to db in this role.
func as(t *testing.T, db *pgtest.DB, role pgtest.Role, args ...string) *exec.Cmd {
	t.Helper()
	return servertest.Command(t, []string{"DATABASE_URL=" + db.URL(role)}, args...)
}
