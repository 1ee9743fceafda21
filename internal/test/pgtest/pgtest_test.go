package pgtest

import (
	"testing"
	"time"
)

func TestMain(m *testing.M) { Main(m) }

const claim = "SELECT compare FROM latch.claim_login_attempt('ada@example.com', '192.0.2.1')"

func TestLoginsHoldOnlyTheirOwnRole(t *testing.T) {
	db := New(t)
	for _, role := range loginRoles {
		if Value[bool](db, role, "SELECT rolsuper FROM pg_roles WHERE rolname = current_user") {
			t.Errorf("%s is a superuser", role)
		}
	}
	for _, role := range memberRoles {
		if !Value[bool](db, role, "SELECT pg_has_role($1, 'USAGE')", "latch_"+string(role)) {
			t.Errorf("%s lacks its role", role)
		}
	}
	if _, err := db.Pool(Nobody).Exec(t.Context(), claim); SQLState(err) != "42501" {
		t.Errorf("Nobody's claim: %v", err)
	}
}

func TestElapseMovesEveryStoredTime(t *testing.T) {
	db := New(t)
	for range 5 {
		db.Exec(App, claim)
	}
	const lastFailure = "SELECT spellings[1].last_at FROM latch.budgets"
	before := Value[time.Time](db, Owner, lastFailure)
	db.Elapse(10 * time.Minute)
	if moved := before.Sub(Value[time.Time](db, Owner, lastFailure)); moved != 10*time.Minute {
		t.Errorf("a spelling's time moved by %s", moved)
	}
	if Value[bool](db, App, claim) {
		t.Error("the lock ended early")
	}
	db.Elapse(5 * time.Minute)
	if !Value[bool](db, App, claim) {
		t.Error("the lock did not end")
	}
}

func TestDurableDatabaseSurvivesACrash(t *testing.T) {
	db := Durable(t)
	db.Exec(Owner, "CREATE TABLE kept AS SELECT 7 AS n")
	db.Kill()
	if db.Pool(Owner).Ping(t.Context()) == nil {
		t.Error("the server answered after Kill")
	}
	db.Restart()
	if got := Value[int](db.DB, Owner, "SELECT n FROM kept"); got != 7 {
		t.Errorf("got %d", got)
	}
}

func TestAnExistingServerIsLeftAsItWasFound(t *testing.T) {
	host := New(t)
	guest, err := openCluster(host.URL(Superuser), nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Run("a test on it", func(t *testing.T) { guest.migratedDB(t).Exec(App, claim) })
	if err := guest.close(); err != nil {
		t.Error(err)
	}
	left := Values[string](host, Superuser, `SELECT name FROM (SELECT rolname FROM pg_roles UNION SELECT datname FROM pg_database) AS names (name)
		WHERE starts_with(name, $1)`, guest.prefix)
	if len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
}
