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
	{"../../../auth/attempt_password.go", "_, _ = a.verify(password.Dummy(), typed)", ""},
	{"../../../auth/attempt_password.go", "time.Sleep(a.Floor.After(max(a.visit.hashWait, lookup.took)) - time.Since(a.started))", "_ = lookup"},
}

// buildLeaky builds Latch without the dummy hash and the response floor. The product has no switch for that.
func buildLeaky(b *testing.B) string { return buildWith(b, leakySources(b)) }

func leakySources(t testing.TB) map[string]string {
	sources := map[string]string{}
	for _, leak := range leaks {
		if sources[leak.file] == "" {
			source, err := os.ReadFile(leak.file)
			check.NoError(t, err)
			sources[leak.file] = string(source)
		}
		if count := strings.Count(sources[leak.file], leak.text); count != 1 {
			t.Fatalf("the leaky patch no longer applies: %s has %q %d times; update leaks", leak.file, leak.text, count)
		}
		sources[leak.file] = strings.Replace(sources[leak.file], leak.text, leak.replacement, 1)
	}
	return sources
}

func TestLeakyPatchStillAppliesAndCompiles(t *testing.T) {
	build := exec.CommandContext(t.Context(), "go", "build", "-overlay", overlayOf(t, leakySources(t)), "../../../auth")
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
}
