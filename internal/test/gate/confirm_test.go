package gate

import (
	"fmt"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/pglatch/pglatch/db"
	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/pgtest"
)

// finishing is how an app that can mail, and trusts the address, finishes an attempt.
func (a try) finishing(claim db.Claim) db.FinishLoginAttemptParams {
	return db.FinishLoginAttemptParams{Attempt: *claim.Attempt, ClientIP: a.params().ClientIP, KeepsCookies: true}
}

func (a try) redeeming(code string) db.RedeemCodeParams {
	p := a.params()
	return db.RedeemCodeParams{Login: p.Login, Code: code, ClientIP: p.ClientIP, Policy: p.Policy}
}

func (a try) requesting() db.RequestCodeParams {
	p := a.params()
	return db.RequestCodeParams{Login: p.Login, ClientIP: p.ClientIP, Policy: p.Policy}
}

func (g gate) finish(outcome string, params db.FinishLoginAttemptParams) db.Finish {
	g.t.Helper()
	got, err := g.as(pgtest.App).FinishLoginAttempt(g.t.Context(), params)
	check.NoError(g.t, err)
	if got.Outcome != outcome || got.Code != nil && outcome != "confirm" || got.DeviceToken != nil && outcome != "signed_in" {
		g.t.Fatalf("finished as %+v, want %s", got, outcome)
	}
	return got
}

// right gives the right password.
func (g gate) right(outcome string, a try) db.Finish {
	g.t.Helper()
	return g.finish(outcome, a.finishing(g.claim(a)))
}

func (g gate) redeem(a try, code string) string {
	g.t.Helper()
	token, err := g.as(pgtest.App).RedeemCode(g.t.Context(), a.redeeming(code))
	check.NoError(g.t, err)
	return token
}

func (g gate) request(a try) string {
	g.t.Helper()
	code, err := g.as(pgtest.App).RequestCode(g.t.Context(), a.requesting())
	check.NoError(g.t, err)
	return code
}

// confirm gives the right password and then its code, and returns the device token.
func (g gate) confirm(a try) string {
	g.t.Helper()
	token := g.redeem(a, *g.right("confirm", a).Code)
	if token == "" {
		g.t.Fatalf("%+q: the code was refused", a)
	}
	return token
}

func (g gate) waive(role pgtest.Role, login string) {
	g.t.Helper()
	g.Exec(role, "SELECT latch.waive_confirmation($1, '1 hour')", login)
}

func TestAStolenPasswordNeverSignsIn(t *testing.T) {
	t.Parallel()
	g := newGate(t)
	g.SetLoginPolicy("exempt_networks = '{203.0.113.0/24}'")
	device := g.confirm(try{login: bob, ip: home})
	thief := try{login: bob, ip: away}
	g.signIn(thief) // Only clearing makes no address familiar.
	for _, a := range []try{
		thief, thief, {login: bob}, {login: bob, ip: "203.0.113.1"}, {login: bob, ip: away, device: g.pass(bob)},
		{login: bob, ip: away, device: g.remember(lookAlike)}, {login: lookAlike, ip: home, device: device},
	} {
		g.right("confirm", a)
	}
	untrusted := try{login: bob}.finishing(g.claim(try{login: bob, ip: home}))
	g.finish("confirm", untrusted)
	g.Exec(pgtest.Admin, "INSERT INTO latch.policies (name) VALUES ('shop')")
	g.right("confirm", try{login: bob, ip: home, device: device, policy: "shop"})

	check.Equal(t, "a token for a new browser at home", g.right("signed_in", try{login: bob, ip: home}).DeviceToken != nil, true)
	check.Equal(t, "a token for a known one", g.right("signed_in", try{login: bob, ip: away, device: device}).DeviceToken != nil, false)
	g.right("signed_in", thief) // The owner has now signed in from there.

	g.Exec(pgtest.Admin, "SELECT latch.revoke_all_devices()")
	g.right("confirm", try{login: bob, ip: home, device: device})
}

