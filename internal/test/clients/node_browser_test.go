package clients

import (
	"os"
	"os/exec"
	"testing"

	"github.com/pglatch/pglatch/internal/test/pgtest"
)

// nodeInBrowser takes Chromium through each sign-in page of testdata/node/browser-app.mjs.
func nodeInBrowser(t *testing.T, app string) {
	t.Parallel()
	db := pgtest.New(t)
	cmd := exec.Command("node", "browser-app.mjs")
	cmd.Dir, cmd.Env = app, append(os.Environ(), "APP_URL="+db.URL(pgtest.App))
	site := demoKind{name: "node"}.serve(t, cmd)
	codes := func(t *testing.T) (all []string) {
		for _, mail := range printedMail.FindAllStringSubmatch(site.log(t), -1) {
			all = append(all, mail[2])
		}
		return all
	}
	// Where the sign-in page is the app's own, the offer is a path at the end of the refusal.
	openOfferedPath := func(v *visitor) {
		v.leave(`() => location.assign(document.getElementById("error").innerText.split(" ").pop())`)
	}
	for name, takeOffer := range map[string]func(*visitor){"form": nil, "passport": openOfferedPath, "better-auth": openOfferedPath} {
		t.Run(name, func(t *testing.T) {
			db.Exec(pgtest.Admin, "SELECT latch.forget_login($1, 'mail')", ada)
			checkInBrowser(t, db, browserApp{
				name: "node-" + name, url: site.url, signInPath: "/" + name + "/login", loginField: "email", passwordField: "password",
				protectedPath: "/" + name + "/private?tab=2", protectedText: "Private.", login: ada, key: ada,
				codes: codes, takeOffer: takeOffer,
			})
		})
	}
}
