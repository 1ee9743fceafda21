package flows

import (
	"strings"
	"testing"
	"time"

	"github.com/pglatch/pglatch/internal/test/pgtest"
	"github.com/pglatch/pglatch/internal/test/servertest"
)

func TestAFailingReadinessCheckIsLoggedOnceHoweverManyAsk(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.DB.Exec(pgtest.Owner, "ALTER TABLE latch.heartbeat RENAME TO broken")
	started := time.Now()
	servertest.Eventually(t, "/readyz to fail", func() bool { return s.Browser().Get("/readyz").Status == 503 })
	servertest.Together(40, func(int) { s.Browser().Get("/readyz").Expect(503, "UNAVAILABLE") })

	checks := 1 + int(time.Since(started).Seconds()) // An answer is shared for a second.
	if lines := strings.Count(s.String(), "a claim cannot be committed"); lines < 1 || lines > checks {
		t.Errorf("%d lines for at most %d checks", lines, checks)
	}
}