func TestFinishingRefusesWhatClearingWould(t *testing.T) {
	t.Parallel()
	g := newGate(t)
	a := try{login: bob, ip: home}
	g.finish("refused", db.FinishLoginAttemptParams{Attempt: uuid.New()})
	for _, end := range []func(db.Claim){
		func(c db.Claim) { g.clear(c) },
		func(c db.Claim) { g.finish("confirm", a.finishing(c)) },
		func(db.Claim) { g.reset(bob) },
		func(db.Claim) { g.Elapse(5 * time.Minute) },
	} {
		claim := g.claim(a)
		end(claim)
		g.finish("refused", a.finishing(claim))
	}
	g.shows("SELECT count(*) FROM latch.attempts WHERE confirmation = 'asked'", "(1)")
	g.showsTo(pgtest.App, "SELECT outcome FROM latch.finish_login_attempt(NULL)", "(refused)")
	g.refuses(pgtest.App, "SELECT latch.finish_login_attempt(gen_random_uuid(), can_mail => NULL)", "22023")
	g.refuses(pgtest.App, "SELECT latch.finish_login_attempt(attempt) FROM latch.claim_login_attempt('eve')", "25001")
}

func TestTheLogAndDoctorSayWhyNoCodeWasNeeded(t *testing.T) {
	t.Parallel()
	g := newGate(t)
	at := func(login string) try { return try{login: login, ip: home} }
	g.fail(1, at("wrong"))
	g.signIn(at("cleared"))
	g.right("confirm", at("asked"))
	device := g.confirm(at("owner"))
	g.right("signed_in", at("owner"))
	g.right("signed_in", try{login: "owner", device: device})
	g.waive(pgtest.App, "waived")
	g.right("signed_in", at("waived"))

	params := at("no mail").finishing(g.claim(at("no mail")))
	params.CannotMail = true
	g.finish("signed_in", params)
	params = at("factor").finishing(g.claim(at("factor")))
	params.SecondStep = true
	g.finish("second_step", params)
	g.right("confirm", at("factor")) // The password alone left nothing familiar.

	const notes = "SELECT count(*) FROM latch.check_notes() n WHERE n::text LIKE "
	g.shows(notes+"'%1 recent right%only clears%'", "(1)")
	g.shows(notes+"'%1 recent right%cannot mail%'", "(1)")
	g.SetLoginPolicy("enforced = false")
	g.right("signed_in", at("dry run"))
	check.Equal(t, "a token for an invalid login", g.right("signed_in", at(" ")).DeviceToken != nil, false)
	g.SetLoginPolicy("enforced = true, confirm_strangers = false")
	g.right("signed_in", at("off"))
	g.shows(notes+"'%does not confirm strangers%'", "(1)")

	g.shows("SELECT replace(login, ' ', '_'), confirmation FROM latch.attempts",
		"(_,would_ask)", "(asked,asked)", "(cleared,only_cleared)", "(dry_run,would_ask)", "(factor,asked)",
		"(factor,second_step)", "(no_mail,cannot_mail)", "(off,would_ask)", "(owner,entered)", "(owner,familiar_address)",
		"(owner,known_device)", "(waived,waived)", "(wrong,)")
}

func TestEnteringAThiefsCodeDoesNotConfirmTheThief(t *testing.T) {
	t.Parallel()
	g := newGate(t)
	owner, thief := try{login: bob, ip: home}, try{login: bob, ip: away}
	code := *g.right("confirm", thief).Code
	g.right("confirm", owner)
	g.redeem(owner, code)
	g.shows("SELECT client_ip, confirmation FROM latch.attempts", "(192.0.2.1,entered)", "(198.51.100.1,asked)")
	g.right("confirm", thief)
}

func TestALoginKeepsItsLastTenAddressesForAMonth(t *testing.T) {
	t.Parallel()
	g := newGate(t)
	from := func(i int) try { return try{login: bob, ip: fmt.Sprintf("2001:db8:0:%x00::1", i+1)} }
	for i := range 10 {
		g.confirm(from(i))
	}
	g.right("signed_in", try{login: bob, ip: "2001:db8:0:1ff::2"}) // The same /56 as the first, which is now the newest.
	g.confirm(try{login: bob, ip: "::ffff:" + home})
	g.right("confirm", from(1))
	g.right("signed_in", from(2))

	g.Elapse(29 * day)
	g.right("signed_in", try{login: bob, ip: home})
	g.Elapse(day)
	g.right("confirm", from(0))
	g.right("signed_in", try{login: bob, ip: home})
	g.SetLoginPolicy("familiar_for = NULL")
	g.right("confirm", try{login: bob, ip: home})
}

