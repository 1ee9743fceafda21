package sqlbench

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pglatch/pglatch/internal/test/bench"
	"github.com/pglatch/pglatch/internal/test/pgtest"
)

const limiterPackage = "rate-limiter-flexible@11.7.1"

// addLimiter creates the table of one rate-limiter-flexible limiter and returns its
// upsert, on the key that an SQL expression gives. Both are recorded from the library.
func addLimiter(b *testing.B, db *pgtest.DB, table, key string) string {
	b.Helper()
	const marker = "THE_KEY"
	record := exec.CommandContext(b.Context(), pgtest.Need(b, "node"), "testdata/record_limiter.cjs", table, marker)
	record.Env = append(os.Environ(), "NODE_PATH="+filepath.Join(bench.NPM(b, limiterPackage), "node_modules"))
	var queries []struct {
		Text   string
		Values []json.RawMessage
	}
	if err := json.Unmarshal([]byte(output(b, record)), &queries); err != nil || len(queries) != 2 {
		b.Fatalf("want a CREATE TABLE and an upsert, got %s: %v", queries, err)
	}
	db.Exec(pgtest.Owner, queries[0].Text)
	db.Exec(pgtest.Owner, "GRANT SELECT, INSERT, UPDATE ON "+table+" TO latch_app")

	var variables strings.Builder
	var parameters []string
	for i, value := range queries[1].Values {
		parameter := fmt.Sprint(":value", i)
		if prefix, isKey := strings.CutSuffix(strings.Trim(string(value), `"`), marker); isKey {
			parameter = fmt.Sprintf("'%s' || %s", prefix, key)
		} else {
			fmt.Fprintf(&variables, "\\set value%d %s\n", i, value)
		}
		parameters = append(parameters, fmt.Sprint("$", i+1), parameter)
	}
	return variables.String() + strings.NewReplacer(parameters...).Replace(queries[1].Text) + "\n"
}

// checkPoints fails unless a limiter's table has counted every call.
func checkPoints(b *testing.B, c *contender, table string) {
	b.Helper()
	if points := pgtest.Value[float64](c.db, pgtest.Owner, "SELECT sum(points) FROM "+table); points != c.transactions() {
		b.Fatalf("%s: %s counted %.0f of %.0f calls", c.name, table, points, c.transactions())
	}
}
