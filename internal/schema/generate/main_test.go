package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestRepositoryIsGeneratedAndReleasedMigrationsAreUnchanged(t *testing.T) {
	t.Chdir("../../..")
	if err := run(true, false); err != nil {
		t.Fatal(err)
	}
}

func TestLifeOfAFunctionsMigration(t *testing.T) {
	t.Chdir(t.TempDir())
	write := func(path, content string) {
		t.Helper()
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	generate := func(release bool, wantFiles, wantLiteral string) string {
		t.Helper()
		if err := run(false, release); err != nil {
			t.Fatal(err)
		}
		if err := run(true, false); err != nil {
			t.Fatalf("check after generating: %v", err)
		}
		paths := sqlFiles("sql/migrations")
		if got := strings.ReplaceAll(strings.Join(paths, " "), "sql/migrations/", ""); got != wantFiles {
			t.Fatalf("migrations = %s, want %s", got, wantFiles)
		}
		source, _ := os.ReadFile(versionFile)
		newest, _ := os.ReadFile(paths[len(paths)-1])
		if string(source) != wantLiteral || !strings.Contains(string(newest), wantLiteral) {
			t.Fatalf("want %q in both %q and %q", wantLiteral, source, newest)
		}
		return string(newest)
	}
	write(releasedFile, "")
	write(versionFile, "RETURN 0;")
	write("sql/migrations/00001_a.sql", "table a")
	write("sql/views/a.sql", "<view>")
	write("sql/functions/accounts/a.sql", "<account>")
	write("sql/functions/gate/z.sql", "<gate>")

	pasted := generate(false, "00001_a.sql 00002_functions.sql", "RETURN 2;")
	gate, account, view := strings.Index(pasted, "<gate>"), strings.Index(pasted, "<account>"), strings.Index(pasted, "<view>")
	if gate < 0 || account < gate || view < account {
		t.Errorf("sources are missing or out of order:\n%s", pasted)
	}

	// An unreleased one moves behind new tables.
	write("sql/migrations/00002_b.sql", "table b")
	const released = "00001_a.sql 00002_b.sql 00003_functions.sql"
	generate(true, released, "RETURN 3;")

	// A released one is followed by another only once something changes.
	generate(false, released, "RETURN 3;")
	write("sql/views/a.sql", "<new view>")
	if run(true, false) == nil {
		t.Error("the check missed an edited view")
	}
	generate(false, released+" 00004_functions.sql", "RETURN 4;")

	write("sql/migrations/00001_a.sql", "table a, edited")
	if run(false, true) == nil {
		t.Error("an edit to a released migration was accepted")
	}
}