func TestAnAddressOfMoreThanTenLoginsIsFamiliarToNone(t *testing.T) {
	t.Parallel()
	g := newGate(t)
	user := func(i int) try { return try{login: stranger(i).login, ip: home} }
	for i := range 10 {
		g.confirm(user(i))
	}
	g.right("signed_in", user(0))
	g.confirm(user(10))
	g.right("confirm", user(0))
	g.right("confirm", user(10))
}

func TestACodeFitsOneSpellingOnceForADay(t *testing.T) {
	t.Parallel()
	g := newGate(t)
	a := try{login: bob, ip: home}
	code, late := *g.right("confirm", a).Code, g.request(a)
	for _, c := range []string{code, late} {
		check.Equal(t, "the form of "+c, regexp.MustCompile(`^([0-9A-HJKMNP-TV-Z]{4}(-|$)){3}$`).MatchString(c), true)
	}
	g.showsTo(pgtest.Owner, "SELECT count(*) FROM latch.codes c WHERE c::text ~ '"+strings.ReplaceAll(code, "-", "-?")+"'", "(0)")
	for _, other := range []try{{login: lookAlike}, {login: bob, policy: "pin"}, {login: " "}, {login: strings.Repeat("b", 999)}} {
		check.Equal(t, "another's token", g.redeem(other, code), "")
	}
	g.showsTo(pgtest.App, "SELECT latch.redeem_code('bob@x.test', NULL, NULL) a, latch.request_code(' ', NULL) b", "(,)")

	g.Elapse(day - time.Minute)
	check.Equal(t, "known", g.claim(try{login: bob, device: g.redeem(a, code)}).KnownDevice, true)
	check.Equal(t, "a second use", g.redeem(a, code), "")
	g.Elapse(time.Minute)
	check.Equal(t, "after a day", g.redeem(a, late), "")
}

func TestACodeMayBeTypedCarelessly(t *testing.T) {
	t.Parallel()
	g := newGate(t)
	for _, typed := range []string{"k0q12xp19rtb", " KOQI 2XPL 9RTB\n", "koqi\u20132xpl\u00a09rtb"} {
		g.request(try{login: bob})
		g.Exec(pgtest.Owner, "UPDATE latch.codes SET code_hash = latch._code_hash(policy, login, 'K0Q1-2XP1-9RTB')")
		check.Equal(t, "a wrong one", g.redeem(try{login: bob}, "K0Q1-2XP1-9RT"), "")
		check.Equal(t, typed, g.redeem(try{login: bob}, typed) != "", true)
	}
}

func TestNothingAStrangerDoesStopsACode(t *testing.T) {
	t.Parallel()
	g := newGate(t)
	g.SetLoginPolicy("address_limit = 8")
	a := try{login: bob, ip: home}
	code := *g.right("confirm", a).Code
	for range 10 {
		check.Equal(t, "a guess", g.redeem(a, "0000-0000-0000"), "")
		g.request(try{login: bob})
		g.right("confirm", try{login: bob})
	}
	g.expect("rate_limited", try{login: "ada", ip: home})
	g.exhaust(5, "locked", try{login: bob, ip: away}) // The guesses cost the login nothing.
	g.Exec(pgtest.Admin, "SELECT latch.ban_network('192.0.2.0/24'), latch.begin_siege('1 hour')")
	a.device = g.redeem(a, code)
	g.right("signed_in", a)
}

func TestRequestedCodesAreLimitedApartFromEarnedOnes(t *testing.T) {
	t.Parallel()
	g := newGate(t)
	granted := func(n int, a try) (codes int) {
		for range n {
			if g.request(a) != "" {
				codes++
			}
		}
		return codes
	}
	a := try{login: bob}
	check.Equal(t, "at first", granted(5, a), 3)
	for i := range 4 {
		check.Equal(t, "earned", g.right("confirm", a).Code != nil, i < 3)
	}
	g.Elapse(time.Hour)
	check.Equal(t, "earned an hour later", g.right("confirm", a).Code != nil, true)
	check.Equal(t, "an hour later", granted(2, a), 0)
	g.Elapse(3 * time.Hour)
	check.Equal(t, "four hours later", granted(2, a), 1)
	g.exhaust(3, "locked", try{login: bob, policy: "mail"})

	g.Exec(pgtest.Admin, "UPDATE latch.policies SET address_limit = 2 WHERE name = 'mail'")
	check.Equal(t, "from one address", granted(3, try{login: "ada", ip: home}), 2)
	g.Exec(pgtest.Admin, "SELECT latch.ban_network('198.51.100.0/24')")
	check.Equal(t, "from a banned one", granted(1, try{login: "eve", ip: away}), 0)
}

