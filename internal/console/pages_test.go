package console_test

import (
	"encoding/csv"
	"fmt"
	"html"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/pgtest"
	"github.com/pglatch/pglatch/internal/test/servertest"
)

const ada = "ada@example.com"

var addresses = regexp.MustCompile(`(?:href|src|data-part|formaction)="([^"#]*)`)

// crawl opens every address that the overview leads to, and returns the names of the pages.
func (v *visitor) crawl() map[string]bool {
	v.t.Helper()
	names, seen := map[string]bool{}, map[string]bool{}
	for queue := []string{""}; len(queue) > 0; queue = queue[1:] {
		for _, match := range addresses.FindAllStringSubmatch(v.get(queue[0]).shows(200).lacks("ZgotmplZ", "%!").body, -1) {
			next := html.UnescapeString(match[1])
			name, query, _ := strings.Cut(next, "?")
			// One page of each shape is enough, but for Ada's, whose account has more actions.
			shape := name + fmt.Sprint(strings.Contains(query, "part"), strings.Contains(query, "month"), strings.Contains(query, "ada"))
			if names[name] = true; !seen[shape] && next != "ban" && next != "allow" {
				seen[shape], queue = true, append(queue, next)
			}
		}
	}
	return names
}

func TestEachRoleIsOfferedWhatItMayDoAndRefusedTheRest(t *testing.T) {
	t.Parallel()
	db := pgtest.New(t)
	servertest.AddAccount(db, ada, "a lantern on the north stairs")
	stuff(db, ada)
	guess(db, "grace", "198.51.100.7", 12)
	db.Exec(pgtest.Admin, "SELECT latch.ban_network('192.0.2.0/24'), latch.prune()")

	helpDesk := []string{"unlock", "unlock-address", "send-reset-link", "waive-code", "force-reset", "reset-suspects"}
	every := append([]string{"ban", "unban", "allow", "begin-siege"}, helpDesk...)
	for role, allowed := range map[pgtest.Role][]string{pgtest.Monitor: nil, pgtest.Support: helpDesk, pgtest.Admin: every} {
		v := entered(t, db, role)
		offered := v.crawl()
		before := db.Count("latch.admin_log")
		for _, action := range every {
			check.Equal(t, fmt.Sprint(role, " is offered ", action), offered[action], slices.Contains(allowed, action))
			if !slices.Contains(allowed, action) {
				v.post(action+"?login=grace&network=192.0.2.0/24", url.Values{"once": {"x"}, "term": {"1h"}}).shows(403, "may not call")
			}
		}
		check.Equal(t, "actions taken by looking", db.Count("latch.admin_log"), before)
		v.get("alerts").shows(200, "Under attack", "Stuffing", "grace")
		v.get("networks").shows(200, "203.0.0.0/16")
		v.get("suspects").shows(200, ada, "1 in all, 1 of high confidence")
		v.get("activity").shows(200, "1 succeeded, 105 failed")
		v.get("locks").shows(200, "grace")
		v.get("addresses?network=198.51.100.0/24").shows(200, "198.51.100.7")
		v.get("addresses?network=198.51.100.8").shows(200, "No rate limit")
	}
}

