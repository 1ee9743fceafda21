package flows

import (
	"fmt"
	"strings"
	"testing"

	"github.com/pglatch/pglatch/internal/auth"
	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/pgtest"
	"github.com/pglatch/pglatch/internal/test/servertest"
)

func TestAPasswordTypedAsTheEmailIsKeptNowhere(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	owner := s.signedIn()
	for _, typed := range []string{"my hunter2 horse", "P@hunter2", "hunter2@2024.1!", "hunter2" + strings.Repeat("é", 200)} {
		browser := s.Browser()
		browser.Login(typed, wrong).Expect(401, "INVALID_CREDENTIALS")
		browser.Post("/password/reset", object{"email": typed}).Expect(202, "")
		browser.Post("/unlock/request", object{"email": typed}).Expect(202, "")
		browser.Post("/register", object{"email": typed}).Expect(400, "INVALID_REQUEST")
		askToMove(owner, typed).Expect(400, "INVALID_REQUEST")
		browser.Post("/unlock", object{"email": typed, "code": "K7QM-2XPD-9RTB"})
	}
	check.Equal(t, "attempts", s.DB.Count("latch.attempts WHERE login LIKE 'not an email %'"), 12)
	check.Equal(t, "in the log", strings.Contains(s.String(), "hunter2"), false)
	for _, table := range pgtest.Values[string](s.DB, pgtest.Owner, "SELECT tablename::text FROM pg_tables WHERE schemaname = 'latch'") {
		check.Equal(t, "rows of "+table, s.DB.Count("latch."+table+" t WHERE t::text LIKE '%hunter2%'"), 0)
	}
	check.Equal(t, "digests that the database alone can repeat", s.DB.Count("latch.attempt_log WHERE login = latch._login_for('P@hunter2')"), 0)
}

func TestTextThatIsNoEmailIsAnsweredLikeAnAccount(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.DB.Exec(pgtest.Admin, "UPDATE latch.policies SET reveals_wait = true, pair_limit = 6 WHERE name = 'login'")
	const local = "admin@localhost"
	servertest.AddAccount(s.DB, local, right)
	answers := func(typed string) (all string) {
		browser := s.Browser()
		for i := range 7 {
			reply := browser.Login([]string{typed, strings.ToUpper(typed)}[i%2], wrong)
			all += fmt.Sprintln(reply.Status, reply.Code(), reply.Header.Get("RateLimit-Remaining"))
		}
		return all
	}
	s.Browser().Login(local, right).Expect(200, "")
	check.Equal(t, "the log names the account", strings.Contains(s.String(), local), true)
	want := answers(local)
	check.Equal(t, "the account was paused", strings.Contains(want, "429"), true)
	for _, typed := range []string{"nobody@localhost", "hunter2"} {
		check.Equal(t, typed, answers(typed), want)
	}
}

func TestTheLogAndTheDatabaseAgreeOnWhatLooksLikeAnEmail(t *testing.T) {
	t.Parallel()
	s := unstartedSite(t)
	for typed, want := range map[string]bool{
		" Ada+1@Mail.X-Y.test ": true, "ines@bücher.test": true, "иван@пример.рф": true, "a@x.xn--p1ai": true, "ＡDA＠x.test": true,
		"hunter2": false, "P@ssw0rd": false, "me@home.123": false, "p@ss.w0rd": false, "a@b@c.de": false, "two words@x.test": false,
		"s3cret@x.test!": false, "ada@x.testHunter2": false, "a@x.y": false,
	} {
		check.Equal(t, typed+" in Go", auth.LooksLikeEmail(typed), want)
		check.Equal(t, typed+" in SQL", pgtest.Value[bool](s.DB, pgtest.Owner, "SELECT latch._login_for($1) LIKE '%@%'", typed), want)
	}
}