func TestAWaiverIsSpentOnlyByTheAttemptThatNeedsIt(t *testing.T) {
	t.Parallel()
	g := newGate(t)
	a := try{login: bob}
	g.waive(pgtest.Support, bob)
	g.right("confirm", try{login: lookAlike})
	g.right("signed_in", try{login: bob, device: g.remember(bob)})
	params := a.finishing(g.claim(a))
	params.CannotMail = true
	g.finish("signed_in", params)
	for _, setting := range []string{"enforced", "confirm_strangers"} {
		g.SetLoginPolicy(setting + " = false")
		g.right("signed_in", a)
		g.SetLoginPolicy(setting + " = true")
	}
	g.right("signed_in", a)
	g.right("confirm", a)

	g.waive(pgtest.App, bob)
	g.Elapse(time.Hour)
	g.right("confirm", a)
	g.shows("SELECT login FROM latch.admin_log WHERE action = 'waive_confirmation'", "(bob@x.test)")
	for _, arguments := range []string{"' ', '1 hour'", "'bob', NULL", "'bob', '-1 hour'"} {
		g.refuses(pgtest.App, "SELECT latch.waive_confirmation("+arguments+")", "22023")
	}
	g.refuses(pgtest.Monitor, "SELECT latch.waive_confirmation('bob', '1 hour')", "42501")
	g.refuses(pgtest.Support, "SELECT latch.request_code('bob', NULL)", "42501")
}

func TestAddressesCodesAndWaiversAreResetErasedAndPruned(t *testing.T) {
	t.Parallel()
	g := newGate(t)
	for _, login := range []string{bob, lookAlike, "ada"} {
		g.confirm(try{login: login, ip: home})
		g.request(try{login: login})
		g.waive(pgtest.App, login)
	}
	const kept = `SELECT login, count(*) FROM (SELECT login FROM latch.familiar_addresses
		UNION ALL SELECT login FROM latch.codes UNION ALL SELECT login FROM latch.waivers) k GROUP BY 1`
	g.reset(bob)
	g.showsTo(pgtest.Owner, kept, "(Bob@x.test,3)", "(ada,3)")
	g.Exec(pgtest.Admin, "SELECT latch.forget_login($1)", bob)
	for i, wait := range []time.Duration{0, time.Hour, day} {
		g.Elapse(wait)
		g.prune()
		g.showsTo(pgtest.Owner, kept, fmt.Sprintf("(ada,%d)", 3-i))
	}
	g.Elapse(29 * day)
	g.prune()
	g.showsTo(pgtest.Owner, kept)
}

func TestStormsSpendAndEarnExactly(t *testing.T) {
	g := newGate(t)
	g.SetLoginPolicy("delays = '{0}'")
	a := try{login: bob}
	wins := func(call func(i int, q *db.Queries) (bool, error)) int {
		var won atomic.Int32
		g.storm(20, func(i int, q *db.Queries) error {
			ok, err := call(i, q)
			if ok && err == nil {
				won.Add(1)
			}
			return err
		})
		return int(won.Load())
	}
	code := g.request(a)
	check.Equal(t, "uses of one code", wins(func(_ int, q *db.Queries) (bool, error) {
		token, err := q.RedeemCode(t.Context(), a.redeeming(code))
		return token != "", err
	}), 1)
	check.Equal(t, "requested codes", wins(func(_ int, q *db.Queries) (bool, error) {
		code, err := q.RequestCode(t.Context(), a.requesting())
		return code != "", err
	}), 3)

	once := a.finishing(g.claim(a))
	once.CannotMail = true
	check.Equal(t, "sign-ins of one attempt", wins(func(_ int, q *db.Queries) (bool, error) {
		got, err := q.FinishLoginAttempt(t.Context(), once)
		return got.Outcome != "refused", err
	}), 1)

	g.waive(pgtest.App, bob)
	var claims []db.Claim
	for range 20 {
		claims = append(claims, g.claim(a))
	}
	check.Equal(t, "earned codes", wins(func(i int, q *db.Queries) (bool, error) {
		got, err := q.FinishLoginAttempt(t.Context(), a.finishing(claims[i]))
		return got.Code != nil, err
	}), 3)
	g.shows("SELECT sum(1 + repeats) FROM latch.attempts WHERE confirmation = 'waived'", "(1)")
}
