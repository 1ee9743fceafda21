package clients

import (
	"net/http"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/pgtest"
	"github.com/pglatch/pglatch/internal/test/servertest"
)

// agreementChecks hold the packages to one behaviour where each could choose its own.
var agreementChecks = []demoCheck{
	{"the longest login and password", longestInput},
	{"a turn covers the dummy hash, and is awaited for ten seconds", turnIsAwaitedBriefly},
	{"a lock mails the owner once", lockMailsTheOwner},
}

func longestInput(t *testing.T, db *pgtest.DB, a demo) {
	const domain = "@example.com"
	login := strings.Repeat("a", 1024-len(domain)) + domain
	a.login(t, login, wrong).expect(t, http.StatusUnauthorized)
	a.login(t, "a"+login, wrong).expect(t, http.StatusBadRequest)
	a.login(t, ada, strings.Repeat("é", 2049)).expect(t, http.StatusBadRequest)
	expectFailures(t, db, 0)
}

// While its hash is held, a real, an unknown and a locked login must all keep their turn, or a second request would
// tell them apart.
func turnIsAwaitedBriefly(t *testing.T, db *pgtest.DB, a demo) {
	const unknown = "nobody.slow@example.com"
	lockOut(db, grace)
	logins := []string{ada, unknown, grace}
	claims := func() int { return db.Count("latch.attempts") }
	before := claims()
	var slow sync.WaitGroup
	defer slow.Wait()
	check.NoError(t, os.WriteFile(a.holdPath, nil, 0o600))
	defer os.Remove(a.holdPath)
	for _, login := range logins {
		slow.Go(func() { a.login(t, login, "slow").expect(t, http.StatusUnauthorized) })
	}
	servertest.Eventually(t, "the slow attempts' claims", func() bool { return claims() == before+len(logins) })
	began := time.Now()
	servertest.Together(len(logins), func(i int) { a.login(t, logins[i], wrong).expect(t, http.StatusServiceUnavailable) })
	// A busy machine can only add to the wait, so the upper bound is far off.
	if waited := time.Since(began).Round(time.Second); waited < 10*time.Second || waited > 25*time.Second {
		t.Errorf("the turn was awaited for %s", waited)
	}
	check.Equal(t, "claims", claims(), before+len(logins))
}

func lockMailsTheOwner(t *testing.T, db *pgtest.DB, a demo) {
	confirmStrangers(db)
	code := a.onlyCode(t, func() {
		for range 7 {
			a.login(t, ada, wrong).expect(t, http.StatusUnauthorized)
			a.login(t, "nobody.locked@example.com", wrong).expect(t, http.StatusUnauthorized)
		}
	})
	a.loginWithCode(t, right, code).cookie(t)
}
