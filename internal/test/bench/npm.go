package bench

import (
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/pglatch/pglatch/internal/test/pgtest"
)

var pinned = regexp.MustCompile(`^(@[\w.-]+/)?\w[\w.-]*@\d+\.\d+\.\d+$`)

// NPM installs packages, each given as name@1.2.3, in the user's cache and returns
// the folder that holds their node_modules. Install scripts are not run.
func NPM(b testing.TB, packages ...string) string {
	b.Helper()
	folder, err := npmFolder(packages)
	if err != nil {
		b.Fatal(err)
	}
	flags := []string{"install", "--prefix", folder, "--save-exact", "--prefer-offline", "--ignore-scripts", "--no-audit", "--no-fund"}
	install := exec.CommandContext(b.Context(), pgtest.Need(b, "npm"), append(flags, packages...)...)
	if output, err := install.CombinedOutput(); err != nil {
		b.Fatalf("npm install: %v\n%s", err, output)
	}
	return folder
}

func npmFolder(packages []string) (string, error) {
	for _, name := range packages {
		if !pinned.MatchString(name) {
			return "", fmt.Errorf("npm package %q is not pinned as name@1.2.3", name)
		}
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	sum := sha256.Sum256([]byte(strings.Join(packages, " ")))
	return filepath.Join(cache, "latch-bench", fmt.Sprintf("npm-%x", sum[:6])), nil
}
