package links

import (
	"fmt"
	"testing"

	"github.com/pglatch/pglatch/internal/server"
	"github.com/pglatch/pglatch/internal/test/mailtest"
	"github.com/pglatch/pglatch/internal/test/pgtest"
	"github.com/pglatch/pglatch/internal/test/servertest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

const (
	bob   = "bob@x.test"
	ada   = "ada@x.test"
	right = "seven herons stand in the weir"
	fresh = "a kettle full of paper moons"
	wrong = "not the right password at all"
)

// site is a server with its database and SMTP server. Bob has an account there and Ada has none.
type site struct {
	*servertest.Server
	t    *testing.T
	db   *pgtest.DB
	smtp *mailtest.SMTP
}

// newSite also makes the test parallel.
func newSite(t *testing.T, options ...func(*server.Config)) *site {
	t.Helper()
	s := unstarted(t)
	s.start(options...)
	return s
}

func unstarted(t *testing.T) *site {
	t.Helper()
	t.Parallel()
	s := &site{t: t, db: pgtest.New(t), smtp: mailtest.Start(t)}
	servertest.AddAccount(s.db, bob, right)
	return s
}

// start adds a server, which later requests go to.
func (s *site) start(options ...func(*server.Config)) {
	s.t.Helper()
	s.Server = servertest.Start(s.t, s.db, append(options, func(c *server.Config) { c.SMTPURL = s.smtp.URL })...)
}

func (s *site) ask(path, email string) servertest.Reply {
	s.t.Helper()
	return s.Browser().Post(path, map[string]string{"email": email})
}

// mailed asks for a link and returns the mail that brings it.
func (s *site) mailed(path, email string) mailtest.Message {
	s.t.Helper()
	before := len(s.delivered(email))
	s.ask(path, email).Expect(202, "")
	return s.smtp.Await(email, before+1)
}

func (s *site) resetToken() string {
	s.t.Helper()
	return s.mailed("/password/reset", bob).Token()
}

// delivered waits until nothing is queued, and returns all that an address has received.
func (s *site) delivered(email string) []mailtest.Message {
	s.t.Helper()
	s.awaitQueue("state = 'queued'", 0)
	var messages []mailtest.Message
	for _, message := range s.smtp.Messages() {
		if message.To == email {
			messages = append(messages, message)
		}
	}
	return messages
}

func (s *site) awaitQueue(where string, rows int) {
	s.t.Helper()
	servertest.Eventually(s.t, fmt.Sprint(rows, " mails where ", where), func() bool { return s.queued(where) == rows })
}

func (s *site) queued(where string) int {
	return pgtest.Value[int](s.db, pgtest.Monitor, "SELECT count(*) FROM latch.mail_queue WHERE "+where)
}

func (s *site) count(from string) int {
	return pgtest.Value[int](s.db, pgtest.Owner, "SELECT count(*) FROM "+from)
}

func (s *site) hashesRead() int { return s.count("latch.attempt_log WHERE secret_read") }

func (s *site) disable(email string) {
	s.db.Exec(pgtest.Owner, "UPDATE latch.accounts SET disabled_at = now() WHERE email = $1", email)
}

// guess sends wrong passwords, each from a new address.
func (s *site) guess(email string, times int) {
	s.t.Helper()
	for range times {
		s.Browser().Login(email, wrong).Expect(401, "INVALID_CREDENTIALS")
	}
}

// lock has strangers lock an account, and returns the token in its notice.
func (s *site) lock(email string) string {
	s.t.Helper()
	before := len(s.delivered(email))
	s.guess(email, 5)
	return s.smtp.Await(email, before+1).Token()
}

func (s *site) signedIn() *servertest.Browser {
	s.t.Helper()
	browser := s.Browser()
	browser.Login(bob, right).Expect(200, "")
	return browser
}

func set(browser *servertest.Browser, token, password string) servertest.Reply {
	return browser.Post("/password/set", map[string]string{"token": token, "password": password})
}

func change(browser *servertest.Browser, current, chosen string) servertest.Reply {
	return browser.Post("/password/change", map[string]string{"currentPassword": current, "newPassword": chosen})
}

func unlock(browser *servertest.Browser, token string) servertest.Reply {
	return browser.Post("/unlock", map[string]string{"token": token})
}

// whole is all that a client receives but the date.
func whole(reply servertest.Reply) string {
	header := reply.Header.Clone()
	header.Del("Date")
	return fmt.Sprintf("%d %v %s", reply.Status, header, reply.Body)
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}
