package httpbench

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/pglatch/pglatch/internal/test/check"
)

// buildWith builds Latch as if these files held these sources, and returns the binary's path.
func buildWith(b *testing.B, sources map[string]string) string {
	binary := filepath.Join(b.TempDir(), "latch")
	build := exec.CommandContext(b.Context(), "go", "build", "-buildvcs=false", "-overlay", overlayOf(b, sources), "-o", binary,
		"github.com/pglatch/pglatch/cmd/latch")
	if output, err := build.CombinedOutput(); err != nil {
		b.Fatalf("build a patched binary: %v\n%s", err, output)
	}
	return binary
}

// overlayOf writes the sources outside the checkout, and returns the file that tells go build of them.
func overlayOf(t testing.TB, sources map[string]string) string {
	write := func(content []byte) string {
		path := filepath.Join(t.TempDir(), "file")
		check.NoError(t, os.WriteFile(path, content, 0o600))
		return path
	}
	copies := map[string]string{}
	for file, source := range sources {
		copies[file] = write([]byte(source))
	}
	overlay, err := json.Marshal(map[string]any{"Replace": copies})
	check.NoError(t, err)
	return write(overlay)
}
