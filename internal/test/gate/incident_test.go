package gate

import (
	"fmt"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/pglatch/pglatch/internal/test/pgtest"
)

func TestIncidentFunctionsAreForAdmins(t *testing.T) {
	t.Parallel()
	g := newGate(t)
	for _, function := range []string{"unlock_all", "revoke_all_devices"} {
		for _, role := range []pgtest.Role{pgtest.App, pgtest.Server, pgtest.Monitor, pgtest.Support} {
			g.refuses(role, "SELECT latch."+function+"()", "42501")
		}
		g.refuses(pgtest.Admin, "SELECT latch."+function+"('no such policy')", "22023")
		g.refuses(pgtest.Admin, "SELECT latch."+function+"(NULL)", "22023")
	}
}

func TestUnlockAllLiftsWhatRefusesInOnePolicy(t *testing.T) {
	t.Parallel()
	g := newGate(t)
	g.SetLoginPolicy("max_failures = 6, address_limit = 10")
	g.claimTimes(5, try{login: "blocked"})
	g.Elapse(pause)
	g.claimTimes(1, try{login: "blocked"})
	g.claimTimes(10, try{login: "ada", ip: "192.0.2.1"})
	g.claimTimes(10, try{login: "ada", ip: "192.0.2.1", device: g.remember("ada")})
	g.claimTimes(4, try{login: "grace", ip: "192.0.2.2"})
	g.claimTimes(3, try{login: "ada", policy: "pin"})

	g.showsTo(pgtest.Admin, "SELECT latch.unlock_all()", "(6)")
	g.shows(locks, "(pin,ada,locked,3,3,f,t)")
	g.shows(limits)
	g.shows("SELECT known_devices, limited_devices FROM latch.login_status('ada')", "(1,0)")
	g.shows("SELECT failures FROM latch.login_status('grace')", "(4)")
	g.shows("SELECT policy, detail->'budgets', detail->'quotas' FROM latch.admin_log WHERE action = 'unlock_all'", "(login,3,3)")
	g.signIn(try{login: "blocked"})
}

func TestUnlockAllDoesNotWaitForAHeldRow(t *testing.T) {
	t.Parallel()
	g := newGate(t)
	g.claimTimes(5, try{login: "ada"})
	g.claimTimes(5, try{login: "grace"})
	held, err := g.Pool(pgtest.App).Begin(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	if _, err := held.Exec(t.Context(), "SELECT latch.reset_login('ada')"); err != nil {
		t.Fatal(err)
	}
	g.showsTo(pgtest.Admin, "SELECT latch.unlock_all()", "(1)")
	if err := held.Rollback(t.Context()); err != nil {
		t.Fatal(err)
	}
	g.shows("SELECT login FROM latch.locked_logins", "(ada)")
}

func TestRevokeAllDevicesOfOnePolicy(t *testing.T) {
	t.Parallel()
	g := newGate(t)
	g.Exec(pgtest.Admin, "INSERT INTO latch.policies (name) VALUES ('shop')")
	g.Exec(pgtest.App, "SELECT latch.remember_device('ada', 'shop')")
	g.remember("grace")
	claim := fmt.Sprintf("SELECT known_device FROM latch.claim_login_attempt('ada', NULL, '%s')", g.remember("ada"))
	g.showsTo(pgtest.App, claim, "(t)")

	g.showsTo(pgtest.Admin, "SELECT latch.revoke_all_devices()", "(2)")
	g.showsTo(pgtest.App, claim, "(f)")
	g.shows("SELECT known_devices FROM latch.login_status('ada', 'shop')", "(1)")
	g.shows("SELECT policy, detail->'devices' FROM latch.admin_log WHERE action = 'revoke_all_devices'", "(login,2)")
}

// A deadlock would surface as 40P01.
func TestIncidentFunctionsDuringAStormOfClaims(t *testing.T) {
	g := newGate(t)
	g.SetLoginPolicy("delays = '{0,1 hour}', pair_limit = 3, address_limit = 6")
	g.WaitLongForLocks()
	app := g.Pool(pgtest.App)
	var storm sync.WaitGroup
	for worker := range 8 {
		storm.Go(func() {
			var token string
			for n := range 150 {
				login := fmt.Sprint("user", (worker+n/5)%3)
				var err error
				switch n % 5 {
				case 0:
					err = app.QueryRow(t.Context(), "SELECT latch.remember_device($1)", login).Scan(&token)
				case 1, 2:
					_, err = app.Exec(t.Context(), "SELECT latch.claim_login_attempt($1, '192.0.2.1', $2)", login, token)
				default:
					_, err = app.Exec(t.Context(), "SELECT latch.claim_login_attempt($1, inet '192.0.2.1' + $2)", login, n%2)
				}
				if err != nil {
					t.Errorf("in the storm: %v", err)
					return
				}
			}
		})
	}
	var over atomic.Bool
	go func() {
		storm.Wait()
		over.Store(true)
	}()
	defer storm.Wait()

	// The last round starts after the storm, so there is something to find however the rounds were scheduled.
	var lifted, revoked int64
	for last := false; !last; {
		last = over.Load()
		lifted += pgtest.Value[int64](g.DB, pgtest.Admin, "SELECT latch.unlock_all()")
		revoked += pgtest.Value[int64](g.DB, pgtest.Admin, "SELECT latch.revoke_all_devices()")
	}
	if lifted == 0 || revoked == 0 {
		t.Errorf("lifted %d and revoked %d", lifted, revoked)
	}
}
