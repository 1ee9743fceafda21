package gate

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/pgtest"
)

// diagnoses checks the causes in order, each as policy:cause, with a ! if it blocks.
func (g gate) diagnoses(role pgtest.Role, login, want string) {
	g.t.Helper()
	rows, err := g.as(role).DiagnoseLogin(g.t.Context(), login)
	check.NoError(g.t, err)
	var got []string
	for _, row := range rows {
		got = append(got, map[bool]string{true: "!"}[row.Blocks]+row.Policy+":"+row.Cause)
	}
	check.Equal(g.t, "causes", strings.Join(got, " "), want)
}

// addAccount returns the id, which is the login under the policies of the factors.
func (g gate) addAccount(email string) string {
	return pgtest.Value[string](g.DB, pgtest.Owner, "SELECT (latch._create_account($1, 'hash', 'kind')).id::text", email)
}

func TestDiagnosisNamesEachCause(t *testing.T) {
	t.Parallel()
	for name, scene := range map[string]struct {
		arrange func(gate)
		want    string
	}{
		"nothing tried": {func(gate) {}, ":none :nothing_tried"},
		"signed in":     {func(g gate) { g.fail(2, try{login: bob}); g.signIn(try{login: bob}) }, ":none"},
		"wrong":         {func(g gate) { g.fail(2, try{login: bob}) }, ":none login:wrong_password"},
		"long ago":      {func(g gate) { g.fail(5, try{login: bob}); g.Elapse(25 * time.Hour) }, ":none :nothing_tried"},
		"another policy": {func(g gate) {
			g.Exec(pgtest.Admin, "INSERT INTO latch.policies (name) VALUES ('staff')")
			g.fail(5, try{login: lookAlike, policy: "staff"})
		}, "!staff:locked staff:wrong_password"},
		"dry run": {func(g gate) {
			g.SetLoginPolicy("enforced = false")
			g.claimTimes(5, try{login: bob})
		}, ":none login:locked login:wrong_password"},
		"device": {func(g gate) { g.fail(5, try{login: bob, device: g.remember(bob)}) }, "!login:device_locked login:wrong_password"},
		"address spent by others": {func(g gate) {
			g.SetLoginPolicy("address_limit = 3")
			g.signIn(try{login: bob, ip: home})
			g.Elapse(time.Hour)
			g.prune()
			for i := range 3 {
				g.fail(1, try{login: fmt.Sprint("other", i), ip: home})
			}
			g.expect("rate_limited", try{login: bob, ip: home})
		}, "!login:address_limited"},
		"an address that it never used": {func(g gate) {
			g.SetLoginPolicy("address_limit = 3")
			g.signIn(try{login: bob})
			for i := range 3 {
				g.fail(1, fromHome(i))
			}
			g.expect("rate_limited", try{login: bob, ip: home})
		}, ":none :address_unchecked"},
		"wrong codes, then a new password": {func(g gate) {
			g.signIn(try{login: bob})
			g.fail(4, try{login: g.addAccount(bob), policy: "totp"})
			g.diagnoses(pgtest.Support, bob, ":none login:password_known")
			g.Exec(pgtest.Owner, "SELECT latch._replace_password(a, 'new', 'kind', NULL) FROM latch.accounts a")
		}, ":none"},
		"mistyped codes": {func(g gate) {
			g.signIn(try{login: bob})
			step := try{login: g.addAccount(bob), policy: "totp", ip: home}
			g.fail(4, step)
			g.signIn(step)
		}, ":none"},
		"ban and siege": {func(g gate) {
			g.signIn(try{login: bob, ip: home})
			g.Exec(pgtest.Admin, "SELECT latch.ban_network('192.0.2.0/24', NULL, 'why'), latch.begin_siege('1 hour')")
		}, "!:banned !login:besieged"},
		"address besieged": {func(g gate) {
			g.SetLoginPolicy("site_limit = 50")
			g.signIn(try{login: bob, ip: home})
			for i := range 10 {
				g.fail(1, fromHome(i))
			}
		}, "!login:address_besieged"},
		"login besieged": {func(g gate) {
			g.SetLoginPolicy("site_limit = 50")
			g.failTenTimes(bob)
			g.Elapse(pause)
		}, "!login:login_besieged login:wrong_password"},
		"ten failures and no site quota": {func(g gate) { g.failTenTimes(bob); g.Elapse(pause) }, ":none login:wrong_password"},
		"awaiting a code":                {func(g gate) { g.right("confirm", try{login: bob, ip: home}) }, "!login:awaiting_code"},
		"code entered":                   {func(g gate) { g.right("confirm", try{login: bob}); g.confirm(try{login: bob}) }, ":none"},
		"code waived":                    {func(g gate) { g.right("confirm", try{login: bob}); g.waive(pgtest.Support, bob) }, ":none"},
		"breached": {func(g gate) {
			g.Exec(pgtest.App, "SELECT latch.mark_breached($1)", g.fail(1, try{login: bob}).Attempt)
		}, "!login:breached_password"},
		"breached, then replaced": {func(g gate) {
			g.addAccount(bob)
			g.Exec(pgtest.App, "SELECT latch.mark_breached($1)", g.fail(1, try{login: bob}).Attempt)
			g.Elapse(time.Hour)
			g.Exec(pgtest.Owner, "SELECT latch._replace_password(a, 'new', 'kind', NULL) FROM latch.accounts a")
		}, ":none"},
		"second step": {func(g gate) {
			g.signIn(try{login: bob})
			g.fail(5, try{login: g.addAccount(bob), policy: "totp"})
		}, "!totp:locked login:password_known"},
		"no such account": {func(g gate) { g.addAccount("eve@x.test") }, ":none login:no_account :nothing_tried"},
		"disabled, with no password": {func(g gate) {
			g.addAccount(bob)
			g.Exec(pgtest.Owner, "UPDATE latch.accounts SET disabled_at = now(), password_hash = NULL, hash_kind = NULL")
		}, "!login:disabled !login:no_password :nothing_tried"},
		"forced, with mail trouble": {func(g gate) {
			g.addAccount(bob)
			g.Exec(pgtest.Support, "SELECT latch.force_reset($1)", bob)
			g.Exec(pgtest.Server, "SELECT latch.finish_mail(id, 'no such mailbox', true) FROM latch.lease_mail_of_kinds('{reset_forced}')")
			g.fail(3, try{login: bob, policy: "mail"})
		}, "!login:reset_forced mail:mail_dead mail:mail_paused :nothing_tried"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			g := newGate(t)
			scene.arrange(g)
			g.diagnoses(pgtest.Support, bob, scene.want)
		})
	}
}

