package localpg

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
)

const oldestMajor = 15

// ErrNotInstalled means that no PostgreSQL server binaries were found.
var ErrNotInstalled = errors.New("the PostgreSQL server is not installed")

// Package managers keep the server's binaries off PATH. Keep in step with .ci/need-postgres.
var packagedBinDirs = []string{
	"/usr/lib/postgresql/*/bin",
	"/opt/homebrew/opt/postgresql*/bin",
	"/usr/local/opt/postgresql*/bin",
	"/home/linuxbrew/.linuxbrew/opt/postgresql*/bin",
}

// BinDir returns the folder that holds postgres and initdb: LATCH_PG_BIN if it
// is set, else the one on PATH, else the newest from Debian or Homebrew.
func BinDir() (string, error) {
	if dir := os.Getenv("LATCH_PG_BIN"); dir != "" {
		if !holdsServer(dir) {
			return "", fmt.Errorf("%w in %q: set LATCH_PG_BIN to the folder that holds postgres and initdb", ErrNotInstalled, dir)
		}
		return filepath.Abs(dir)
	}
	candidates := filepath.SplitList(os.Getenv("PATH"))
	for _, pattern := range packagedBinDirs {
		matches, _ := filepath.Glob(pattern) // The patterns are well formed.
		slices.SortFunc(matches, func(a, b string) int { return firstNumber(b) - firstNumber(a) })
		candidates = append(candidates, matches...)
	}
	for _, dir := range candidates {
		if filepath.IsAbs(dir) && holdsServer(dir) {
			return dir, nil
		}
	}
	return "", fmt.Errorf("%w: run `apt-get install postgresql` or `brew install postgresql@17`, "+
		"or set LATCH_PG_BIN to the folder that holds postgres and initdb", ErrNotInstalled)
}

func holdsServer(dir string) bool {
	_, noPostgres := exec.LookPath(dir + "/postgres")
	_, noInitdb := exec.LookPath(dir + "/initdb")
	return noPostgres == nil && noInitdb == nil
}

func majorVersion(ctx context.Context, binDir string) (int, error) {
	out, err := exec.CommandContext(ctx, filepath.Join(binDir, "postgres"), "--version").Output()
	if err != nil {
		return 0, fmt.Errorf("ask PostgreSQL in %s for its version: %w", binDir, err)
	}
	major := firstNumber(string(out))
	if major < oldestMajor {
		return 0, fmt.Errorf("%s holds PostgreSQL %d: install %d or later and set LATCH_PG_BIN to its bin folder", binDir, major, oldestMajor)
	}
	return major, nil
}

var digits = regexp.MustCompile(`\d+`)

// firstNumber returns 0 if text has none.
func firstNumber(text string) int {
	number, _ := strconv.Atoi(digits.FindString(text))
	return number
}
