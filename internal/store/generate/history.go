package main

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pressly/goose/v3"
)

const (
	migrationsDir = "sql/migrations"
	tablesDir     = "sql/changes"
	// releasedFile lists the frozen files in the order that they were applied, in the format of sha256sum.
	releasedFile  = migrationsDir + "/released.sha256"
	generatedMark = "-- Code generated"
)

type file struct{ path, text string }

func readFile(path string) (file, error) {
	text, err := os.ReadFile(path)
	return file{path, string(text)}, err
}

func (f file) hash() string        { return fmt.Sprintf("%x", sha256.Sum256([]byte(f.text))) }
func (f file) isGenerated() bool   { return strings.HasPrefix(f.text, generatedMark) }
func (f file) isTableChange() bool { return filepath.Dir(f.path) == tablesDir }

// history is the migrations and table changes, sorted by whether they have been released.
type history struct {
	released      []file
	newMigrations []file   // Hand-written. They run before the generated one.
	newTables     []file   // They go into the generated one.
	drafts        []string // The paths of unreleased generated migrations, which are written afresh.
}

// readHistory fails if a released file has changed.
func readHistory() (history, error) {
	var past history
	list, err := readFile(releasedFile)
	if err != nil {
		return past, err
	}
	for line := range strings.Lines(list.text) {
		recorded, name, _ := strings.Cut(strings.TrimSpace(line), "  ")
		frozen, err := readFile(filepath.Join(migrationsDir, name))
		if err != nil {
			return past, err
		}
		if frozen.hash() != recorded {
			return past, fmt.Errorf("%s was released and has changed: restore it, and add a file to %s", frozen.path, tablesDir)
		}
		past.released = append(past.released, frozen)
	}

	paths, _ := filepath.Glob(migrationsDir + "/*.sql") // The patterns are well formed.
	tables, _ := filepath.Glob(tablesDir + "/*.sql")
	for _, path := range slices.Concat(paths, tables) {
		found, err := readFile(path)
		switch {
		case err != nil:
			return past, err
		case slices.Contains(past.released, found):
		case found.isTableChange():
			past.newTables = append(past.newTables, found)
		case found.isGenerated():
			past.drafts = append(past.drafts, path)
		case newestVersion([]file{found}) != past.nextVersion():
			return past, fmt.Errorf("%s should be named %05d_what.sql", path, past.nextVersion())
		default:
			past.newMigrations = append(past.newMigrations, found)
		}
	}
	return past, nil
}

func (h history) releasedMigrations() []file {
	return slices.DeleteFunc(slices.Clone(h.released), file.isTableChange)
}

// tables is every hand-written file, in order. Together they build today's tables.
func (h history) tables() []file {
	return slices.DeleteFunc(slices.Concat(h.released, h.newMigrations, h.newTables), file.isGenerated)
}

func (h history) releasedVersion() int { return newestVersion(h.releasedMigrations()) }
func (h history) nextVersion() int     { return h.releasedVersion() + len(h.newMigrations) + 1 }

// newestVersion is 0 if there is no migration, or if the last one's name has no number.
func newestVersion(migrations []file) int {
	if len(migrations) == 0 {
		return 0
	}
	version, _ := goose.NumericComponent(migrations[len(migrations)-1].path)
	return int(version)
}

// recordRelease freezes every migration and table change.
func recordRelease() error {
	past, err := readHistory()
	if err != nil {
		return err
	}
	files := slices.Concat(past.released, past.newMigrations, past.newTables)
	for _, path := range past.drafts {
		draft, err := readFile(path)
		if err != nil {
			return err
		}
		files = append(files, draft)
	}
	var list []byte
	for _, frozen := range files {
		name, err := filepath.Rel(migrationsDir, frozen.path)
		if err != nil {
			return err
		}
		list = fmt.Appendf(list, "%s  %s\n", frozen.hash(), name)
	}
	return os.WriteFile(releasedFile, list, 0o644)
}
