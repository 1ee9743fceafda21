package docs

import (
	"slices"
	"strings"
	"testing"

	"github.com/pglatch/pglatch/internal/store"
	"github.com/pglatch/pglatch/internal/test/pgtest"
)

const operationsPage = "../../../docs/operations.md"

func TestOnCallPageRuns(t *testing.T) {
	t.Parallel()
	runSQL(t, "../../../docs/on-call.md")
}

// The page ends by removing Latch.
func TestOperationsPageRunsAndLeavesNothing(t *testing.T) {
	t.Parallel()
	db := pgtest.New(t)
	db.Exec(pgtest.Owner, "CREATE TABLE public.users (email text)")
	if err := runPage(t.Context(), pgtest.Need(t, "psql"), db, readPage(t, operationsPage)); err != nil {
		t.Fatal(err)
	}

	// pg_shdepend lists what any role but the bootstrap superuser owns or is granted, which is what stops DROP ROLE.
	left := pgtest.Values[string](db, pgtest.Owner, `
		SELECT pg_describe_object(classid, objid, objsubid) FROM pg_shdepend
		WHERE dbid = (SELECT oid FROM pg_database WHERE datname = current_database())`)
	if !slices.Equal(left, []string{"table users"}) {
		t.Errorf("removal should leave only the app's table, but left %q", left)
	}
	if applied, err := store.Migrate(t.Context(), db.URL(pgtest.Owner)); err != nil || len(applied) != store.Version() {
		t.Errorf("installing again applied %v: %v", applied, err)
	}
}

func TestOperationsPageListsEveryView(t *testing.T) {
	t.Parallel()
	page := readPage(t, operationsPage)
	views := pgtest.Values[string](pgtest.New(t), pgtest.Monitor,
		"SELECT table_name::text FROM information_schema.views WHERE table_schema = 'latch'")
	if len(views) == 0 {
		t.Error("a monitor can read no view")
	}
	for _, view := range views {
		if !strings.Contains(page, "\n| `"+view+"` |") {
			t.Errorf("%s has no row for the view %s", operationsPage, view)
		}
	}
}
