package manual

import (
	"testing"

	"github.com/pglatch/pglatch/internal/test/pgtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

func TestRunnerAcceptsOnlyTruePages(t *testing.T) {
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
