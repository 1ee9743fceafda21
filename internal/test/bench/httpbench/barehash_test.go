package httpbench

import (
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"time"

	"golang.org/x/crypto/argon2"

	"github.com/pglatch/pglatch/internal/credential/password"
	"github.com/pglatch/pglatch/internal/test/servertest"
)

const (
	argon2MemoryKiB, argon2Passes, argon2Lanes = 19456, 2, 1

	// bareHashVariable makes the test binary hash for that long, print its rate and exit.
	bareHashVariable = "LATCH_BENCH_BARE_HASH"
)

// bareHashRate is how many hashes a second all cores make in a process that does nothing else.
func bareHashRate(b *testing.B, length time.Duration) float64 {
	b.Helper()
	if kind := fmt.Sprintf("argon2id m=%d,t=%d,p=%d", argon2MemoryKiB, argon2Passes, argon2Lanes); kind != password.LiveKind {
		b.Fatalf("the benchmarks use %s, but Latch uses %s", kind, password.LiveKind)
	}
	self, err := os.Executable()
	if err != nil {
		b.Fatal(err)
	}
	command := exec.CommandContext(b.Context(), self)
	command.Env = append(command.Environ(), bareHashVariable+"="+length.String())
	command.Stderr = os.Stderr
	output, err := command.Output()
	if err != nil {
		b.Fatalf("run the bare hash: %v", err)
	}
	rate, err := strconv.ParseFloat(strings.TrimSpace(string(output)), 64)
	if err != nil {
		b.Fatalf("read the bare hash's rate: %v", err)
	}
	return rate
}

func hashFor(length time.Duration) float64 {
	cores := runtime.GOMAXPROCS(0)
	// With a small heap Go keeps handing the hash's memory back to the kernel, and the page faults would flatter Latch.
	ballast := make([]byte, 2*cores*argon2MemoryKiB<<10)
	defer runtime.KeepAlive(ballast)

	salt := make([]byte, 16)
	hash := func() error {
		argon2.IDKey([]byte(rightPassword), salt, argon2Passes, argon2MemoryKiB, argon2Lanes, 32)
		return nil
	}
	// Enough hashes to touch every page that the heap will use, however slow the machine.
	for range 12 {
		servertest.Together(cores, func(int) { _ = hash() })
	}
	rate, _ := closedLoop(cores, length, hash) // hash never fails.
	return rate
}
