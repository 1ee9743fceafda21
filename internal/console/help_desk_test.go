package console_test

import (
	"fmt"
	"html"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/pglatch/pglatch/internal/console"
	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/pgtest"
	"github.com/pglatch/pglatch/internal/test/servertest"
)

const (
	passphrase = "a lantern on the north stairs"
	green      = "state on"
)

// link returns the address of the last link with these words.
func (r reply) link(words string) string {
	r.t.Helper()
	found := regexp.MustCompile(`href="([^"]*)"[^>]*>`+words+`<`).FindAllStringSubmatch(r.body, -1)
	if found == nil {
		r.t.Fatalf("%s has no link %q:\n%s", r.Request.URL, words, r.body)
	}
	return html.UnescapeString(found[len(found)-1][1])
}

// giveRightPassword ends in a sign-in, or with finish_login_attempt in a request for a code.
func giveRightPassword(db *pgtest.DB, function, login, address string) {
	attempt := pgtest.Value[string](db, pgtest.App, "SELECT attempt::text FROM latch.claim_login_attempt($1, $2)", login, address)
	db.Exec(pgtest.App, "SELECT latch."+function+"($1)", attempt)
}

func TestSomeoneAtALimitedAddressThatTheyNeverUsed(t *testing.T) {
	t.Parallel()
	db := pgtest.New(t)
	db.SetLoginPolicy("address_limit = 8")
	giveRightPassword(db, "clear_login_attempt", "grace", "192.0.2.1")
	v := entered(t, db, pgtest.Support)
	v.get("person?login=grace").shows(200, green)

	for i := range 8 {
		guess(db, fmt.Sprint("other", i), "198.51.100.7", 1)
	}
	v.get("person?login=grace").shows(200, "not everything was checked").lacks(green)
	guess(db, "grace", "192.0.2.1", 5)
	v.act("unlock?login=grace", "").shows(200, "Lifted: a lock.", "may still be refused").lacks("Unlocked", green)
	v.get("person?login=grace&at=198.51.100").shows(200, "not one address", `value="198.51.100"`).lacks(green)

	v.get("person?login=+198.51.100.7").shows(200, "This address is refused", "Lift limits").lacks(green)
	asLogin := v.get("person?login=198.51.100.8").shows(200, "Nothing refuses this address").link("a login of this name")
	v.get(asLogin).shows(200, "No attempt at this login")
	v.get("person?login=198.51.100.0/24").shows(200).lacks(green)

	page := v.act("unlock?login=grace&at=198.51.100.7", "").shows(200, "This still stands: an address's limit.").lacks("Unlocked", "latch unlock")
	v.act(page.link("Lift limits"), "").shows(200, "Lifted the limits", "<h1><bdi>grace").lacks("Blocks", "still stands")

	db.Exec(pgtest.Admin, "SELECT latch.ban_network('198.51.100.0/24')")
	v.get("person?login=grace&at=198.51.100.7").shows(200, "Unban: ask an admin")
}

func TestWrongCodesLeadToTheAccountAndAForcedReset(t *testing.T) {
	t.Parallel()
	db := pgtest.New(t)
	servertest.AddAccount(db, ada, passphrase)
	id := pgtest.Value[string](db, pgtest.Support, "SELECT id::text FROM latch.account_status($1)", ada)
	db.Exec(pgtest.Server, "SELECT count(*) FROM generate_series(1, 5) n, latch.claim_login_attempt($1, inet '192.0.2.0' + n, NULL, 'totp')", id)
	entered(t, db, pgtest.Monitor).get("locks").shows(200, id).lacks(ada)

	v := entered(t, db, pgtest.Support)
	page := v.get(v.get("locks").shows(200, ada).link("Review"))
	page.shows(200, "<h1><bdi>"+ada, "password is known", "192.0.2.5").lacks("No Latch account", "former", "latch account")
	v.act("unlock?login="+id, "").shows(200, "Lifted: a lock under totp.", "Someone else may know their password")
	v.act(page.link("Force reset"), "").shows(200, "The password is void").lacks("password is known")
}

