package gate

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/pglatch/pglatch/internal/store"
	"github.com/pglatch/pglatch/internal/test/pgtest"
)

func runProgram(t *testing.T, program string, args ...string) {
	t.Helper()
	if output, err := exec.CommandContext(t.Context(), pgtest.Need(t, program), args...).CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", program, err, output)
	}
}

// The commands are those of docs/operations.md.
func TestDumpAndRestoreKeepStateAndGrants(t *testing.T) {
	t.Parallel()
	g := newGate(t)
	g.SetLoginPolicy("pair_limit = 5")
	g.claimTimes(5, try{login: "ada", ip: "192.0.2.1"})
	device := g.remember("ada")
	dump := filepath.Join(t.TempDir(), "latch.dump")
	runProgram(t, "pg_dump", "--format=custom", "--file="+dump, g.URL(pgtest.Owner))

	restored := gate{pgtest.Empty(t), t, g.began}
	runProgram(t, "pg_restore", "--single-transaction", "--no-owner", "--dbname="+restored.URL(pgtest.Owner), dump)
	restored.shows(locks, "(login,ada,locked,5,5,f,t)")
	restored.shows(limits, "(192.0.2.1,ada,5,t)")
	restored.shows("SELECT action FROM latch.admin_log", "(update_policy)")
	restored.showsTo(pgtest.App, "SELECT outcome FROM latch.claim_login_attempt('ada')", "(locked)")
	restored.showsTo(pgtest.App, fmt.Sprintf("SELECT outcome FROM latch.claim_login_attempt('ada', NULL, '%s')", device), "(compare)")
	restored.remember("grace")
	restored.refuses(pgtest.App, "SELECT latch.unlock_login('ada')", "42501")
	if applied, err := store.Migrate(t.Context(), restored.URL(pgtest.Owner)); err != nil || len(applied) > 0 {
		t.Errorf("migrating the restored database applied %v: %v", applied, err)
	}
}