func TestDiagnosisTellsAMonitorNothingOfAccounts(t *testing.T) {
	t.Parallel()
	g := newGate(t)
	g.fail(5, try{login: g.addAccount(bob), policy: "totp"})
	g.Exec(pgtest.Admin, "SELECT latch.disable_account($1)", bob)
	for _, login := range []string{bob, "nobody@x.test"} {
		g.diagnoses(pgtest.Monitor, login, ":none :nothing_tried :account_unchecked")
	}
	g.diagnoses(pgtest.Admin, bob, "!login:disabled !totp:locked login:password_known :nothing_tried")
	g.diagnoses(pgtest.Monitor, " ", "!:invalid")

	tx := g.begin(pgtest.Superuser, "")
	_, err := tx.Exec(t.Context(), "SET LOCAL ROLE latch_monitor")
	check.NoError(t, err)
	var first string
	check.NoError(t, tx.QueryRow(t.Context(), "SELECT cause FROM latch.diagnose_login($1)", bob).Scan(&first))
	check.Equal(t, "first cause under SET ROLE", first, "none")
}

func TestASiegesCodesTellPeopleFromBots(t *testing.T) {
	t.Parallel()
	g := newGate(t)
	const figures = "SELECT concat_ws(' ', asked, entered, usual_new_browsers) FROM latch.siege_codes()"
	check.Equal(t, "with no history", pgtest.Value[string](g.DB, pgtest.Monitor, figures), "0 0")
	for _, people := range []int{4, 30, 6} {
		for i := range people {
			g.signIn(try{login: fmt.Sprint("member", i)})
		}
		g.Elapse(24 * time.Hour)
	}
	g.Exec(pgtest.Admin, "SELECT latch.begin_siege('1 hour')")
	for i := range 8 {
		person := try{login: fmt.Sprint("member", i)}
		if code := g.request(person); i < 5 {
			g.redeem(person, code)
			g.redeem(person, code)
		}
	}
	check.Equal(t, "asked, entered and usual", pgtest.Value[string](g.DB, pgtest.Monitor, figures), "8 5 6")
	g.Elapse(25 * time.Hour)
	g.prune()
	check.Equal(t, "rows kept", g.Count("latch.used_requests"), 0)
}

func TestAnOpenedUnlockLinkCountsAsAnEnteredCode(t *testing.T) {
	t.Parallel()
	g := newGate(t)
	g.addAccount(bob)
	g.Exec(pgtest.Server, "SELECT latch.ask_for_link($1, 'unlock', NULL, '{}')", bob)
	g.Exec(pgtest.Owner, "SELECT latch.unlock_by_link(id) FROM latch.links")
	check.Equal(t, "asked and entered", pgtest.Value[string](g.DB, pgtest.Monitor, "SELECT asked || ' ' || entered FROM latch.siege_codes()"), "1 1")
}