func TestActionsTakeEffectWithTheirReason(t *testing.T) {
	t.Parallel()
	db := pgtest.New(t)
	servertest.AddAccount(db, ada, "a lantern on the north stairs")
	stuff(db, ada)
	guess(db, "grace", "198.51.100.7", 12)
	v := entered(t, db, pgtest.Admin)

	// Grace has no account, as where only the gate is used.
	v.get("person?login=grace").shows(200, "Something stands in their way", "Unlock", "198.51.100.7").lacks("force-reset", "send-reset-link")
	v.act("force-reset?login=grace", "a typo").shows(400, "The database refused", `value="a typo"`)
	v.act("waive-code?login="+ada, " ").shows(400, "Give a reason")
	v.act("waive-code?login=grace", "a typo").shows(400, "no account has the email")
	v.get("waive-code?login="+ada).shows(200, "check who is asking")
	v.get("network?network=203.0.0.0/16").shows(200, "100 failures, and 1 login signed in")
	for _, step := range []struct{ path, notice, function, then, shows string }{
		{"unlock-address?network=198.51.100.7", "Lifted the limits", "unlock_address", "addresses", "No address has spent"},
		{"unlock?login=grace", "Unlocked.", "unlock_person", "locks", "No login is locked"},
		{"send-reset-link?login=" + ada, "queued for mailing", "send_reset_link", "log", "send_reset_link"},
		{"waive-code?login=" + ada, "without a mailed code", "waive_confirmation", "log", "waive_confirmation"},
		{"force-reset?login=" + ada, "The password is void", "force_reset", "person?login=" + ada, "Something stands"},
		{"ban?network=203.0.113.9/16", "Banned 203.0.0.0/16.", "ban_network", "networks", ">Banned<"},
		{"unban?network=203.0.0.0/16", "Unbanned", "unban_network", "bans", "No network is banned"},
		{"begin-siege", "The siege has begun", "begin_siege", "alerts", "End siege"},
		{"end-siege", "The siege has ended", "end_siege", "activity", "with 1 siege."},
	} {
		// However often one form is sent, it acts once.
		form := v.form(step.path, "ticket 7")
		servertest.Together(3, func(int) { v.post(step.path, form).shows(200, step.notice) })
		v.post(step.path, form).shows(200, step.notice)
		check.Equal(t, step.function, db.Count("latch.admin_log WHERE reason = 'ticket 7' AND action = '"+step.function+"'"), 1)
		v.get(step.then).shows(200, step.shows)
	}

	v.act("ban?network=203.0.0.0/8", "").shows(200)
	check.Equal(t, "bans for an hour", db.Count("latch.banned_networks WHERE until - banned_at BETWEEN '1 hour' AND '61 min'"), 1)
	v.act("unban?network=203.0.0.0/16", "").shows(200, "A wider ban still covers it")
	v.get("bans?network=203.4.5.6").shows(200, "203.0.0.0/8")
	v.get("bans?network=204.4.5.6").shows(200, "No ban touches")
}

func TestARefusedActionRedirectsToItsFormWithWhatWasTyped(t *testing.T) {
	t.Parallel()
	v := entered(t, pgtest.New(t), pgtest.Admin)
	refused := v.post("begin-siege", url.Values{"once": {"x"}, "reason": {"ticket 7"}}).shows(400, "Choose how long", "ticket 7")
	check.Equal(t, "what a reload would send", refused.Request.Method, "GET")
}

func TestLoginsStayText(t *testing.T) {
	t.Parallel()
	db := pgtest.New(t)
	inDownload := map[string]string{
		`"><img src=x>`:    `"\"><img src=x>"`,
		"=1+1":             "'=1+1",
		"@sum(1)":          "'@sum(1)",
		"a;-2":             "a;'-2",
		"\t+3":             `"\t+3"`,
		"ada\u202emoc.x":   `"ada\u202emoc.x"`,
		"two\nlines&a=b#c": `"two\nlines&a=b#c"`,
	}
	var logins []string
	for login := range inDownload {
		logins = append(logins, login)
	}
	stuff(db, logins...)
	v := entered(t, db, pgtest.Admin)
	raw := []string{"<img src=x", "\u202e", "two\nlines"}
	for _, login := range logins {
		guess(db, login, "198.51.100.7", 11)
		query := "?login=" + url.QueryEscape(login)
		for _, page := range []string{"person" + query, "unlock" + query, "alerts", "locks", "addresses", "suspects"} {
			v.get(page).shows(200).lacks(raw...)
		}
		v.act("unlock"+query, login).shows(200, "Unlocked.").lacks(raw...)
	}
	v.get("log").shows(200, `"ada\u202emoc.x"`).lacks(raw...)
	v.get("log.csv").shows(200, ",'=1+1").lacks(",=1+1", "\u202e")

	rows, err := csv.NewReader(strings.NewReader(v.get("suspects.csv").shows(200).body)).ReadAll()
	check.NoError(t, err)
	for login, want := range inDownload {
		if !slices.ContainsFunc(rows, func(row []string) bool { return row[1] == want }) {
			t.Errorf("%q is not %s in %q", login, want, rows)
		}
	}
}

