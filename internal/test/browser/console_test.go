package browser

import (
	"context"
	"flag"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"github.com/pglatch/pglatch/internal/console"
	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/pgtest"
	"github.com/pglatch/pglatch/internal/test/servertest"
)

var pictures = flag.String("pictures", "", "save a picture of each of the console's pages in this folder")

const searchLabel = "Email, login or address"

func (b *browser) picture(name string) {
	if *pictures != "" {
		run(b, script[chromedp.Void](b, `() => new Promise(drawn => requestAnimationFrame(() => requestAnimationFrame(drawn)))`))
		check.NoError(b.t, os.WriteFile(filepath.Join(*pictures, name+".png"), run(b, chromedp.FullScreenshot(100)), 0o600))
	}
}

// awaitFreshParts waits until no refresh would move or replace what is about to be clicked.
func (b *browser) awaitFreshParts() {
	b.t.Helper()
	await[bool](b, "every part to be fresh", `async () => {
		for (const part of document.querySelectorAll("[data-part]")) {
			const fresh = document.createElement("template");
			fresh.innerHTML = await (await fetch(part.dataset.part)).text();
			if (fresh.innerHTML !== part.innerHTML) return null;
		}
		return true;
	}`)
}

// openConsole starts a console as an admin, and has a new browser follow its link. Paths are relative to link.
func openConsole(t *testing.T, db *pgtest.DB, others ...string) (b *browser, link string, stop func()) {
	t.Helper()
	b, link, stop = startConsole(t, db, others...)
	b.press("Open the console")
	return b, link, stop
}

// startConsole stops at the link's button.
func startConsole(t *testing.T, db *pgtest.DB, others ...string) (b *browser, link string, stop func()) {
	t.Helper()
	ctx, cancel := context.WithCancel(context.Background())
	listening, err := console.Listen(ctx, db.Pool(pgtest.Admin), console.Config{Listen: "127.0.0.1:0"})
	check.NoError(t, err)
	ended := make(chan error)
	go func() { ended <- listening.Run(ctx) }()
	stop = sync.OnceFunc(func() {
		cancel()
		check.NoError(t, <-ended)
	})
	t.Cleanup(stop)

	link = strings.Replace(listening.Link, "127.0.0.1", "localhost", 1)
	origin := link[:strings.LastIndex(link[:len(link)-1], "/")]
	b = newBrowser(t, append([]string{origin}, others...)...)
	run(b, chromedp.EmulateViewport(1200, 800))
	b.visit(link)
	return b, link, stop
}

// These claim for each row of a query that gives a login and an address.
func failAll(db *pgtest.DB, rows string, args ...any) {
	db.Exec(pgtest.App, "SELECT count(*) FROM ("+rows+") r (login, ip), latch.claim_login_attempt(r.login, r.ip::inet)", args...)
}

func succeedAll(db *pgtest.DB, rows string, args ...any) {
	attempts := pgtest.Values[string](db, pgtest.App,
		"SELECT c.attempt::text FROM ("+rows+") r (login, ip), latch.claim_login_attempt(r.login, r.ip::inet) c WHERE c.compare", args...)
	db.Exec(pgtest.App, "SELECT latch.clear_login_attempt(a::uuid) FROM unnest($1::text[]) a", attempts)
}

func TestAnOperatorWatchesAnAttackAndActs(t *testing.T) {
	t.Parallel()
	db, neighbour := pgtest.New(t), otherOrigin(t)
	servertest.AddAccount(db, owner, password)
	b, link, stop := openConsole(t, db, neighbour)
	b.see("No attack now")
	b.fill(searchLabel, "half typ")

	const markup = `<img src=x onerror="document.title='ran'">`
	failAll(db, "SELECT 'user' || n, '203.0.113.' || n % 10 FROM generate_series(1, 40) n")
	succeedAll(db, "VALUES ($1, '203.0.113.1'), ($2, '203.0.113.2')", owner, markup)
	b.see("Under attack")
	b.see(markup)
	b.see("203.0.0.0/16")
	await[bool](b, "the chart", `() => document.querySelector("#chart[aria-label*='40 failed'] canvas") !== null`)
	check.Equal(t, "what was being typed", await[string](b, "the field", `() => document.activeElement.value`), "half typ")
	check.Equal(t, "images made of a login", run(b, script[int](b, `() => document.querySelectorAll("main img").length`)), 0)

	b.awaitFreshParts()
	b.press("Ban")
	b.see("all 16 addresses")
	b.see("2 logins signed in from it")
	b.fill("Reason", "stuffing")
	b.press("Ban")
	b.see("Banned 203.0.113.0/28.")
	run(b, chromedp.Reload())
	check.Equal(t, "bans", db.Count("latch.admin_log WHERE action = 'ban_network' AND reason = 'stuffing'"), 1)

	b.fill(searchLabel, owner)
	b.press("Find")
	b.press("Force reset")
	b.see("It cannot be undone")
	b.press("Force reset")
	b.see("The password is void")

	// Another port of the same host is not sent the cookie, and cannot use it even if it knows the link.
	b.visit(neighbour)
	check.Equal(t, "the cookie at /", b.cookie("latch_console"), "")
	run(b, script[chromedp.Void](b, `action => {
		document.body.innerHTML = "<form method=post><input name=once value=x><input name=term value=1h><button>Go</button>";
		document.forms[0].action = action;
	}`, link+"begin-siege"))
	b.press("Go")
	b.see("Requests from other sites are refused.")
	check.Equal(t, "sieges", db.Count("latch.sieges"), 0)

	b.visit(link)
	b.see("Banned")
	stop()
	b.see("Not updating")
}

