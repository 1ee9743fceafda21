package signin

import (
	"fmt"
	"testing"

	"github.com/pglatch/pglatch/internal/server"
	"github.com/pglatch/pglatch/internal/test/pgtest"
	"github.com/pglatch/pglatch/internal/test/servertest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

const (
	bob   = "bob@x.test"
	right = "correct horse battery staple"
	wrong = "not the right password at all"
)

// withBob starts a server whose database has one account.
func withBob(t *testing.T, options ...func(*server.Config)) (*pgtest.DB, *servertest.Server) {
	t.Helper()
	db := pgtest.New(t)
	servertest.AddAccount(db, bob, right)
	return db, servertest.Start(t, db, options...)
}

// guess sends wrong passwords, each of which must get the usual 401.
func guess(t *testing.T, browser *servertest.Browser, email string, times int) {
	t.Helper()
	for i := range times {
		browser.Login(email, fmt.Sprint(wrong, i)).Expect(401, "INVALID_CREDENTIALS")
	}
}

func setPolicy(db *pgtest.DB, assignments string) {
	db.Exec(pgtest.Admin, "UPDATE latch.policies SET "+assignments+" WHERE name = 'login'")
}

func count(db *pgtest.DB, from string) int {
	return pgtest.Value[int](db, pgtest.Owner, "SELECT count(*) FROM "+from)
}

func hashesRead(db *pgtest.DB) int { return count(db, "latch.attempt_log WHERE secret_read") }

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}
