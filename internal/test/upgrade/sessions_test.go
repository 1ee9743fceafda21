package upgrade

import (
	"testing"
	"time"

	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/pgtest"
	"github.com/pglatch/pglatch/internal/test/servertest"
)

// The first release had neither an idle timeout nor a cap.
func TestAnUpgradeEndsNoSessionByIdlenessOrByTheCap(t *testing.T) {
	release := Releases[0]
	const email = "ada@example.com"
	db := release.database(t)
	servertest.AddAccount(db, email, right)
	old := release.program(t).serve(t, db)
	unused := old.Browser()
	unused.Login(email, right).Expect(200, "")
	db.Exec(pgtest.Owner, `INSERT INTO latch.sessions (account_id, expires_at, token_hash, methods, user_agent)
		SELECT account_id, expires_at, int4send(n), methods, '' FROM latch.sessions, generate_series(1, 150) n`)
	old.Stop()
	db.Elapse(29 * 24 * time.Hour)

	migrateWithLatch(t, db)
	upgraded := current.serve(t, db)
	upgraded.Browser().Login(email, right).Expect(200, "")
	check.Equal(t, "live sessions", db.Count("latch.sessions s WHERE latch._session_is_live(s)"), 152)
	unused.At(upgraded).Post("/token", nil).Expect(200, "")

	owner := unused.At(upgraded)
	owner.Post("/password/change", object{"currentPassword": right, "newPassword": fresh}).Expect(204, "")
	owner.Get("/me").Expect(200, "")
	check.Equal(t, "sessions after a change", db.Count("latch.sessions"), 1)
}
