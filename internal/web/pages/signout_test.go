package pages_test

import (
	"net/url"
	"testing"

	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/pgtest"
)

func TestSignOutLeadsBackToTheApp(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	address := "/sign-out?return=" + url.QueryEscape(appPage)
	b := s.signedIn()
	check.Equal(t, "Cancel", b.open(address).follow("Cancel").at, appPage)
	check.Equal(t, "Sign out", b.open(address).press("Sign out").at, appPage)
	check.Equal(t, "sessions", s.DB.Count("latch.sessions"), 0)
	check.Equal(t, "with no session", b.open(address).press("Sign out").at, appPage)
	s.signedIn().open("/sign-out?return=https://other.test/").press("Sign out").shows(200, "You are signed out.")

	b = s.signedIn()
	b.addApp()
	check.Equal(t, "on the way to the app", b.open("/account/recovery-codes?return="+url.QueryEscape(appPage)).press("Sign out").at, appPage)
}

func TestASignOutThatCannotEndTheSessionSaysSoAndDropsTheCookie(t *testing.T) {
	t.Parallel()
	for _, function := range []string{"find_session", "end_session"} {
		s := newSite(t)
		b := s.signedIn()
		path, form := b.filled("Sign out")
		s.DB.Exec(pgtest.Owner, "ALTER FUNCTION latch."+function+" RENAME TO out_of_order")
		b.post(path, form).shows(200, "the session itself is still signed in")
		check.Equal(t, "the cookie", b.Cookie("latch_session"), "")
		unfinished := b.post(path, form).reload().shows(200, "Signed out here only").at

		s.DB.Exec(pgtest.Owner, "ALTER FUNCTION latch.out_of_order RENAME TO "+function)
		b.follow("Sign in").signIn(bob, right).shows(200, "End other sessions")
		b.open(unfinished).shows(200, "This ends your session")
	}
}
