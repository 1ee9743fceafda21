package main

import (
	"strings"
	"testing"

	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/pgtest"
	"github.com/pglatch/pglatch/internal/test/servertest"
)

func TestForceResetTakesAnAccountBack(t *testing.T) {
	t.Parallel()
	site := servertest.NewSite(t)
	servertest.AddAccount(site.DB, ada, passphrase)
	intruder, owner := site.Browser(), site.Browser()
	intruder.Login(ada, passphrase).Expect(200, "")
	intruder.Get("/me").Expect(200, "")

	refuses(t, as(t, site.DB, pgtest.Monitor, "account", "force-reset", ada), "", "latch_support")
	refuses(t, as(t, site.DB, pgtest.Support, "account", "force-reset", "nobody@x.test"), "", "no account has")
	prints(t, site.DB, pgtest.Support, "no passkey", "account", "force-reset", ada)
	token := site.AwaitMail(ada, "must be replaced").Token()
	prints(t, site.DB, pgtest.Support, "reset link", "account", "force-reset", ada)
	prints(t, site.DB, pgtest.Support, "A reset was forced", "status", ada)
	intruder.Get("/me").Expect(401, "UNAUTHENTICATED")
	intruder.Login(ada, passphrase).Expect(401, "INVALID_CREDENTIALS")

	const chosen = "nine otters cross the millpond"
	owner.Post("/password/set", map[string]string{"token": token, "password": chosen})
	owner.Login(ada, chosen).Expect(200, "")
	prints(t, site.DB, pgtest.Support, "Nothing that was checked stands in the way", "status", ada)

	giveFactors(site.DB)
	prints(t, site.DB, pgtest.Support, "Left in place: passkey, pin, recovery, totp.", "account", "force-reset", ada)
}

func TestSupportWaivesOneCodeUnderTheStoredEmail(t *testing.T) {
	t.Parallel()
	db := pgtest.New(t)
	db.SetLoginPolicy("confirm_strangers = true")
	finish := func() string {
		attempt := pgtest.Value[string](db, pgtest.App, "SELECT attempt::text FROM latch.claim_login_attempt($1)", ada)
		return pgtest.Value[string](db, pgtest.App, "SELECT outcome FROM latch.finish_login_attempt($1)", attempt)
	}
	succeeds(t, as(t, db, pgtest.Admin, "account", "add", ada), passphrase)
	check.Equal(t, "a new account's first sign-in", finish(), "signed_in")
	check.Equal(t, "its second", finish(), "confirm")

	refuses(t, as(t, db, pgtest.Monitor, "account", "waive-code", ada, "--reason=ticket"), "", "latch_support")
	refuses(t, as(t, db, pgtest.Support, "account", "waive-code", ada), "", "--reason")
	refuses(t, as(t, db, pgtest.Support, "account", "waive-code", "nobody@x.test", "--reason=ticket"), "", "no account has")
	prints(t, db, pgtest.Support, "check who is asking", "account", "waive-code", strings.ToUpper(ada), "--reason=ticket")
	expectRows(t, db, 1, "admin_log WHERE action = 'waive_confirmation' AND reason = 'ticket' AND login = '"+ada+"'")
	check.Equal(t, "after the waiver", finish(), "signed_in")
	check.Equal(t, "once it is spent", finish(), "confirm")
}

func TestStatusLooksUnderEveryPolicy(t *testing.T) {
	t.Parallel()
	db := pgtest.New(t)
	db.Exec(pgtest.Admin, "INSERT INTO latch.policies (name) VALUES ('staff')")
	failTimes(db, 6, ada, "staff")
	said := prints(t, db, pgtest.Monitor, "STOPS  [staff] Locked until", "status", ada)
	t.Log(said)
	if !strings.HasPrefix(said, ada+" is not locked.\n") || strings.Count(said, "192.0.2.1\n") != 6 {
		t.Errorf("want the state under login first, and six attempts:\n%s", said)
	}
	prints(t, db, pgtest.Monitor, `"diagnosis":[{"blocks":true,"policy":"staff","cause":"locked"`, "status", ada, "--json")
	refuses(t, as(t, db, pgtest.Support, "unlock", ada, "--all-policies", "--policy=staff"), "", "together")
	prints(t, db, pgtest.Support, "Unlocked", "unlock", ada, "--all-policies")
	expectRows(t, db, 0, "locked_logins")
}

func TestEachActionKeepsItsReason(t *testing.T) {
	t.Parallel()
	db := pgtest.New(t)
	succeeds(t, as(t, db, pgtest.Admin, "account", "import", "-", "--reason=ticket"), "email,password_hash\n"+ada+",!\n")
	for _, command := range []string{
		"unlock " + ada, "unlock --all-policies " + ada, "unlock --address=192.0.2.1", "account send-reset " + ada,
		"account force-reset " + ada, "account disable " + ada, "account enable " + ada, "account reset-factors " + ada,
		"account end-sessions " + ada, "account end-sessions --all",
	} {
		succeeds(t, as(t, db, pgtest.Admin, append(strings.Fields(command), "--reason=ticket")...), "")
	}
	expectRows(t, db, 0, "admin_log WHERE reason IS DISTINCT FROM 'ticket'")
	expectRows(t, db, 11, "admin_log WHERE policy = 'login'")
	succeeds(t, as(t, db, pgtest.Admin, "account", "remove", ada, "--reason=asked to leave"), "")
	expectRows(t, db, 1, "admin_log WHERE action = 'remove_account' AND reason = 'asked to leave'")
}

func TestResetFactorsAfterAForcedResetClaimsNoPassword(t *testing.T) {
	t.Parallel()
	db := pgtest.New(t)
	servertest.AddAccount(db, ada, passphrase)
	prints(t, db, pgtest.Support, "has no password now", "account", "force-reset", ada)
	prints(t, db, pgtest.Admin, "has no factor and no password now", "account", "reset-factors", ada)
	expectRows(t, db, 1, "links WHERE purpose = 'reset'")

	prints(t, db, pgtest.Admin, "is disabled", "account", "disable", ada)
	prints(t, db, pgtest.Admin, "queued.\nIt is disabled", "account", "reset-factors", ada)
}
