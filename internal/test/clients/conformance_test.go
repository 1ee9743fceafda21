package clients

import (
	"net/http"
	"strconv"
	"testing"

	"github.com/pglatch/pglatch/internal/test/pgtest"
	"github.com/pglatch/pglatch/internal/test/servertest"
)

const (
	ada     = "ada@example.com"
	grace   = "grace@example.com"
	right   = "correct horse battery staple"
	wrong   = "a wrong guess"
	changed = "another long passphrase"
)

type demoCheck struct {
	name string
	run  func(*testing.T, *pgtest.DB, demo)
}

// TestConformance gives each demo a database of its own, so that -run Conformance/ruby starts no other.
func TestConformance(t *testing.T) {
	for _, kind := range demoKinds {
		t.Run(kind.name, func(t *testing.T) {
			t.Parallel()
			db := pgtest.New(t)
			a := kind.start(t, db)
			runChecks(t, db, a, gateChecks)
			runChecks(t, db, a, codeChecks)
			if kind.packaged {
				runChecks(t, db, a, packageChecks)
				runChecks(t, db, a, agreementChecks)
				t.Run("behind a proxy", func(t *testing.T) { namedProxiesAreBelieved(t, kind) })
			}
			t.Run("each code is mailed once, to its owner", func(t *testing.T) { mailsAreSound(t, a) })
		})
	}
	t.Run("all", func(t *testing.T) {
		t.Parallel()
		db := pgtest.New(t)
		var apps []demo
		for _, kind := range demoKinds {
			apps = append(apps, kind.start(t, db))
		}
		t.Run("share one budget", func(t *testing.T) {
			resetGate(db)
			burst(t, 10*len(apps), apps...)
			for _, a := range apps {
				a.login(t, ada, right).expect(t, http.StatusUnauthorized)
			}
		})
		t.Run("packages share one cookie", func(t *testing.T) { cookieIsShared(t, db, apps) })
	})
}

func runChecks(t *testing.T, db *pgtest.DB, a demo, checks []demoCheck) {
	for _, c := range checks {
		t.Run(c.name, func(t *testing.T) {
			resetGate(db)
			c.run(t, db, a)
		})
	}
}

// resetGate also lifts the quotas, since every request comes from one address. It asks nobody for a code, until
// a check calls confirmStrangers.
func resetGate(db *pgtest.DB) {
	db.WaitLongForLocks()
	db.SetLoginPolicy("confirm_strangers = false")
	db.Exec(pgtest.Admin, "SELECT latch.forget_login($1), latch.forget_login($2), latch.end_siege()", ada, grace)
	db.Exec(pgtest.Admin, "UPDATE latch.policies SET pair_limit = 1000, address_limit = 1000 WHERE name = 'login'")
	db.Exec(pgtest.Admin, "SELECT latch.unlock_address('127.0.0.1')")
}

func expectFailures(t *testing.T, db *pgtest.DB, want int) {
	t.Helper()
	if got := pgtest.Value[int](db, pgtest.Monitor, "SELECT failures FROM latch.login_status($1)", ada); got != want {
		t.Errorf("%d failures are counted, want %d", got, want)
	}
}

type comparisons struct{ stored, dummy int }

// expectCompared checks the hash comparisons that the apps make while do runs.
func expectCompared(t *testing.T, want comparisons, do func(), apps ...demo) {
	t.Helper()
	const stored, dummy = "compared with the stored hash", "compared with the dummy hash"
	before := comparisons{demosLogged(t, stored, apps...), demosLogged(t, dummy, apps...)}
	do()
	got := comparisons{demosLogged(t, stored, apps...) - before.stored, demosLogged(t, dummy, apps...) - before.dummy}
	if got != want {
		t.Errorf("compared %+v, want %+v", got, want)
	}
}

func burst(t *testing.T, size int, apps ...demo) {
	t.Helper()
	expectCompared(t, comparisons{stored: 5, dummy: size - 5}, func() {
		servertest.Together(size, func(i int) {
			apps[i%len(apps)].login(t, ada, wrong+strconv.Itoa(i)).expect(t, http.StatusUnauthorized)
		})
	}, apps...)
}
