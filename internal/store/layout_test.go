package store_test

import (
	"io/fs"
	"maps"
	"os"
	"path"
	"regexp"
	"slices"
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

// Each table belongs to one layer. A new one is the gate's until it is listed here.
var accountsTables = strings.Fields(`accounts sessions session_rules session_cutoffs factors totp_enrolments recovery_codes
	passkeys challenges pending_sign_ins mail mail_turns mailbox_log links take_backs former_emails`)

func TestTheGateKnowsNothingOfAccounts(t *testing.T) {
	names := slices.Clone(accountsTables)
	for name := range sourceFiles(t, "functions/accounts") {
		names = append(names, strings.TrimSuffix(path.Base(name), ".sql"))
	}
	ofAccounts := regexp.MustCompile(`latch\.(` + strings.Join(names, "|") + `)\b|'(pin|totp|recovery)'`)

	files := sourceFiles(t, "functions/gate")
	maps.Copy(files, sourceFiles(t, "views"))
	for name, text := range files {
		found := ofAccounts.FindString(text)
		if belongs := name == "views/mail_queue.sql" || name == "views/_exported_accounts.sql"; (found != "") != belongs {
			t.Errorf("%s mentions %q of the accounts layer", name, found)
		}
	}
}

// The accounts may read latch.policies, which is public, and may hold a row that a function of the gate returned.
func TestAccountsTouchNoTableOfTheGate(t *testing.T) {
	tables := pgtest.Values[string](pgtest.New(t), pgtest.Owner, `SELECT relname::text FROM pg_class
		WHERE relnamespace = 'latch'::regnamespace AND relkind = 'r' AND relname <> ALL ($1) AND relname <> 'policies'`, accountsTables)
	touches := regexp.MustCompile(`(FROM|JOIN|INTO|UPDATE|USING)\s+latch\.(` + strings.Join(tables, "|") + `)\b|,\s+latch\.(` +
		strings.Join(tables, "|") + `) [a-z]\b`)
	for name, text := range sourceFiles(t, "functions/accounts") {
		check.Equal(t, name, touches.FindString(text), "")
	}
}

// reached lists every function that a claim or a clear can call, with the number of lines in its body.
func reached(t *testing.T) map[string]int {
	sources, lines := map[string]string{}, map[string]int{}
	for name, text := range sourceFiles(t, "functions") {
		sources[strings.TrimSuffix(path.Base(name), ".sql")] = text
	}
	body, call := regexp.MustCompile(`(?ms)^(?:AS \$\$\n(.*?)^\$\$;|(RETURN .*?;\n))`), regexp.MustCompile(`latch\.(\w+)\(`)
	for waiting := []string{"claim_login_attempt", "clear_login_attempt"}; len(waiting) > 0; waiting = waiting[1:] {
		if name := waiting[0]; lines[name] == 0 {
			text := strings.Join(body.FindStringSubmatch(sources[name])[1:], "")
			lines[name] = strings.Count(text, "\n")
			for _, found := range call.FindAllStringSubmatch(text, -1) {
				waiting = append(waiting, found[1])
			}
		}
	}
	return lines
}

func TestTheClaimReadsInOneSitting(t *testing.T) {
	functions, total := reached(t), 0
	for name, lines := range functions {
		total += lines
		if lines > 75 {
			t.Errorf("%s has %d lines, want at most 75", name, lines)
		}
	}
	if len(functions) > 29 || total > 620 {
		t.Errorf("a claim and a clear take %d functions and %d lines, want at most 29 and 620: %v", len(functions), total, functions)
	}

	inserts := regexp.MustCompile(`INSERT INTO latch\.budgets`)
	for name, text := range sourceFiles(t, "functions") {
		// _move_login counts nothing: it puts back the rows that it took out, under a new email.
		want := map[string]int{"claim_login_attempt.sql": 1, "_move_login.sql": 1}[path.Base(name)]
		check.Equal(t, "statements of "+name+" that add to a budget", len(inserts.FindAllString(text, -1)), want)
	}
}

func TestDoctorKnowsTheShippedPolicies(t *testing.T) {
	differing := pgtest.Values[string](pgtest.New(t), pgtest.Owner, `
		SELECT name FROM latch.policies p FULL JOIN latch._shipped_policies() s USING (name)
		WHERE p.name IS NULL OR s.name IS NULL OR NOT to_jsonb(p) @> to_jsonb(s) OR p.delays <> s.delays`)
	check.Equal(t, "policies that a new installation has otherwise", strings.Join(differing, ", "), "")
}
