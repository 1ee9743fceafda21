package servertest

import (
	"strings"
	"testing"

	"github.com/pglatch/pglatch/internal/server"
	"github.com/pglatch/pglatch/internal/test/breachtest"
	"github.com/pglatch/pglatch/internal/test/mailtest"
	"github.com/pglatch/pglatch/internal/test/pgtest"
)

// The account that NewSite makes, and a password that no account has.
const (
	Bob           = "bob@x.test"
	RightPassword = "seven herons stand in the weir"
	WrongPassword = "not the right password at all"
)

// Site is a whole installation for one test: a database, an SMTP server that keeps what it is sent, and a server.
// The breach check is off until the test asks for it, and no new browser needs a mailed code until ConfirmStrangers.
type Site struct {
	// Server is the one started last. New browsers visit it.
	*Server
	T    *testing.T
	DB   *pgtest.DB
	Mail *mailtest.SMTP
}

// NewSite returns a running site where Bob has an account.
func NewSite(t *testing.T, options ...func(*server.Config)) *Site {
	t.Helper()
	s := UnstartedSite(t, pgtest.New(t))
	AddAccount(s.DB, Bob, RightPassword)
	s.Start(options...)
	return s
}

// UnstartedSite returns a site on this database. It adds no account and starts no server.
func UnstartedSite(t *testing.T, db *pgtest.DB) *Site {
	t.Helper()
	// A database that has yet to be migrated has no such column, and stays as it is.
	db.Exec(pgtest.Owner, `DO $$ BEGIN UPDATE latch.policies SET confirm_strangers = false WHERE name = 'login';
		EXCEPTION WHEN undefined_table OR undefined_column THEN NULL; END $$`)
	return &Site{T: t, DB: db, Mail: mailtest.Start(t)}
}

// ConfirmStrangers restores what Latch ships with: a right password from a new browser and address earns a mailed code.
func (s *Site) ConfirmStrangers() *Site {
	s.T.Helper()
	s.DB.SetLoginPolicy("confirm_strangers = DEFAULT")
	return s
}

// Start adds a server in this process. Any earlier one keeps running.
func (s *Site) Start(options ...func(*server.Config)) *Server {
	s.T.Helper()
	sendMail := func(c *server.Config) { c.SMTPURL = s.Mail.URL }
	s.Server = Start(s.T, s.DB, append([]func(*server.Config){sendMail}, options...)...)
	return s.Server
}

// StartProcess adds a server that runs as the real binary.
func (s *Site) StartProcess(flags ...string) *Process {
	s.T.Helper()
	process := StartProcess(s.T, s.DB, append([]string{"--smtp-url", s.Mail.URL}, flags...)...)
	s.Server = process.Server
	return process
}

// StartWithBreachAPI adds a server that checks passwords with a stand-in range API, and returns the stand-in.
func (s *Site) StartWithBreachAPI(breached ...string) *breachtest.API {
	s.T.Helper()
	api := breachtest.Start(s.T, breached...)
	s.Start(WithBreachSource(api.URL))
	return api
}

// WithBreachSource turns the breach check on, with a corpus or a range API.
func WithBreachSource(location string) func(*server.Config) {
	return func(c *server.Config) { c.BreachSource = location }
}

// Guess sends wrong passwords, each from a new address. Each must get the usual 401.
func (s *Site) Guess(email string, times int) {
	s.T.Helper()
	for range times {
		s.Browser().Login(email, WrongPassword).Expect(401, "INVALID_CREDENTIALS")
	}
}

// AwaitMail waits for the first mail to an address that has these words in its subject.
func (s *Site) AwaitMail(to, subject string) mailtest.Message {
	s.T.Helper()
	for n := 1; ; n++ {
		if message := s.Mail.Await(to, n); strings.Contains(message.Subject, subject) {
			return message
		}
	}
}