func TestSuspectsAreResetTogetherAndOnlyOnce(t *testing.T) {
	t.Parallel()
	db := pgtest.New(t)
	db.SetLoginPolicy("confirm_strangers = true")
	const bob, cy, dee = "bob@example.com", "cy@example.com", "dee@example.com"
	for _, email := range []string{ada, bob, cy, dee} {
		db.Exec(pgtest.Owner, "SELECT latch._create_account($1, 'hash', 'kind')", email)
	}
	giveRightPassword(db, "finish_login_attempt", dee, "192.0.2.1")
	db.Elapse(2 * time.Hour)
	stuff(db, ada, bob, "no-account")
	giveRightPassword(db, "finish_login_attempt", cy, "203.0.113.7")
	db.Elapse(20 * time.Minute)

	v := start(t, db, pgtest.Support, console.Config{OperatorHeader: "Remote-User", TrustedProxies: []string{"127.0.0.1"}})
	first, second := []string{"Remote-User", "ines"}, []string{"Remote-User", "omar"}
	list := v.get("suspects?span=day", second...).shows(200, "3 in all, 3 of high", "Code not entered", "2 in all, 1 of high")
	v.get("codes?span=day", first...).shows(200, "Asked for a code</dt><dd>2<", "Entered it</dt><dd>0<", `never asks<td class="n">3`)
	everyone := list.link("Reset all 5 as advised")
	openedEarlier := v.form(everyone, "later", second...)

	v.get("reset-suspects", first...).shows(400, "Nobody was selected")
	v.act("reset-suspects?login="+ada, "ticket 7", first...).shows(200, "Done for 1 account.", "1 reset since").lacks(`value="` + ada)
	db.Exec(pgtest.Owner, "SELECT latch._replace_password(a, 'new', 'kind', NULL) FROM latch.accounts a WHERE email = $1", ada)
	v.get("person?login="+ada, second...).shows(200, "What was done", "force_reset", "ines", "ticket 7")
	v.get("force-reset?login="+ada, second...).shows(200, "ines already forced a reset", "A new password has been chosen")

	v.post(everyone, openedEarlier, second...).shows(200, "Done for 3 accounts.", "no-account: The database refused: no account")
	check.Equal(t, "accounts with a password", pgtest.Value[string](db, pgtest.Owner,
		"SELECT string_agg(email, ' ' ORDER BY email) FROM latch.accounts WHERE password_hash IS NOT NULL"), ada+" "+dee)
	check.Equal(t, "links sent", db.Count("latch.admin_log WHERE action = 'send_reset_link' AND login = '"+dee+"'"), 1)
	check.Equal(t, "undoings", db.Count("latch.admin_log WHERE detail ? 'undo_since' AND login = '"+bob+"'"), 1)
}

func TestAChangedEmailIsAChoice(t *testing.T) {
	t.Parallel()
	const thief = "thief@example.com"
	for button, want := range map[string]string{"Undo the change and reset": ada, "Keep the new email and reset": thief} {
		db := pgtest.New(t)
		db.Exec(pgtest.Owner, "SELECT latch._create_account($1, 'hash', 'kind')", ada)
		db.Exec(pgtest.Owner, "SELECT latch._change_email(a, $1) FROM latch.accounts a", thief)
		v := entered(t, db, pgtest.Admin)
		path := v.get("person?login="+ada).shows(200, "<h1><bdi>"+thief).link("Force reset")
		page := v.act(path, "ticket 7").shows(409, "Nothing was done", "ticket 7").lacks("latch account", "--undo-since")

		form := v.form(path, "")
		form.Del("term")
		form.Set("choice", regexp.MustCompile(`value="([^"]*)">` + button).FindStringSubmatch(page.body)[1])
		for range 2 {
			v.post(path, form).shows(200, "The password is void", "Its email is "+want)
		}
		check.Equal(t, "resets", db.Count("latch.admin_log WHERE action = 'force_reset'"), 1)
		check.Equal(t, "links to "+want, db.Count("latch.mail WHERE kind = 'reset_forced' AND recipient = '"+want+"'"), 1)
	}
}

