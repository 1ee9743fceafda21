package main

import (
	"testing"

	"github.com/pglatch/pglatch/internal/test/pgtest"
)

func TestUnlockingAnAddressLiftsEveryPolicyUnlessOneIsNamed(t *testing.T) {
	t.Parallel()
	db := pgtest.New(t)
	db.Exec(pgtest.Admin, "INSERT INTO latch.policies (name) VALUES ('shop')")
	db.Exec(pgtest.Server, "SELECT latch.claim_login_attempt('ada', '192.0.2.1', NULL, p) FROM unnest('{login,mail,shop}'::text[]) p")
	prints(t, db, pgtest.Support, "Unlocked 192.0.2.1 under the policy login.", "unlock", "--address=192.0.2.1", "--policy=login")
	expectRows(t, db, 4, "quotas")
	prints(t, db, pgtest.Support, "Unlocked 192.0.2.1 under all policies.", "unlock", "--address=192.0.2.1")
	expectRows(t, db, 0, "quotas")
}

func TestUnlockFindsAnAccountByEitherFormOfItsDomain(t *testing.T) {
	t.Parallel()
	db := pgtest.New(t)
	db.Exec(pgtest.Admin, "SELECT latch.add_account('ines@bücher.example', NULL, NULL)")
	db.Exec(pgtest.Server, "SELECT latch.claim_password_attempt('ines@bücher.example', NULL, '{}')")
	prints(t, db, pgtest.Support, "Unlocked ines@xn--bcher-kva.example.", "unlock", "ines@xn--bcher-kva.example")
	expectRows(t, db, 0, "budgets")
}
