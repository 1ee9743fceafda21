package store_test

import (
	"strings"
	"testing"

	"github.com/jackc/pgerrcode"
	"github.com/jackc/pgx/v5"

	"github.com/pglatch/pglatch/db"
	"github.com/pglatch/pglatch/internal/store"
	"github.com/pglatch/pglatch/internal/test/pgtest"
)

// DEALLOCATE ALL does to a connection what a pooler does when it swaps one: the prepared statements are gone.
func TestALostStatementNamesThePoolerSetting(t *testing.T) {
	t.Parallel()
	ctx, url := t.Context(), pgtest.New(t).URL(pgtest.Server)
	for name, run := range map[string]func(db.DBTX) error{
		"Exec": func(conn db.DBTX) error {
			_, err := conn.Exec(ctx, "SELECT $1::int", 1)
			return err
		},
		"QueryRow": func(conn db.DBTX) error { return conn.QueryRow(ctx, "SELECT 1").Scan(new(int)) },
		"Query": func(conn db.DBTX) error {
			rows, err := conn.Query(ctx, "SELECT 1")
			if err == nil {
				_, err = pgx.CollectRows(rows, pgx.RowTo[int])
			}
			return err
		},
	} {
		t.Run(name, func(t *testing.T) {
			conn, err := pgx.Connect(ctx, url)
			if err != nil {
				t.Fatal(err)
			}
			defer conn.Close(ctx)
			if err := run(store.WithPoolerAdvice(conn)); err != nil {
				t.Fatal(err)
			}
			if _, err := conn.Exec(ctx, "DEALLOCATE ALL"); err != nil {
				t.Fatal(err)
			}
			err = run(store.WithPoolerAdvice(conn))
			if store.State(err) != pgerrcode.InvalidSQLStatementName || !strings.Contains(err.Error(), "default_query_exec_mode=exec") {
				t.Errorf("got %v, want 26000 and the setting", err)
			}
		})
	}
}
