package main

import (
	"strings"
	"testing"

	"github.com/pglatch/pglatch/internal/test/pgtest"
	"github.com/pglatch/pglatch/internal/test/servertest"
)

func TestAnAddedAccountSignsIn(t *testing.T) {
	t.Parallel()
	db := pgtest.New(t)
	s := servertest.Start(t, db)
	for email, ending := range map[string]string{"unix@x.test": "\n", "dos@x.test": "\r\n", "bare@x.test": ""} {
		output := succeeds(t, as(t, db, pgtest.Admin, "account", "add", email), passphrase+ending)
		browser := s.Browser()
		browser.Login(email, passphrase).Expect(200, "")
		if id := browser.Get("/me").Text("id"); !strings.Contains(output, id) || strings.Contains(output, passphrase) {
			t.Errorf("want the id %s and no password in: %s", id, output)
		}
	}
}

func TestAccountAddRefusesBadInput(t *testing.T) {
	t.Parallel()
	db := pgtest.New(t)
	servertest.AddAccount(db, "bob@x.test", passphrase)
	for _, c := range []struct{ email, input, naming string }{
		{"BOB@x.test", passphrase, "already has an account"},
		{"ada", passphrase, "not an email address"},
		{"ada@x.test", "", "no password"},
		{"ada@x.test", "\n", "password"},
		{"ada@x.test", passphrase + "\x00", "NUL"},
		{"ada@x.test", strings.Repeat("p", 1025), "1,024"},
	} {
		refuses(t, as(t, db, pgtest.Admin, "account", "add", c.email), c.input, c.naming)
	}
	if accounts := pgtest.Value[int](db, pgtest.Owner, "SELECT count(*) FROM latch.accounts"); accounts != 1 {
		t.Errorf("there are %d accounts, want 1", accounts)
	}
}
