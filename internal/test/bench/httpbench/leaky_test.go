package httpbench

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/pglatch/pglatch/internal/test/check"
)

// leaks are the two defences that the leaky build lacks. Each text must occur exactly once in its file.
var leaks = []struct{ file, text, replacement string }{
	{"../../../auth/password_trial.go", "_, _ = s.verify(ctx, password.Dummy(), typed)", ""},
	{"../../../auth/trial.go", "time.Sleep(s.Floor.Length() + standingOf(ctx).slotWait - time.Since(started))", "_ = started"},
}

// buildLeaky builds Latch without the dummy hash and the response floor. The product has no switch for that.
func buildLeaky(b *testing.B) string { return buildWith(b, leakySources(b)) }

func leakySources(t testing.TB) map[string]string {
	sources := map[string]string{}
	for _, leak := range leaks {
		source, err := os.ReadFile(leak.file)
		check.NoError(t, err)
		if count := strings.Count(string(source), leak.text); count != 1 {
			t.Fatalf("the leaky patch no longer applies: %s has %q %d times; update leaks", leak.file, leak.text, count)
		}
		sources[leak.file] = strings.Replace(string(source), leak.text, leak.replacement, 1)
	}
	return sources
}

func TestLeakyPatchStillAppliesAndCompiles(t *testing.T) {
	build := exec.CommandContext(t.Context(), "go", "build", "-overlay", overlayOf(t, leakySources(t)), "../../../auth")
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
}
