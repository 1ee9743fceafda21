package gate

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/pglatch/pglatch/internal/store"
	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/pgtest"
)

// Each row of families has spellings of one login. No two rows are the same login.
var families = [][]string{
	{bob, "BOB@X.TEST", " \tbob@x.test\r\n", "ｂｏｂ＠ｘ．ｔｅｓｔ", "b\u200bo\u00adb@x.test\ufe0f", "\u3000\u0085bob@x.test\u00a0\u2028"},
	{"émile", "ÉMILE", "e\u0301mile", "E\u200d\u0301mile", "\u200b émile \U000e0001"},
	{"emile", "EMILE", "ᵉmile", "𝐄mile"},
	{"em ile", "EM\u00a0ILE"},
	{"straße", "STRASSE", "STRAẞE", "ſtrasse"},
	{"οδος", "ΟΔΟΣ", "οδοσ"},
	{"fin", "FIN", "ﬁn", "FＩN"},
	{strings.Repeat("a", 300), strings.Repeat("A", 300), strings.Repeat("ａ", 300) + " "},
	{strings.Repeat("a", 250), strings.Repeat("A", 250) + strings.Repeat(" ", 70)},
	{strings.Repeat("\ufdfa", 319), strings.Repeat("\ufdfa", 319) + "\u200b"},
}

func (g gate) exhaustFamilies() {
	g.t.Helper()
	for _, family := range families {
		for i := range 5 {
			g.fail(1, try{login: family[i%len(family)], ip: home})
		}
		for _, spelling := range family {
			g.expect("locked", try{login: spelling})
		}
	}
}

func TestSpellingsShareABudget(t *testing.T) { newGate(t).exhaustFamilies() }

// Turkish is the locale in which the capital of i is not I.
func TestFoldingIgnoresTheDatabaseLocale(t *testing.T) {
	t.Parallel()
	g := newGate(t)
	config, err := pgx.ParseConfig(g.URL(pgtest.Superuser))
	check.NoError(t, err)
	name := config.Database + "_turkish"
	g.Exec(pgtest.Superuser, "CREATE DATABASE "+name+" TEMPLATE template0 ENCODING 'UTF8' LOCALE 'C' LOCALE_PROVIDER icu ICU_LOCALE 'tr'")
	defer g.Exec(pgtest.Superuser, "DROP DATABASE "+name+" WITH (FORCE)")
	url := strings.Replace(g.URL(pgtest.Superuser), "/"+config.Database, "/"+name, 1)
	_, err = store.Migrate(t.Context(), url)
	check.NoError(t, err)
	conn, err := pgx.Connect(t.Context(), url)
	check.NoError(t, err)
	defer func() { _ = conn.Close(t.Context()) }()

	var got string
	check.NoError(t, conn.QueryRow(t.Context(), "SELECT lower('I')").Scan(&got))
	check.Equal(t, "the database's own lower case", got, "ı")
	for _, family := range families {
		want := pgtest.Value[string](g.DB, pgtest.Owner, "SELECT latch._login_key($1)", family[0])
		for _, spelling := range family {
			check.NoError(t, conn.QueryRow(t.Context(), "SELECT latch._login_key($1)", spelling).Scan(&got))
			check.Equal(t, "key of "+spelling, got, want)
		}
	}
}

func TestFoldingIsIdempotent(t *testing.T) {
	t.Parallel()
	g := newGate(t)
	// The ranges leave out the bulk of CJK, Hangul and private use, which have no case.
	unstable := pgtest.Values[string](g.DB, pgtest.Owner, `
		SELECT to_hex(point)
		FROM (VALUES (1, 13311), (42560, 44031), (63744, 65535), (66560, 66815), (119808, 120831)) span (low, high),
		     generate_series(low, high) point,
		     unnest(ARRAY[chr(point), 'a' || chr(point) || U&'\0301']) login,
		     latch._login_key(login) folded
		WHERE CASE WHEN folded IS NOT NULL THEN latch._login_key(folded) IS DISTINCT FROM folded END`)
	if len(unstable) > 0 {
		t.Errorf("folding twice changes logins with these code points: %v", unstable)
	}
}

func TestInvalidLogins(t *testing.T) {
	t.Parallel()
	g := newGate(t)
	for _, login := range []string{
		"", " \t\r\n", "\u200b", "\u3000\u00a0", "\ufeff \u2060", "\u3164",
		strings.Repeat("a", 321), strings.Repeat("é", 321), bob + strings.Repeat(" ", 320),
		strings.Repeat("\u0301\u0316", 20_000), strings.Repeat("a", 1<<20),
	} {
		check.Equal(t, "retry_after", g.expect("invalid", try{login: login, ip: home, device: "x"}).RetryAfter, nil)
		check.Equal(t, "state", g.status(login).State, "invalid")
		check.Equal(t, "token", g.remember(login), "")
		check.Equal(t, "unlocked", g.unlock(login), false)
		g.reset(login)
	}
	check.Equal(t, "rows", g.Count("latch.quotas")+g.Count("latch.budgets")+g.Count("latch.attempt_log"), 0)
	for _, login := range []string{strings.Repeat("😀", 320), `'); --`, `"(a,b)\{}`, "NULL", "%s %", "\x01"} {
		g.fail(2, try{login: login, ip: home})
		g.signIn(try{login: login, ip: home})
	}
	check.Equal(t, "budgets", g.Count("latch.budgets"), 0)
}