func TestSuspectsOfOneAccountAreOneReset(t *testing.T) {
	t.Parallel()
	db := pgtest.New(t)
	const thief = "a-thief@example.com"
	db.Exec(pgtest.Owner, "SELECT latch._create_account($1, 'hash', 'kind')", ada)
	stuff(db, ada)
	db.Exec(pgtest.Owner, "SELECT latch._change_email(a, $1) FROM latch.accounts a", thief)
	giveRightPassword(db, "clear_login_attempt", thief, "203.0.113.7")
	db.Exec(pgtest.Owner, "SELECT latch._change_email(a, 'another@example.com') FROM latch.accounts a")
	v := entered(t, db, pgtest.Admin)
	v.act("reset-suspects?login="+thief, "")
	check.Equal(t, "links to the thief", db.Count("latch.mail WHERE kind = 'reset_forced' AND recipient = '"+thief+"'"), 0)
	v.act(v.get("suspects").link("Reset all . as advised"), "").lacks("as advised")
	check.Equal(t, "the email", pgtest.Value[string](db, pgtest.Owner, "SELECT email FROM latch.accounts"), ada)
}

func TestAnEmailThatIsTakenCannotBeRestored(t *testing.T) {
	t.Parallel()
	db := pgtest.New(t)
	db.Exec(pgtest.Owner, "SELECT latch._create_account($1, 'hash', 'kind')", ada)
	db.Exec(pgtest.Owner, "SELECT latch._change_email(a, 'thief@example.com') FROM latch.accounts a")
	db.Exec(pgtest.Owner, "INSERT INTO latch.accounts (email, email_key) VALUES ($1::text, $1::text)", ada)
	v := entered(t, db, pgtest.Admin)
	const path = "force-reset?login=thief@example.com"
	form := v.form(path, "")
	form.Set("choice", "2020-01-01T00:00:00Z")
	v.post(path, form).shows(409, "now belongs to another").lacks("latch account", "--keep-email")
}

func TestTheOverviewIsGreenOnlyWhenItHasChecked(t *testing.T) {
	t.Parallel()
	db := pgtest.New(t)
	db.Exec(pgtest.Admin, "INSERT INTO latch.policies (name) VALUES ('staff')")
	v := entered(t, db, pgtest.Admin)
	v.get("alerts").shows(200, "No prune has run").lacks(green)
	for range 8 {
		giveRightPassword(db, "clear_login_attempt", "grace", "192.0.2.1")
		db.Elapse(24 * time.Hour)
	}
	db.Exec(pgtest.Admin, "SELECT latch.prune()")
	v.get("alerts").shows(200, green)
	db.SetLoginPolicy("stuffing_logins = NULL")
	v.get("alerts").shows(200, "is not looked for").lacks(green)
	db.SetLoginPolicy("stuffing_logins = DEFAULT")

	db.Exec(pgtest.Admin, "SELECT latch.begin_siege('1 hour', 'staff')")
	v.act(v.get("alerts").shows(200, "Under siege", "staff").lacks(green).link("End siege"), "").shows(200, "The siege has ended")

	stuff(db)
	db.Exec(pgtest.Admin, "SELECT latch.begin_siege('6 hours')")
	db.Elapse(2 * time.Minute)
	db.Exec(pgtest.Admin, "SELECT latch.prune()")
	db.Elapse(2 * time.Hour)
	guess(db, "bot", "203.0.113.1", 7)
	code := pgtest.Value[string](db, pgtest.App, "SELECT latch.request_code('grace', '192.0.2.9')")
	db.Exec(pgtest.App, "SELECT latch.redeem_code('grace', $1, NULL)", code)
	v.get("alerts").shows(200, "7 refused", "1 code asked for, 1 entered", "usually has", "Stuffing since", "The summaries are stale").lacks("Under attack")
}

func TestAnOldAttackOpensAtItsOwnTimes(t *testing.T) {
	t.Parallel()
	db := pgtest.New(t)
	stuff(db, ada)
	db.Elapse(2 * time.Minute)
	db.Exec(pgtest.Admin, "SELECT latch.prune()")
	db.Elapse(96 * time.Hour)
	guess(db, "grace", "198.51.100.7", 3)
	v := entered(t, db, pgtest.Admin)
	overview := v.get(v.get(v.get("attacks").link("See the last month")).link("Open"))
	v.get(overview.link("As a table")).shows(200, "1 succeeded, 100 failed")
	v.get(overview.link("All suspects")).shows(200, ada)
	v.get(overview.link("All networks")).shows(200, "ban?network="+url.QueryEscape("203.0.113.0/27")).lacks("198.51")
	check.Equal(t, "the way back to now", strings.Contains(overview.link("Hour"), "since"), false)
	v.get("networks").shows(200, "ban?network="+url.QueryEscape("198.51.100.7/32"))
	v.get("activity?since=2020-01-02T00:00:00Z&until=2020-01-01T00:00:00Z").shows(400, "in that order")
}

