package main

import (
	"testing"
	"time"

	"github.com/pglatch/pglatch/internal/test/pgtest"
	"github.com/pglatch/pglatch/internal/test/servertest"
)

func TestSetEmailMovesAnAccountAndTellsTheOldAddress(t *testing.T) {
	t.Parallel()
	const robert = "robert@y.test"
	s := servertest.NewSite(t)
	servertest.AddAccount(s.DB, ada, servertest.RightPassword)

	refuses(t, as(t, s.DB, pgtest.Support, "account", "set-email", servertest.Bob, robert), "", "latch_admin")
	refuses(t, as(t, s.DB, pgtest.Admin, "account", "set-email", "nobody@x.test", robert), "", "no account has")
	refuses(t, as(t, s.DB, pgtest.Admin, "account", "set-email", servertest.Bob, "ADA@x.test"), "", "already has an account")
	refuses(t, as(t, s.DB, pgtest.Admin, "account", "set-email", servertest.Bob, "robert"), "", "robert is not an address")
	prints(t, s.DB, pgtest.Admin, "has that email already", "account", "set-email", ada, ada)

	prints(t, s.DB, pgtest.Admin, "is now "+robert, "account", "set-email", servertest.Bob, robert, "--reason", "new job")
	s.AwaitMail(servertest.Bob, "was changed")
	s.Browser().Login(robert, servertest.RightPassword).Expect(200, "")
	expectRows(t, s.DB, 1, "admin_log WHERE action = 'set_email' AND login = '"+robert+
		"' AND detail ->> 'old_login' = '"+servertest.Bob+"' AND reason = 'new job'")
}

func TestInviteMailsOneInvitation(t *testing.T) {
	t.Parallel()
	s := servertest.NewSite(t)
	refuses(t, as(t, s.DB, pgtest.Support, "account", "invite", ada), "", "latch_admin")
	refuses(t, as(t, s.DB, pgtest.Admin, "account", "invite", servertest.Bob), "", "already has an account")
	refuses(t, as(t, s.DB, pgtest.Admin, "account", "invite", "ada"), "", "ada is not an address")

	prints(t, s.DB, pgtest.Admin, "is invited.", "account", "invite", ada)
	prints(t, s.DB, pgtest.Admin, "no second mail", "account", "invite", ada)
	s.AwaitMail(ada, "invitation")
	expectRows(t, s.DB, 1, "mail_queue WHERE kind = 'invitation'")
	expectRows(t, s.DB, 2, "admin_log WHERE action = 'invite_account'")
}

func TestUninviteEndsEveryInvitationToAnEmail(t *testing.T) {
	t.Parallel()
	s := servertest.NewSite(t)
	accept := func(mail int) servertest.Reply {
		return s.Browser().Post("/password/set", map[string]string{"token": s.Mail.Await(ada, mail).Token(), "password": servertest.RightPassword})
	}
	invite := func(mail int) {
		s.DB.Elapse(2 * time.Minute)
		prints(t, s.DB, pgtest.Admin, "is invited", "account", "invite", ada)
		s.Mail.Await(ada, mail)
	}
	invite(1)
	invite(2)
	refuses(t, as(t, s.DB, pgtest.Support, "account", "uninvite", ada), "", "latch_admin")
	prints(t, s.DB, pgtest.Admin, "no longer invited", "account", "uninvite", "ADA@x.test", "--reason", "wrong person")
	refuses(t, as(t, s.DB, pgtest.Admin, "account", "uninvite", ada), "", "has no invitation")
	accept(1).Expect(400, "INVALID_TOKEN")
	accept(2).Expect(400, "INVALID_TOKEN")
	expectRows(t, s.DB, 1, "admin_log WHERE action = 'withdraw_invitation' AND reason = 'wrong person'")

	invite(3)
	accept(3).Expect(204, "")
	refuses(t, as(t, s.DB, pgtest.Admin, "account", "uninvite", ada), "", "already has an account")
}

func TestUninviteCancelsUnsentMailUnderEitherFormOfADomain(t *testing.T) {
	t.Parallel()
	db := pgtest.New(t)
	prints(t, db, pgtest.Admin, "is invited", "account", "invite", "ada@bücher.test")
	prints(t, db, pgtest.Admin, "no longer invited", "account", "uninvite", "ada@xn--bcher-kva.test")
	expectRows(t, db, 1, "mail WHERE state = 'cancelled'")
}
