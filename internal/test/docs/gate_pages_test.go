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
	runSQL(t, "../../../docs/reports.md")
	runSQL(t, "../../../docs/wide-attacks.md")
}

func TestGatePagesAreComplete(t *testing.T) {
	t.Parallel()
	const columnsOf = `SELECT attname::text FROM pg_attribute WHERE attnum > 0 AND NOT attisdropped AND attrelid = `
	db := pgtest.New(t)
	for _, list := range []struct{ kind, page, query string }{
		{"function", sqlPage, `
			SELECT DISTINCT proname::text FROM pg_proc, unnest('{latch_app,latch_admin}'::name[]) AS grantee
			WHERE pronamespace = 'latch'::regnamespace AND has_function_privilege(grantee, oid, 'EXECUTE')
			  AND proname = ANY ('{` + strings.Join(functionsOf(t, "gate"), ",") + `}')`},
		{"claim column", sqlPage, columnsOf + `'latch.claim_result'::regclass`},
		{"policy column", policiesPage, columnsOf + `'latch.policies'::regclass`},
		{"shipped policy", policiesPage, `SELECT name FROM latch.policies`},
	} {
		page, names := readPage(t, list.page), pgtest.Values[string](db, pgtest.Monitor, list.query)
		if len(names) == 0 {
			t.Errorf("the database has no %s", list.kind)
		}
		for _, name := range names {
			// A passing mention is not enough: it must head a row of a table.
			if !regexp.MustCompile("(?m)^\\| [^|\n]*`" + regexp.QuoteMeta(name) + "[`( ]").MatchString(page) {
				t.Errorf("%s has no row for the %s %s", list.page, list.kind, name)
			}
		}
	}
}