func TestABanIsShortenedOnlyAfterAWarning(t *testing.T) {
	t.Parallel()
	db := pgtest.New(t)
	v := entered(t, db, pgtest.Admin)
	const page = "ban?network=203.0.113.0/24"
	openedEarlier := v.form(page, "")
	db.Exec(pgtest.Admin, "SELECT latch.ban_network('203.0.113.0/24', NULL, '<b>a botnet')")
	v.post(page, openedEarlier).shows(409, "Nothing was changed", "already banned with no end (<b>a botnet)", "Replace the ban").lacks("<b>a")
	check.Equal(t, "bans with no end", db.Count("latch.banned_networks WHERE until IS NULL"), 1)

	warned := v.form(page, "")
	warned.Set("choice", "replace")
	v.post(page, warned).shows(200, "Banned 203.0.113.0/24.", "a botnet")
	check.Equal(t, "bans with no end", db.Count("latch.banned_networks WHERE until IS NULL"), 0)
}

func TestBansNameTheirOperatorAndTheLogCanBeSearched(t *testing.T) {
	t.Parallel()
	db := pgtest.New(t)
	v := start(t, db, pgtest.Admin, console.Config{OperatorHeader: "Remote-User", TrustedProxies: []string{"127.0.0.1"}})
	ines, omar := []string{"Remote-User", "ines"}, []string{"Remote-User", "omar"}
	v.get("ban?network=203.0.113/24", ines...).shows(400, `value="203.0.113/24"`, `action="ban"`)
	v.act("ban?network=203.0.113.0/24", "A scanner", ines...)
	v.act("begin-siege", "100% a drill", omar...)
	guess(db, "grace", "203.0.113.9", 3)
	v.get("bans", omar...).shows(200, ">ines<", `"Refused">3`)
	for _, search := range []string{"INES", "scanner", "203.0.113.9"} {
		v.get("log?search="+search, omar...).shows(200, "ban_network").lacks("begin_siege")
	}
	v.get("log.csv?search=%25", omar...).shows(200, "begin_siege").lacks("ban_network")
	v.get("log?search=nothing", omar...).shows(200, "Nothing in the log matches")
}

func TestAStaleClientIsNoAttackAndASlowOneIs(t *testing.T) {
	t.Parallel()
	db := pgtest.New(t)
	giveRightPassword(db, "clear_login_attempt", "grace", "192.0.2.1")
	db.Elapse(48 * time.Hour)
	guess(db, "grace", "192.0.2.1", 12)
	v := entered(t, db, pgtest.Monitor)
	v.get("stale").shows(200, "grace", "192.0.2.1", "no attack")
	v.get("alerts").shows(200, "No attack now")

	db.Exec(pgtest.Owner, `INSERT INTO latch.attack_log (policy, kind, first_at, last_at, failures)
		VALUES ('login', 'slow_stuffing', now() - interval '9 days', now() - interval '1 hour', 9000)`)
	overview := v.get(v.get("alerts").shows(200, "Under attack", "Slow stuffing", "9,000 failures").link("Open")).shows(200, "per 6 hours")
	v.get(overview.link("All attacks")).shows(200, "Slow stuffing", "Many logins")
}

func TestAnAllowedNetworkIsNamedWhenItMakesABanIdle(t *testing.T) {
	t.Parallel()
	v := entered(t, pgtest.New(t), pgtest.Admin)
	v.act("allow?network=203.0.113.0/24", "")
	v.act("ban?network=203.0.113.7", "").shows(200, "203.0.113.0/24 is allowed, so no ban refuses anyone")
	v.act("disallow?network=203.0.113.0/24", "").shows(200, "Bans that touch it: 1.")
}
