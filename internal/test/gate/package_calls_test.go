package gate

import (
	"net/netip"
	"testing"
	"time"

	"github.com/pglatch/pglatch/db"
	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/pgtest"
)

func TestNeedsPassSaysWhatAStrangerWouldMeet(t *testing.T) {
	t.Parallel()
	g := newGate(t)
	expect := func(when string, atHome, elsewhere bool) {
		t.Helper()
		for ip, want := range map[string]bool{home: atHome, away: elsewhere} {
			got, err := g.as(pgtest.App).NeedsPass(t.Context(), db.NeedsPassParams{ClientIP: new(netip.MustParseAddr(ip)), Policy: "login"})
			check.NoError(t, err)
			check.Equal(t, when+" at "+ip, got, want)
		}
	}
	expect("with no quota", false, false)
	g.SetLoginPolicy("site_limit = 15")
	for i := range 10 {
		g.expect("compare", try{login: stranger(i).login, ip: home})
	}
	expect("when one address has had enough", true, false)
	g.spray(20, 5)
	expect("under siege", true, true)
	g.SetLoginPolicy("exempt_networks = '{" + away + "}'")
	expect("with an exempt network", true, false)
	g.SetLoginPolicy("enforced = false")
	expect("in a dry run", false, false)
}

func TestALockEarnsOneCodeADay(t *testing.T) {
	t.Parallel()
	g := newGate(t)
	codeFor := func(claim db.Claim) string {
		code, err := g.as(pgtest.App).CodeForLock(t.Context(), *claim.Attempt)
		check.NoError(t, err)
		return code
	}
	check.Equal(t, "before the lock", codeFor(g.fail(4, try{login: bob})), "")
	fifth := g.fail(1, try{login: bob})
	code := codeFor(fifth)
	check.Equal(t, "a second call", codeFor(fifth), "")
	g.Elapse(time.Hour)
	check.Equal(t, "the day's second lock", codeFor(g.fail(5, try{login: bob})), "")

	device := pgtest.Value[string](g.DB, pgtest.App, "SELECT latch.redeem_code($1, $2, NULL)", bob, code)
	g.signIn(try{login: bob, device: device})

	right := g.fail(5, try{login: "ada"})
	g.clear(right)
	check.Equal(t, "a fifth attempt that was right", codeFor(right), "")
}

func TestAnOldSessionEarnsNoDeviceAfterARevocation(t *testing.T) {
	t.Parallel()
	g := newGate(t)
	adopt := func() string {
		token, err := g.as(pgtest.App).AdoptSession(t.Context(), db.AdoptSessionParams{Login: bob, Policy: "login"})
		check.NoError(t, err)
		return token
	}
	g.Exec(pgtest.Admin, "SELECT latch.revoke_all_devices('totp')")
	g.fail(5, try{login: bob})
	g.signIn(try{login: bob, device: adopt()})

	g.Exec(pgtest.Admin, "SELECT latch.revoke_all_devices()")
	check.Equal(t, "the token after a revocation", adopt(), "")
}

func TestAChosenEmailIsTheKeyOnlyIfNoOtherAppMayHoldIt(t *testing.T) {
	t.Parallel()
	g := newGate(t)
	key := func(account string, justChosen bool) string {
		login, err := g.as(pgtest.App).KeyForEmail(t.Context(), db.KeyForEmailParams{Email: bob, AccountKey: account, JustChosen: justChosen})
		check.NoError(t, err)
		return login
	}
	check.Equal(t, "an older account", key("shop:1", false), bob)
	check.Equal(t, "a sign-up beside the server's user", key("shop:2", true), "shop:2")

	database := pgtest.Value[string](g.DB, pgtest.App, "SELECT quote_ident(current_database())")
	app := pgtest.Value[string](g.DB, pgtest.App, "SELECT quote_ident(session_user)")
	g.Exec(pgtest.Owner, "REVOKE CONNECT ON DATABASE "+database+" FROM PUBLIC")
	g.Exec(pgtest.Owner, "GRANT CONNECT ON DATABASE "+database+" TO "+app)
	check.Equal(t, "the same account later", key("shop:2", false), "shop:2")
	check.Equal(t, "a sign-up at the only app", key("shop:3", true), bob)
	g.Exec(pgtest.App, "SELECT latch.remember_device($1)", bob)
	check.Equal(t, "a sign-up with an email that has a device", key("shop:4", true), "shop:4")

	g.Exec(pgtest.Owner, "GRANT CONNECT ON DATABASE "+database+" TO PUBLIC")
	g.Exec(pgtest.Admin, "SELECT latch.forget_login($1), latch.forget_login('shop:2')", bob)
	check.Equal(t, "accounts left after one is erased", g.Count("latch.unverified_accounts"), 1)
	check.Equal(t, "erasing the email's owner gives it to nobody else", key("shop:4", false), "shop:4")
}
