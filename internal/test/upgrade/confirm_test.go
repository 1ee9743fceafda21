package upgrade

import (
	"testing"

	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/mailtest"
	"github.com/pglatch/pglatch/internal/test/servertest"
)

func TestAnUpgradeAsksNobodyForACodeUntilTheOperatorSaysSo(t *testing.T) {
	forEachRelease(t, func(t *testing.T, release Release) {
		const email = "ada@example.com"
		db, mail := release.database(t), mailtest.Dir(t)
		servertest.AddAccount(db, email, right)
		migrateWithLatch(t, db)
		upgraded := current.serve(t, db, "--mail-dir", mail.Path)
		known := upgraded.Browser()
		known.Login(email, right).Expect(200, "")

		db.SetLoginPolicy("confirm_strangers = true")
		known.Login(email, right).Expect(200, "")
		stranger := upgraded.Browser()
		pending := stranger.Login(email, right).Expect(403, "SECOND_FACTOR_REQUIRED").Text("pendingToken")
		var code string
		for n := 1; code == ""; n++ { // A notice of the first browser may come before it.
			code = mail.Await(email, n).Code()
		}
		stranger.Post("/login/mail", object{"pendingToken": pending, "code": code}).Expect(200, "")
	})
}

func TestAnUnusedDatabaseUpgradesWithConfirmationOn(t *testing.T) {
	forEachRelease(t, func(t *testing.T, release Release) {
		db := release.database(t)
		migrateWithLatch(t, db)
		check.Equal(t, "login policies that confirm", db.Count("latch.policies WHERE name = 'login' AND confirm_strangers"), 1)
	})
}
