package clients

import (
	"path/filepath"
	"strconv"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/pgtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

// inCheckout returns the absolute path of a file of the repository.
func inCheckout(t *testing.T, parts ...string) string {
	root, err := filepath.Abs(filepath.Join("..", "..", ".."))
	check.NoError(t, err)
	return filepath.Join(root, filepath.Join(parts...))
}

func connectionOf(t *testing.T, db *pgtest.DB, role pgtest.Role) *pgconn.Config {
	config, err := pgconn.ParseConfig(db.URL(role))
	check.NoError(t, err)
	return config
}

// pgVariables returns the environment with which a program connects as the role.
func pgVariables(t *testing.T, db *pgtest.DB, role pgtest.Role) []string {
	config := connectionOf(t, db, role)
	return []string{
		"PGHOST=" + config.Host, "PGPORT=" + strconv.Itoa(int(config.Port)),
		"PGDATABASE=" + config.Database, "PGUSER=" + config.User, "PGPASSWORD=" + config.Password,
	}
}

// letAppCreateTables lets the member of latch_app keep its own users in the schema public.
func letAppCreateTables(t *testing.T, db *pgtest.DB) {
	user := pgx.Identifier{connectionOf(t, db, pgtest.App).User}
	db.Exec(pgtest.Owner, "GRANT CREATE ON SCHEMA public TO "+user.Sanitize())
}
