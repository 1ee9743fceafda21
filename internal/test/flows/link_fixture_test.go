package flows

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pglatch/pglatch/internal/test/mailtest"
	"github.com/pglatch/pglatch/internal/test/pgtest"
	"github.com/pglatch/pglatch/internal/test/servertest"
)

func (s *site) ask(path, email string) servertest.Reply {
	s.T.Helper()
	return s.Browser().Post(path, map[string]string{"email": email})
}

// mailed asks for a link and returns the mail that brings it.
func (s *site) mailed(path, email string) mailtest.Message {
	s.T.Helper()
	before := len(s.delivered(email))
	s.ask(path, email).Expect(202, "")
	return s.sentMail(email, before+1)
}

func (s *site) resetToken() string {
	s.T.Helper()
	return s.mailed("/password/reset", bob).Token()
}

// delivered waits until nothing is queued, and returns all that an address has received.
func (s *site) delivered(email string) []mailtest.Message {
	s.T.Helper()
	s.awaitQueue("state = 'queued'", 0)
	return s.arrived(email)
}

// arrived is delivered for a site where some mail waits on purpose.
func (s *site) arrived(email string) []mailtest.Message {
	s.T.Helper()
	s.awaitQueue("state = 'queued' AND (tries > 0 OR next_try_at <= now())", 0)
	return slices.DeleteFunc(s.Mail.Messages(), func(message mailtest.Message) bool { return message.To != email })
}

// sentMail waits for the nth mail to an address, and for the server to record that it went. Until then, moving the
// stored times would end its lease, and it would be sent again with a renewed link.
func (s *site) sentMail(email string, n int) mailtest.Message {
	s.T.Helper()
	s.Mail.Await(email, n)
	return s.arrived(email)[n-1]
}

// lastMail returns the latest mail with these words in its subject. Mails of different kinds arrive in any order.
func (s *site) lastMail(email, subject string) mailtest.Message {
	s.T.Helper()
	for _, message := range slices.Backward(s.arrived(email)) {
		if strings.Contains(message.Subject, subject) {
			return message
		}
	}
	s.T.Fatalf("no mail to %s has %q in its subject", email, subject)
	return mailtest.Message{}
}

func (s *site) awaitQueue(where string, rows int) {
	s.T.Helper()
	servertest.Eventually(s.T, fmt.Sprint(rows, " mails where ", where), func() bool { return s.queued(where) == rows })
}

func (s *site) queued(where string) int {
	return pgtest.Value[int](s.DB, pgtest.Monitor, "SELECT count(*) FROM latch.mail_queue WHERE "+where)
}

func (s *site) disable(email string) {
	s.DB.Exec(pgtest.Owner, "UPDATE latch.accounts SET disabled_at = now() WHERE email = $1", email)
}

// lock has strangers lock an account, and returns the token in its notice.
func (s *site) lock(email string) string {
	s.T.Helper()
	before := len(s.delivered(email))
	s.Guess(email, 5)
	return s.sentMail(email, before+1).Token()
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
