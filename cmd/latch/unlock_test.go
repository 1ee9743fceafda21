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

func TestUnlockAndStatusSayWhatRemains(t *testing.T) {
	t.Parallel()
	db := pgtest.New(t)
	db.SetLoginPolicy("address_limit = 8")
	failTimes(db, 5, ada, "login")
	db.Exec(pgtest.App, "SELECT count(*) FROM generate_series(1, 8) n, latch.claim_login_attempt('other' || n, '198.51.100.7')")
	prints(t, db, pgtest.Support, "latch unlock --all-policies "+ada, "status", ada)
	prints(t, db, pgtest.Support, "Dropped what was counted against "+ada+".\nThis remains:\n  note   Some addresses", "unlock", ada)
	prints(t, db, pgtest.Support, "latch unlock --address 198.51.100.7", "status", ada, "--address=198.51.100.7")
	prints(t, db, pgtest.Support, "Nothing that was checked", "status", ada, "--address=198.51.100.8")
	db.Exec(pgtest.Admin, "SELECT latch.ban_network('198.51.100.0/24')")
	prints(t, db, pgtest.Support, "latch unban 198.51.100.0/24", "unlock", "--address=198.51.100.7")
}
