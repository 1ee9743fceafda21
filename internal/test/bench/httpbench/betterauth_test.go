package httpbench

import (
	"bufio"
	_ "embed"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/pglatch/pglatch/internal/test/bench"
	"github.com/pglatch/pglatch/internal/test/pgtest"
)

//go:embed testdata/better-auth.mjs
var betterAuthScript string

const (
	betterAuthVersion = "1.7.30"
	nodeArgon2Version = "2.2.2"
)

// startBetterAuth serves these accounts from tables of its own in Latch's database.
func startBetterAuth(b *testing.B, db *pgtest.DB, accounts []string) (server *client, name string) {
	settings, err := json.Marshal(map[string]any{
		"databaseUrl": db.URL(pgtest.Owner), "emails": accounts, "password": rightPassword,
		"argon2": map[string]int{"memoryCost": argon2MemoryKiB, "timeCost": argon2Passes, "parallelism": argon2Lanes},
	})
	if err != nil {
		b.Fatal(err)
	}
	// A script on standard input finds its packages in the working folder.
	command := exec.CommandContext(b.Context(), pgtest.Need(b, "node"), "--input-type=module")
	command.Dir = bench.NPM(b, "better-auth@"+betterAuthVersion, "@node-rs/argon2@"+nodeArgon2Version, "pg@8.23.1")
	command.Env = append(command.Environ(), "NODE_ENV=production", "BETTER_AUTH_TELEMETRY=0", "SETTINGS="+string(settings))
	command.Stdin, command.Stderr = strings.NewReader(betterAuthScript), os.Stderr
	output, err := command.StdoutPipe()
	if err == nil {
		err = command.Start()
	}
	if err != nil {
		b.Fatalf("start better-auth: %v", err)
	}
	b.Cleanup(func() { _ = command.Wait() }) // The context has killed it.

	defer time.AfterFunc(2*time.Minute, func() { _ = command.Process.Kill() }).Stop()
	origin, err := bufio.NewReader(output).ReadString('\n')
	if origin = strings.TrimSpace(origin); err != nil || !strings.HasPrefix(origin, "http://127.0.0.1:") {
		b.Fatalf("better-auth printed %q instead of its origin: %v", origin, err)
	}
	return newClient(b, origin+"/api/auth/sign-in/email", origin),
		fmt.Sprintf("better-auth %s with @node-rs/argon2 %s", betterAuthVersion, nodeArgon2Version)
}
