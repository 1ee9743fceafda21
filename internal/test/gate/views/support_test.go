package views

import (
	"strings"
	"testing"

	"github.com/pglatch/pglatch/internal/test/pgtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

type gate struct {
	*pgtest.DB
	t *testing.T
}

func newGate(t *testing.T) gate { return gate{pgtest.New(t), t} }

// set changes the login policy.
func (g gate) set(settings string) {
	g.t.Helper()
	g.Exec(pgtest.Admin, "UPDATE latch.policies SET "+settings+" WHERE name = 'login'")
}

// fail claims attempts and clears none. An empty address is null.
func (g gate) fail(times int, login, ip string) {
	g.t.Helper()
	g.failWith(times, login, ip, "", "login")
}

func (g gate) failWith(times int, login, ip, device, policy string) {
	g.t.Helper()
	for range times {
		g.Exec(pgtest.App, "SELECT latch.claim_login_attempt($1, nullif($2, '')::inet, $3, $4)", login, ip, device, policy)
	}
}

func (g gate) signIn(login string) {
	g.t.Helper()
	attempt := pgtest.Value[string](g.DB, pgtest.App, "SELECT attempt::text FROM latch.claim_login_attempt($1)", login)
	if !pgtest.Value[bool](g.DB, pgtest.App, "SELECT latch.clear_login_attempt($1)", attempt) {
		g.t.Fatalf("%s could not sign in", login)
	}
}

func (g gate) remember(login string) string {
	g.t.Helper()
	return pgtest.Value[string](g.DB, pgtest.App, "SELECT latch.remember_device($1)", login)
}

// shows checks the rows that a monitor reads, as PostgreSQL prints records, in byte order.
func (g gate) shows(query string, want ...string) {
	g.t.Helper()
	g.showsTo(pgtest.Monitor, query, want...)
}

func (g gate) showsTo(role pgtest.Role, query string, want ...string) {
	g.t.Helper()
	got := pgtest.Values[string](g.DB, role, `SELECT r::text COLLATE "C" FROM (`+query+`) r ORDER BY 1`)
	if strings.Join(got, "\n") != strings.Join(want, "\n") {
		g.t.Errorf("%s\n got %q\nwant %q", query, got, want)
	}
}

func (g gate) refuses(role pgtest.Role, sql, state string) {
	g.t.Helper()
	if _, err := g.Pool(role).Exec(g.t.Context(), sql); pgtest.SQLState(err) != state {
		g.t.Errorf("as %s: %s: want %s, got %v", role, sql, state, err)
	}
}
