package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/pglatch/pglatch/internal/test/pgtest"
	"github.com/pglatch/pglatch/internal/test/servertest"
)

func TestTheInstalledBinaryNeedsNoCheckout(t *testing.T) {
	t.Parallel()
	pgtest.Need(t, "postgres")
	bin, dir := t.TempDir(), dataDir(t)
	install := exec.Command(pgtest.Need(t, "make"), "-C", "../..", "install")
	install.Env = append(os.Environ(), "GOBIN="+bin)
	if output, err := install.CombinedOutput(); err != nil {
		t.Fatalf("%v:\n%s", err, output)
	}
	installed := func(args ...string) *exec.Cmd {
		command := servertest.Command(t, nil, append(args, "--dev", "--data-dir", dir)...)
		command.Path = filepath.Join(bin, "latch")
		return command
	}
	server := servertest.Launch(t, installed("serve", "--listen=127.0.0.1:0"))
	atHome(server).Login(printed(t, server, `Demo account +(\S+)`), printed(t, server, `Password +(\S+)`)).Expect(200, "")
	succeeds(t, installed("doctor"), "")
}
