package browser

import (
	"testing"

	"github.com/pglatch/pglatch/internal/test/pgtest"
	"github.com/pglatch/pglatch/internal/test/servertest"
)

func TestTheAccountPageShowsWhenEachSessionWasLastUsed(t *testing.T) {
	s := newSite(t)
	servertest.AddAccount(s.DB, owner, password)
	s.Browser().Login(owner, password).Expect(200, "")
	s.DB.Exec(pgtest.Owner, "UPDATE latch.sessions SET last_used_at = '2099-03-04 05:06+00'")

	b := newBrowser(t, s.Origin)
	b.visit("/account")
	b.signIn(password)
	b.seeAccount()
	b.see("Last used 4 Mar 2099, 05:06 UTC")
}