func TestLongListsArePaged(t *testing.T) {
	t.Parallel()
	db := pgtest.New(t)
	db.SetLoginPolicy("delays = '{1 hour}', pair_limit = 1, guessing_failures = 1, stuffing_logins = NULL")
	db.Exec(pgtest.App, `SELECT count(*) FROM generate_series(1, 60) n, latch.claim_login_attempt('user' || n, ('10.' || n || '.0.1')::inet)`)
	db.Exec(pgtest.Admin, `SELECT latch.ban_network(('172.16.' || n || '.0/24')::cidr) FROM generate_series(1, 60) n`)
	v := entered(t, db, pgtest.Monitor)
	for name, item := range map[string]string{
		"locks": `>user\d+<`, "addresses": `>user\d+<`, "alerts": `>user\d+<`, "networks": `>10\.\d+\.`, "bans": `>172\.16\.\d+`, "log": `>172\.16\.\d+`,
	} {
		first := v.get(name).shows(200, `href="`+name+`?page=2"`).lacks("Previous")
		second := v.get(name+"?page=2").shows(200, "Previous").lacks(">Next<")
		items := regexp.MustCompile(item).FindAllString(first.body+second.body, -1)
		slices.Sort(items)
		check.Equal(t, name+": rows", len(items), 60)
		check.Equal(t, name+": different rows", len(slices.Compact(items)), 60)
	}
	v.get("locks?page=3").shows(200, "The list ends before this page")
	check.Equal(t, "lines downloaded", strings.Count(v.get("networks.csv").body, "\n"), 61)

	db.Exec(pgtest.App, `SELECT count(*) FROM generate_series(1, 25) n, latch.claim_login_attempt('grace', inet '192.0.2.0' + n)`)
	v.get("person?login=grace").shows(200, `href="person?login=grace&page=2"`)
	check.Equal(t, "attempts on the second page", strings.Count(v.get("person?login=grace&page=2").body, "<code>192.0.2."), 5)
}

func TestThePolicyPageGivesStatementsThatRun(t *testing.T) {
	t.Parallel()
	db := pgtest.New(t)
	db.Exec(pgtest.Admin, `INSERT INTO latch.policies (name, exempt_networks, message) VALUES ('it''s', '{10.0.0.0/8}', 'Don''t "guess".')`)
	const row = "SELECT p::text FROM latch.policies p WHERE name = 'it''s'"
	before := pgtest.Value[string](db, pgtest.Admin, row)
	v := entered(t, db, pgtest.Monitor)
	page := v.get("policies?policy=it's").shows(200, "SET site_limit = NULL WHERE name = 'it''s';", "SET pair_limit = 10 ")
	for _, statement := range regexp.MustCompile(`<pre>(.*)</pre>`).FindAllStringSubmatch(page.body, -1) {
		db.Exec(pgtest.Admin, html.UnescapeString(statement[1]))
	}
	check.Equal(t, "the policy", pgtest.Value[string](db, pgtest.Admin, row), before)

	db.SetLoginPolicy("site_limit = 500")
	v.get("log").shows(200, "site_limit: null → 500")
	v.get("alerts").shows(200, "0 of 500 used")
}

