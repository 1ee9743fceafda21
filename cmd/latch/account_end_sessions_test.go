package main

import (
	"testing"

	"github.com/pglatch/pglatch/internal/test/pgtest"
	"github.com/pglatch/pglatch/internal/test/servertest"
)

func TestEndSessionsSignsOutOneAccountOrAll(t *testing.T) {
	t.Parallel()
	s := servertest.NewSite(t)
	servertest.AddAccount(s.DB, ada, servertest.RightPassword)
	bobs, adas := s.Browser(), s.Browser()
	bobs.Login(servertest.Bob, servertest.RightPassword).Expect(200, "")
	adas.Login(ada, servertest.RightPassword).Expect(200, "")

	refuses(t, as(t, s.DB, pgtest.Admin, "account", "end-sessions"), "", "either an email or --all")
	refuses(t, as(t, s.DB, pgtest.Admin, "account", "end-sessions", ada, "--all"), "", "either an email or --all")
	refuses(t, as(t, s.DB, pgtest.Admin, "account", "end-sessions", "nobody@x.test"), "", "no account has")
	refuses(t, as(t, s.DB, pgtest.Support, "account", "end-sessions", "--all"), "", "latch_admin")

	prints(t, s.DB, pgtest.Admin, "signed out", "account", "end-sessions", ada)
	adas.Get("/me").Expect(401, "UNAUTHENTICATED")
	bobs.Get("/me").Expect(200, "")
	prints(t, s.DB, pgtest.Admin, "Every account", "account", "end-sessions", "--all")
	bobs.Get("/me").Expect(401, "UNAUTHENTICATED")
	expectRows(t, s.DB, 1,
		"admin_log WHERE action = 'end_account_sessions' AND login = '"+ada+"'",
		"admin_log WHERE action = 'end_all_sessions'")
}
