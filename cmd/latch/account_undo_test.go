package main

import (
	"regexp"
	"strings"
	"testing"

	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/pgtest"
	"github.com/pglatch/pglatch/internal/test/servertest"
)

func TestForceResetStopsAtAChangedEmailAndItsAdviceWorks(t *testing.T) {
	t.Parallel()
	const changed = "new@y.test"
	for choice, mailed := range []string{ada, changed} {
		site := servertest.NewSite(t)
		servertest.AddAccount(site.DB, ada, passphrase)
		site.Browser().Login(ada, passphrase).Expect(200, "")
		other := site.Browser()
		other.Login(ada, passphrase).Expect(200, "")
		other.Post("/pin", map[string]string{"password": passphrase, "pin": "804716"}).Expect(204, "")
		other.Post("/email/change", map[string]string{"password": passphrase, "email": changed}).Expect(202, "")
		other.Post("/email/confirm", map[string]string{"token": site.Mail.Await(changed, 1).Token()}).Expect(204, "")

		prints(t, site.DB, pgtest.Support, "It now signs in as "+changed, "status", ada)
		refuses(t, as(t, site.DB, pgtest.Support, "account", "send-reset", ada), "", "former email")
		refuses(t, as(t, site.DB, pgtest.Support, "account", "force-reset", changed), "", "might go to an intruder")
		refuses(t, as(t, site.DB, pgtest.Support, "account", "force-reset", changed, "--undo-since=1h", "--keep-email"), "", "needs latch_admin")
		advice := refuses(t, as(t, site.DB, pgtest.Support, "account", "force-reset", ada), "", "might go to an intruder")
		other.Get("/me").Expect(200, "")

		command := regexp.MustCompile(`latch (account force-reset .*)`).FindAllStringSubmatch(advice, -1)[choice][1]
		prints(t, site.DB, pgtest.Support, "Its email is "+mailed, strings.Fields(command)...)
		site.AwaitMail(mailed, "must be replaced")
		other.Get("/me").Expect(401, "UNAUTHENTICATED")
		check.Equal(t, "the PIN stays", site.DB.Count("latch.factors") == 1, mailed == changed)
		prints(t, site.DB, pgtest.Support, "Its email is "+mailed, "account", "force-reset", mailed)
	}
}