func TestEmptyAndFailingPagesSayWhy(t *testing.T) {
	t.Parallel()
	db := pgtest.New(t)
	v := entered(t, db, pgtest.Admin)
	v.crawl()
	v.get("alerts").shows(200, "No attack now")
	v.get("person?login=nobody").shows(200, "No attempt at this login")
	for address, words := range map[string]string{
		"locks?page=0": "number from 1", "locks?page=99999999999": "number from 1", "activity?span=year": "hour, day or month",
		"person?login=%00": "NUL", "person?login=%ff": "not valid Unicode", "unlock": "No login",
		"ban?network=nonsense": "not an address", "ban?network=10.0.0.0/7": "too wide",
	} {
		v.get(address).shows(400, words)
	}
	v.get("nowhere").shows(404, "no such page")
	v.get("locks?policy=none").shows(404, "no such policy")
	v.post("locks", nil).shows(405)
	v.post("begin-siege", url.Values{"once": {"x"}, "term": {""}}).shows(400, "how long")
	v.post("ban?network=10.0.0.1", url.Values{"once": {"x"}}).shows(400, "how long")
	v.act("begin-siege", strings.Repeat("a", 1001)).shows(400, "over 1,000 characters")
	v.act("begin-siege", strings.Repeat("a", 5000)).shows(400, "over 1,000 characters")
	v.act("begin-siege", strings.Repeat("a", 70_000)).shows(400, "64 KiB")
	check.Equal(t, "sieges", db.Count("latch.sieges"), 0)

	// One broken report leaves the others alone, and its log line does not hold the link.
	db.Exec(pgtest.Owner, "DROP FUNCTION latch.top_networks")
	v.get("networks?part").shows(503, "the console's log").lacks("<html", "No attempt")
	v.get("suspects?part").shows(200)
	if log := v.log.String(); !strings.Contains(log, "top_networks") || strings.Contains(log, path.Base(v.base)) {
		t.Errorf("the log is %q", log)
	}
}

func TestSlowReportsTakeTurnsAndHoldUpNothingElse(t *testing.T) {
	t.Parallel()
	db := pgtest.New(t)
	db.Exec(pgtest.Owner, `CREATE OR REPLACE FUNCTION latch.top_networks(
		since timestamptz, until timestamptz DEFAULT now(), policy text DEFAULT 'login') RETURNS SETOF latch.network_result
		LANGUAGE plpgsql AS 'BEGIN PERFORM pg_advisory_xact_lock_shared(1); END'`)
	holder, err := db.Pool(pgtest.Owner).Begin(t.Context())
	check.NoError(t, err)
	defer func() { _ = holder.Rollback(t.Context()) }()
	_, err = holder.Exec(t.Context(), "SELECT pg_advisory_xact_lock(1)")
	check.NoError(t, err)

	v := entered(t, db, pgtest.Admin)
	var tabs sync.WaitGroup
	for range 12 {
		tabs.Go(func() { v.get("networks?part").shows(200) })
	}
	const waiting = "pg_locks WHERE NOT granted AND database = (SELECT oid FROM pg_database WHERE datname = current_database())"
	servertest.Eventually(t, "reports in the database", func() bool { return db.Count(waiting) >= 2 })
	v.get("").shows(200, "Top networks")
	v.get("activity?part").shows(200, "Succeeded")
	v.act("begin-siege", "").shows(200, "The siege has begun")
	check.Equal(t, "reports running", db.Count(waiting), 2)
	check.NoError(t, holder.Rollback(t.Context()))
	tabs.Wait()
}

func TestASpentSiteQuotaIsAnAttackAndASiegeByHandIsNot(t *testing.T) {
	t.Parallel()
	db := pgtest.New(t)
	v := entered(t, db, pgtest.Admin)
	v.act("begin-siege", "").shows(200)
	v.get("alerts").shows(200, "Under siege", "refused until").lacks("Under attack")
	v.act("end-siege", "").shows(200)
	db.SetLoginPolicy("site_limit = 2")
	guess(db, "grace", "198.51.100.7", 3)
	v.get("alerts").shows(200, "Under attack", "Site quota spent", "End siege").lacks("Stuffing")
}

func TestARightPasswordThatAwaitsItsCodeIsNoSuccess(t *testing.T) {
	t.Parallel()
	db := pgtest.New(t)
	attempt := pgtest.Value[string](db, pgtest.App, "SELECT attempt::text FROM latch.claim_login_attempt('grace')")
	db.Exec(pgtest.App, "SELECT latch.finish_login_attempt($1)", attempt)
	entered(t, db, pgtest.Monitor).get("person?login=grace").shows(200, "Right, but no code entered").lacks("Succeeded")
}
