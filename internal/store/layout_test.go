package store_test

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/pgtest"
)

// sourceFiles returns the text of each hand-written SQL file under a folder of sql/, by path.
func sourceFiles(t *testing.T, folder string) map[string]string {
	t.Helper()
	root, files := os.DirFS("../../sql"), map[string]string{}
	check.NoError(t, fs.WalkDir(root, folder, func(name string, _ fs.DirEntry, err error) error {
		if err != nil || path.Ext(name) != ".sql" {
			return err
		}
		text, err := fs.ReadFile(root, name)
		files[name] = string(text)
		return err
	}))
	return files
}

func TestSQLStaysWithin120Columns(t *testing.T) {
	for _, folder := range []string{"changes", "functions", "views"} {
		for name, text := range sourceFiles(t, folder) {
			for i, line := range strings.Split(text, "\n") {
				if width := utf8.RuneCountInString(line); width > 120 {
					t.Errorf("%s:%d has %d columns", name, i+1, width)
				}
			}
		}
	}
}

func TestTheGateKnowsNothingOfAccounts(t *testing.T) {
	var names []string
	for name := range sourceFiles(t, "functions/accounts") {
		names = append(names, strings.TrimSuffix(path.Base(name), ".sql"))
	}
	tables := regexp.MustCompile(`CREATE TABLE latch\.(\w+)`)
	for _, found := range tables.FindAllStringSubmatch(sourceFiles(t, "migrations")["migrations/00002_accounts.sql"], -1) {
		names = append(names, found[1])
	}
	ofAccounts := regexp.MustCompile(`latch\.(` + strings.Join(names, "|") + `)\b|'(CHALLENGE|mail|pin|totp|recovery)'`)

	files := sourceFiles(t, "functions/gate")
	for name, text := range sourceFiles(t, "views") {
		files[name] = text
	}
	for name, text := range files {
		found := ofAccounts.FindString(text)
		if belongs := name == "views/mail_queue.sql" || name == "views/_exported_accounts.sql"; (found != "") != belongs {
			t.Errorf("%s mentions %q of the accounts layer", name, found)
		}
	}
}

func TestTheClaimReadsAtAGlance(t *testing.T) {
	shown := pgtest.Value[string](pgtest.New(t), pgtest.App, "SELECT pg_get_functiondef('latch.claim_login_attempt'::regproc)")
	if lines := strings.Count(shown, "\n"); lines > 80 {
		t.Errorf(`\sf shows %d lines, want at most 80`, lines)
	}
	check.Equal(t, "statements that name latch.budgets", strings.Count(shown, "latch.budgets"), 1)

	inserts := regexp.MustCompile(`INSERT INTO latch\.budgets`)
	for name, text := range sourceFiles(t, "functions") {
		// _move_login counts nothing: it puts back the rows that it took out, under a new email.
		may := path.Base(name) == "claim_login_attempt.sql" || path.Base(name) == "_move_login.sql"
		check.Equal(t, name+" adds to a budget", inserts.MatchString(text), may)
	}
}

func TestDoctorKnowsTheShippedPolicies(t *testing.T) {
	differing := pgtest.Values[string](pgtest.New(t), pgtest.Owner, `
		SELECT name FROM latch.policies p FULL JOIN latch._shipped_policies() s USING (name)
		WHERE p.name IS NULL OR s.name IS NULL OR NOT to_jsonb(p) @> to_jsonb(s) OR p.delays <> s.delays`)
	check.Equal(t, "policies that a new installation has otherwise", strings.Join(differing, ", "), "")
}
