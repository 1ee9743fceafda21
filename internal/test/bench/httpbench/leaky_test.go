package httpbench

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// leaks are the two defences that the leaky build lacks. Each text must occur exactly once in its file.
var leaks = []struct{ file, text, replacement string }{
	{"../../../auth/password_trial.go", "_, _ = s.verify(ctx, password.Dummy(), typed)", ""},
	{"../../../auth/trial.go", "time.Sleep(s.Floor.Length() + standingOf(ctx).slotWait - time.Since(started))", "_ = started"},
}

// buildLeaky builds Latch without the dummy hash and the response floor. The product has no switch for that.
func buildLeaky(b *testing.B) string {
	binary := filepath.Join(b.TempDir(), "leaky-latch")
	build := exec.CommandContext(b.Context(), "go", "build", "-buildvcs=false", "-overlay", leakyOverlay(b), "-o", binary,
		"github.com/pglatch/pglatch/cmd/latch")
	if output, err := build.CombinedOutput(); err != nil {
		b.Fatalf("build the leaky binary: %v\n%s", err, output)
	}
	return binary
}

// leakyOverlay writes patched copies of the sources, and returns the file that tells go build of them.
func leakyOverlay(t testing.TB) string {
	folder := t.TempDir()
	write := func(name string, content []byte) string {
		path := filepath.Join(folder, name)
		if err := os.WriteFile(path, content, 0o600); err != nil {
			t.Fatal(err)
		}
		return path
	}
	copies := map[string]string{}
	for _, leak := range leaks {
		source, err := os.ReadFile(leak.file)
		if err != nil {
			t.Fatal(err)
		}
		if count := strings.Count(string(source), leak.text); count != 1 {
			t.Fatalf("the leaky patch no longer applies: %s has %q %d times; update leaks", leak.file, leak.text, count)
		}
		copies[leak.file] = write(filepath.Base(leak.file), []byte(strings.Replace(string(source), leak.text, leak.replacement, 1)))
	}
	overlay, err := json.Marshal(map[string]any{"Replace": copies})
	if err != nil {
		t.Fatal(err)
	}
	return write("overlay.json", overlay)
}

func TestLeakyPatchStillAppliesAndCompiles(t *testing.T) {
	build := exec.CommandContext(t.Context(), "go", "build", "-overlay", leakyOverlay(t), "../../../auth")
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
}
