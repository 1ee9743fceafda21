package docs

import (
	"flag"
	"os"
	"strings"
	"testing"

	"github.com/pglatch/pglatch/internal/test/pgtest"
)

var update = flag.Bool("update", false, "rewrite the table in docs/accounts.md")

func TestAccountsPageListsEveryGrantedFunction(t *testing.T) {
	const page, rule = "../../../docs/accounts.md", "| --- | --- | --- |\n"
	rows := pgtest.Values[string](pgtest.New(t), pgtest.Owner, `
		SELECT format(E'| `+"`%s(%s)`"+` | %s | %s |\n', proname, array_to_string(proargnames[:pronargs], ', '), roles, obj_description(oid, 'pg_proc'))
		FROM pg_proc, LATERAL (
			SELECT string_agg(role, ', ') AS roles FROM unnest('{server,monitor,support,admin}'::text[]) role
			WHERE has_function_privilege('latch_' || role, oid, 'EXECUTE')) granted
		WHERE pronamespace = 'latch'::regnamespace AND proname = ANY ($1) AND roles IS NOT NULL
		ORDER BY proname`, functionsOf(t, "accounts", "health"))

	prose, table, _ := strings.Cut(readPage(t, page), rule)
	if want := strings.Join(rows, ""); *update {
		if err := os.WriteFile(page, []byte(prose+rule+want), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if len(rows) == 0 || table != want {
		t.Error("docs/accounts.md is out of date: run go test ./internal/test/docs -run Accounts -update")
	}
}
