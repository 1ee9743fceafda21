package docs

import (
	"io/fs"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/pgtest"
)

const (
	sqlPage      = "../../../docs/sql.md"
	policiesPage = "../../../docs/policies.md"
)

// functionsOf names the functions in these folders of sql/functions, at any depth. Each has a file of its own.
func functionsOf(t *testing.T, folders ...string) (names []string) {
	t.Helper()
	for _, folder := range folders {
		check.NoError(t, filepath.WalkDir("../../../sql/functions/"+folder, func(path string, _ fs.DirEntry, err error) error {
			if name, isSQL := strings.CutSuffix(filepath.Base(path), ".sql"); isSQL {
				names = append(names, name)
			}
			return err
		}))
	}
	return names
}

func TestGatePagesRun(t *testing.T) {
	t.Parallel()
	runSQL(t, sqlPage)
	runSQL(t, policiesPage)
	runSQL(t, "../../../docs/wide-attacks.md")
}

// described is a function or a column, with the comment that the pages point to for its details.
type described struct{ name, comment string }

// describe runs a query whose one column is a name, a space and a comment.
func describe(db *pgtest.DB, query string, argument any) (all []described) {
	for _, row := range pgtest.Values[string](db, pgtest.Monitor, query, argument) {
		name, comment, _ := strings.Cut(row, " ")
		all = append(all, described{name, comment})
	}
	return all
}

// describedFunctions returns those of these functions that are not private.
func describedFunctions(db *pgtest.DB, names []string) []described {
	return describe(db, `
		SELECT concat_ws(' ', proname, obj_description(oid, 'pg_proc')) FROM pg_proc
		WHERE pronamespace = 'latch'::regnamespace AND proname = ANY ($1) AND NOT starts_with(proname, '_')`, names)
}

func describedColumns(db *pgtest.DB, table string) []described {
	return describe(db, `
		SELECT concat_ws(' ', attname, col_description(attrelid, attnum)) FROM pg_attribute
		WHERE attnum > 0 AND NOT attisdropped AND attrelid = $1::text::regclass`, table)
}

// wantNamed fails the test unless the page names each of these, and each has a comment.
func wantNamed(t *testing.T, page string, all []described) {
	t.Helper()
	if len(all) == 0 {
		t.Error("the database has nothing to look for")
	}
	for _, one := range all {
		if !strings.Contains(page, "`"+one.name+"`") && !strings.Contains(page, "`"+one.name+"(") {
			t.Errorf("the page does not name %s", one.name)
		}
		if one.comment == "" {
			t.Errorf("%s has no comment", one.name)
		}
	}
}

// rowHeads returns the first cell of every row of a page's tables.
func rowHeads(page string) string {
	return strings.Join(regexp.MustCompile(`(?m)^\| [^|\n]*`).FindAllString(page, -1), "\n")
}

func TestGatePagesAreComplete(t *testing.T) {
	t.Parallel()
	db, gate, policies := pgtest.New(t), rowHeads(readPage(t, sqlPage)), readPage(t, policiesPage)
	wantNamed(t, gate, describedFunctions(db, functionsOf(t, "gate")))
	wantNamed(t, gate, describedColumns(db, "latch.claim_result"))
	wantNamed(t, policies, describedColumns(db, "latch.policies"))
	for _, name := range pgtest.Values[string](db, pgtest.Monitor, "SELECT name FROM latch.policies") {
		if !strings.Contains(rowHeads(policies), "`"+name+"`") {
			t.Errorf("%s has no row for the shipped policy %s", policiesPage, name)
		}
	}
}
