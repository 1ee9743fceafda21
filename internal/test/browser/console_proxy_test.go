package browser

import (
	"context"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/pglatch/pglatch/internal/console"
	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/pgtest"
	"github.com/pglatch/pglatch/internal/test/servertest"
)

// consoleBehindNginx serves the console over https under a path, as a sign-in proxy that has admitted ines would.
func consoleBehindNginx(t *testing.T, db *pgtest.DB) (origin string) {
	front := reservePort(t, "console.example.test")
	ctx, cancel := context.WithCancel(context.Background())
	listening, err := console.Listen(ctx, db.Pool(pgtest.Admin), console.Config{
		Listen: "127.0.0.1:0", OperatorHeader: "Remote-Email", TrustedProxies: []string{"127.0.0.1"}, PublicURL: "https://" + front})
	check.NoError(t, err)
	ended := make(chan error)
	go func() { ended <- listening.Run(ctx) }()
	t.Cleanup(func() {
		cancel()
		check.NoError(t, <-ended)
	})

	dir := t.TempDir()
	writeCertificate(t, dir)
	_, port, _ := strings.Cut(front, ":")
	proxies[0].run(t, dir, `server {
		listen 127.0.0.1:`+port+` ssl;
		ssl_certificate `+dir+`/example.com.crt;
		ssl_certificate_key `+dir+`/example.com.key;
		location /latch/ {
			proxy_pass `+listening.Link+`;
			proxy_set_header Host $http_host;
			proxy_set_header Remote-Email ines@example.com;
		}
	}`, front)
	return "https://" + front
}

func TestTheHelpDeskWorksOnAPhoneBehindAProxy(t *testing.T) {
	t.Parallel()
	db := pgtest.New(t)
	const victim, thief = "victim@example.com", "thief@example.com"
	servertest.AddAccount(db, owner, password)
	servertest.AddAccount(db, victim, password)
	failAll(db, "SELECT 'user' || n, '203.0.113.' || n % 10 FROM generate_series(1, 40) n")
	succeedAll(db, "VALUES ($1, '203.0.113.1'), ($2, '203.0.113.2')", owner, victim)
	origin := consoleBehindNginx(t, db)
	b := newBrowser(t, origin)
	run(b, chromedp.EmulateViewport(360, 740))
	b.visit("/latch/bans")

	b.fill("Address or network", "198.51.100/24")
	b.press("Ban")
	b.picture("phone-mistyped")
	check.Equal(t, "what was typed", await[string](b, "the field", `() => document.querySelector("#network").value`), "198.51.100/24")
	b.fill("Address or network", "198.51.100.0/24")
	b.press("Try again")
	b.see("In the last day")
	b.fill("Reason", "a scanner")
	b.press("Ban")
	b.see("Banned 198.51.100.0/24.")
	b.see("ines@example.com\na scanner")

	b.fill(searchLabel, owner)
	b.press("Find")
	b.see("not everything was checked")
	b.fill("Their address", "198.51.100.7")
	b.press("Check")
	b.picture("phone-cause")
	b.press("Unban")
	b.press("Unban")
	b.see("Nothing that was checked stands in their way")

	b.visit("/latch/suspects")
	b.click("input[value='"+owner+"']", "")
	b.press("Reset the selected")
	b.picture("phone-selection")
	b.press("Reset accounts")
	b.see("Done for 1 account.")
	b.picture("phone-done")

	db.Exec(pgtest.Owner, "SELECT latch._change_email(a, $2) FROM latch.accounts a WHERE email = $1", victim, thief)
	b.visit("/latch/force-reset?login=" + victim)
	b.picture("phone-choice")
	b.press("Undo the change and reset")
	b.see("Its email is " + victim)

	b.press("Admin log")
	b.fill("Search the log", "scanner")
	b.press("Search")
	check.Equal(t, "rows found", strings.Count(b.read("table"), "ines@example.com"), 1)
}