func TestLookAlikeCannotRefillTheVictim(t *testing.T) {
	t.Parallel()
	for name, act := range map[string]func(gate, string){
		"signing in": func(g gate, login string) { g.signIn(try{login: login}) },
		"resetting":  func(g gate, login string) { g.fail(1, try{login: login}); g.reset(login) },
	} {
		t.Run(name, func(t *testing.T) {
			g := newGate(t)
			for _, other := range families[0][1:] {
				for range 5 {
					act(g, other)
					g.fail(1, try{login: bob})
				}
				g.reset(other)
				g.expect("locked", try{login: bob})
				g.Elapse(pause)
			}
		})
	}
}

func TestLookAlikeCannotRefillTheVictimsQuota(t *testing.T) {
	t.Parallel()
	g := newGate(t)
	g.SetLoginPolicy("pair_limit = 3")
	g.fail(1, try{login: lookAlike, ip: home})
	g.fail(2, try{login: bob, ip: home})
	g.reset(lookAlike)
	g.expect("rate_limited", try{login: bob, ip: home})
}

func TestSuccessLeavesThePauseThatOthersEarn(t *testing.T) {
	t.Parallel()
	g := newGate(t)
	g.SetLoginPolicy("delays = '{0,10 min,1 hour}', restarts = false, reveals_wait = true")
	open := g.fail(1, try{login: lookAlike})
	g.SetLoginPolicy("delays = '{0,0,1 hour}'")
	g.fail(2, try{login: bob})
	g.SetLoginPolicy("delays = '{0,10 min,1 hour}'")
	check.Equal(t, "cleared", g.clear(open), true)
	g.wantWait("retry_after", g.expect("locked", try{login: bob}).RetryAfter, 10*time.Minute)
}

func TestSpellingsAgeByTheirOwnTime(t *testing.T) {
	t.Parallel()
	g := newGate(t)
	g.fail(3, try{login: lookAlike})
	g.Elapse(23 * time.Hour)
	g.signIn(try{login: bob})
	g.fail(1, try{login: bob})
	g.Elapse(time.Hour)
	g.exhaust(4, "locked", try{login: bob})
}

func TestSpellingsPastEightStillCount(t *testing.T) {
	t.Parallel()
	g := newGate(t)
	g.SetLoginPolicy("delays = array_fill(interval '0', '{19}') || interval '1 hour'")
	for padding := range 19 {
		g.fail(1, try{login: bob + strings.Repeat(" ", padding)})
	}
	check.Equal(t, "entries", pgtest.Value[int](g.DB, pgtest.Owner, "SELECT cardinality(spellings) FROM latch.budgets"), 8)
	g.signIn(try{login: lookAlike})
	g.exhaust(1, "locked", try{login: bob})
}

// A function's text arguments take on the collation of the caller's column.
func TestCallersCollationChangesNothing(t *testing.T) {
	t.Parallel()
	for _, collation := range []string{`"tr-x-icu"`, `"POSIX"`, "public.caseless"} {
		t.Run(collation, func(t *testing.T) {
			g := newGate(t)
			g.Exec(pgtest.Owner, fmt.Sprintf(`
				CREATE COLLATION public.caseless (provider = icu, locale = 'und-u-ks-level2', deterministic = false);
				CREATE TABLE public.users (id integer, email text COLLATE %[1]s, cookie text COLLATE %[1]s);
				GRANT SELECT ON public.users TO PUBLIC`, collation))
			g.Exec(pgtest.Owner, "INSERT INTO public.users VALUES (1, 'ÉMILI', $1), (2, 'émili', $1), (3, 'IVY', NULL)", g.remember("émili"))
			call := func(role pgtest.Role, id int, expression string) string {
				return pgtest.Value[string](g.DB, role, "SELECT ("+expression+")::text FROM public.users WHERE id = $1", id)
			}
			const known = "(latch.claim_login_attempt(email, '192.0.2.1', cookie)).known_device"
			check.Equal(t, "the other spelling's device", call(pgtest.App, 1, known), "false")
			check.Equal(t, "its own device", call(pgtest.App, 2, known), "true")
			call(pgtest.App, 3, known)
			g.exhaust(4, "locked", try{login: "ivy"})
			g.exhaust(4, "locked", try{login: "émili"})

			call(pgtest.App, 1, "latch.remember_device(email)")
			call(pgtest.App, 1, "latch.reset_login(email)")
			call(pgtest.Admin, 1, "latch.set_lockout_enabled(email, false)")
			check.Equal(t, "failures", call(pgtest.Monitor, 2, "(latch.login_status(email)).failures"), "4")
			check.Equal(t, "exempt", call(pgtest.Monitor, 2, "(latch.login_status(email)).exempt"), "false")
			check.Equal(t, "its device after the other's reset", call(pgtest.App, 2, known), "true")
			check.Equal(t, "unlocked", call(pgtest.Support, 1, "latch.unlock_login(email)"), "true")
			call(pgtest.Admin, 1, "latch.forget_login(email)")
			check.Equal(t, "devices", g.Count("latch.devices"), 0)
		})
	}
}
