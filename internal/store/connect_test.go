package store_test

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/pglatch/pglatch/internal/store"
	"github.com/pglatch/pglatch/internal/test/check"
)

// Go turns a container's CPU limit into GOMAXPROCS as it starts, so the test runs itself again with that set.
func TestThePoolFollowsTheCPULimit(t *testing.T) {
	if os.Getenv("LATCH_TEST_PRINT_POOL") != "" {
		pool, err := store.Connect(t.Context(), "postgres:///never_contacted")
		check.NoError(t, err)
		defer pool.Close()
		fmt.Printf("pool of %d\n", pool.Config().MaxConns)
		return
	}
	for cpus, want := range map[string]string{"1": "pool of 9\n", "5": "pool of 13\n"} {
		again := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
		again.Env = append(os.Environ(), "LATCH_TEST_PRINT_POOL=1", "GOMAXPROCS="+cpus)
		output, err := again.CombinedOutput()
		if err != nil || !strings.Contains(string(output), want) {
			t.Errorf("with %s CPUs: %v: %s", cpus, err, output)
		}
	}
}
