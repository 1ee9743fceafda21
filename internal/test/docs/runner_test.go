package docs

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/pglatch/pglatch/internal/test/pgtest"
)

// A page's sql blocks run in order through psql, against one fresh database. A block runs as an app unless its fence
// names another pgtest role, as in "sql as=admin". A text block directly after it is what psql must print.
var (
	sqlFence      = regexp.MustCompile("(?m)^[ >]*```sql\\b")
	sqlBlock      = regexp.MustCompile("(?ms)^```sql(?: as=([a-z]+))?\n(.*?)^```$(?:\n+```text\n(.*?)^```$)?")
	trailingSpace = regexp.MustCompile(`(?m) +$`)
)

// runSQL fails the test unless the Markdown file has sql blocks, and each of them
// succeeds and prints what the page says.
func runSQL(t *testing.T, path string) {
	t.Helper()
	if err := runPage(t.Context(), pgtest.Need(t, "psql"), pgtest.New(t), readPage(t, path)); err != nil {
		t.Errorf("%s: %v", path, err)
	}
}

// readPage returns the text of a page.
func readPage(t *testing.T, path string) string {
	t.Helper()
	page, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(page)
}

func runPage(ctx context.Context, psql string, db *pgtest.DB, page string) error {
	blocks := sqlBlock.FindAllStringSubmatch(page, -1)
	if fences := len(sqlFence.FindAllString(page, -1)); fences == 0 || fences != len(blocks) {
		return fmt.Errorf("%d sql fences, of which %d are unindented, closed and marked sql or sql as=ROLE", fences, len(blocks))
	}
	for _, block := range blocks {
		role, sql, shown := pgtest.App, block[2], block[3]
		if block[1] != "" {
			role = pgtest.Role(block[1])
		}
		var stderr bytes.Buffer
		command := exec.CommandContext(ctx, psql, "--no-psqlrc", "--quiet", "--set=ON_ERROR_STOP=1", db.URL(role))
		command.Env = append(os.Environ(), "LC_ALL=C", "PGCLIENTENCODING=UTF8")
		command.Stdin, command.Stderr = strings.NewReader(sql), &stderr
		printed, err := command.Output()
		if err != nil {
			return fmt.Errorf("as %s:\n%s%w: %s", role, sql, err, &stderr)
		}
		if shown != "" && tidy(string(printed)) != tidy(shown) {
			return fmt.Errorf("as %s:\n%sprints\n%sbut the page shows\n%s", role, sql, printed, shown)
		}
	}
	return nil
}

// tidy drops the padding that psql prints and editors strip.
func tidy(output string) string {
	return strings.Trim(trailingSpace.ReplaceAllString(output, ""), "\n")
}

func TestMain(m *testing.M) { pgtest.Main(m) }

func TestRunnerAcceptsOnlyTruePages(t *testing.T) {
	t.Parallel()
	const one = "```sql\nSELECT 1 AS n;\n```\n"
	psql, db := pgtest.Need(t, "psql"), pgtest.New(t)
	for name, test := range map[string]struct {
		page string
		ok   bool
	}{
		"true output":      {one + "\n```text\n n\n---\n 1\n(1 row)\n```\n", true},
		"false output":     {one + "\n```text\n n\n---\n 2\n(1 row)\n```\n", false},
		"role that may":    {"```sql as=monitor\nTABLE latch.policies;\n```\n", true},
		"role that cannot": {"```sql\nTABLE latch.policies;\n```\n", false},
		"later error":      {one + "```sql\nSELECT nothing;\nSELECT 1;\n```\n", false},
		"block left out":   {one + "```sql role=admin\nSELECT 1;\n```\n", false},
		"no block":         {"Only prose.\n", false},
	} {
		if err := runPage(t.Context(), psql, db, test.page); (err == nil) != test.ok {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