// stageAttack plays an hour of honest sign-ins, in which stuffing begins, takes some accounts and meets a siege.
func stageAttack(db *pgtest.DB) {
	// A siege's refusals raise no alert, so the failures before it must stay well within the alert window.
	const siegeBegins = 54
	const stuffing = `SELECT 'user' || $1::integer * 1000 + n || '@example.com',
		CASE WHEN n % 9 < 5 THEN '203.0.113.' || n WHEN n % 9 < 8 THEN '198.51.100.' || n ELSE '2001:db8:' || n || '::1' END
		FROM generate_series(1, $2::integer) n`
	for minute := range 60 {
		db.Elapse(time.Minute)
		wobble := minute * minute % 11
		succeedAll(db, "SELECT 'member' || $1::integer * 100 + n || '@example.com', '10.' || n % 2 || '.' || $1 || '.' || n FROM generate_series(1, $2::integer) n", minute, 9+wobble)
		failAll(db, "SELECT 'typo' || $1::integer, '10.' || n || '.0.200' FROM generate_series(0, $1 % 2) n", minute)
		if minute == siegeBegins {
			db.Exec(pgtest.Admin, `SELECT latch.annotate_actions('Stuffing from three networks', 'oncall@example.com'),
				latch.begin_siege('1 hour'), latch.ban_network('192.0.2.0/24', '1 day', 'A scanner')`)
		}
		if minute >= 32 {
			failAll(db, stuffing, minute, min(20*(minute-31), 75)+3*wobble)
			failAll(db, "SELECT $1, '203.0.113.250' FROM generate_series(1, 3)", owner)
			succeedAll(db, "SELECT 'user' || $1::integer * 137 || '@example.com', '203.0.113.' || $1 % 5 + 9", minute)
		}
		if minute >= siegeBegins {
			db.Exec(pgtest.Admin, "SELECT latch.prune()")
		}
	}
}

func TestEveryPageOfTheConsoleFitsEveryScreen(t *testing.T) {
	t.Parallel()
	db := pgtest.New(t)
	servertest.AddAccount(db, owner, password)
	// The members stand for known devices, which a siege lets in.
	db.SetLoginPolicy("exempt_networks = '{10.0.0.0/8}', delays = '{0,0,0,0,1 hour}', rate_window = '1 hour'")
	stageAttack(db)
	b, link, _ := openConsole(t, db)
	b.see("Under attack")

	for name, path := range map[string]string{
		"overview": "", "month": "?span=month", "quiet": "?policy=totp", "alerts": "alerts", "activity": "activity",
		"attacks": "attacks", "networks": "networks", "suspects": "suspects", "person": "person?login=" + owner,
		"long": "person?login=" + strings.Repeat("w", 300), "locks": "locks", "addresses": "addresses", "bans": "bans",
		"ban": "ban?network=203.0.0.0/16", "ban-again": "ban?network=192.0.2.0/24", "policies": "policies", "address": "address?network=192.0.2.7",
		"log": "log", "failure": "ban?network=nonsense",
	} {
		b.visit(link + path)
		b.expectToFit(name, name == "overview")
	}

	// A time in another year is the longest, and every time is one just after New Year.
	const year = 366 * 24 * time.Hour
	db.Elapse(year)
	then := time.Now().UTC().Add(-year)
	b.visit(link + "?since=" + then.Add(-2*time.Hour).Format(time.RFC3339) + "&until=" + then.Add(time.Hour).Format(time.RFC3339))
	b.see("of high confidence")
	b.expectToFit("last-year", true)
}

// expectToFit tries a page on each screen. On a wide one its tables may scroll, unless they must be whole.
func (b *browser) expectToFit(name string, whole bool) {
	b.t.Helper()
	await[bool](b, "every part of "+name, `() => !document.body.innerText.includes("…")`)
	for _, screen := range []struct {
		name, scheme string
		width        int64
	}{{"light", "light", 1200}, {"dark", "dark", 1200}, {"narrow", "light", 360}} {
		run(b, chromedp.EmulateViewport(screen.width, 600))
		send(b, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
			Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: screen.scheme}}})
		await[bool](b, name+" to fit a "+screen.name+" screen", `() => document.documentElement.scrollWidth <= innerWidth`)
		if screen.name == "narrow" && name != "activity" || whole {
			await[bool](b, name+" to cut and hide nothing", `() => [...document.querySelectorAll(".scroll, .login, td:not(:empty)")].every(
				box => box.checkVisibility() && box.scrollWidth <= box.clientWidth + 1)`)
		}
		b.picture(name + "-" + screen.name)
	}
}
