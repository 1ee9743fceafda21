package flows

import (
	"fmt"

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
	return s.Mail.Await(email, before+1)
}

func (s *site) resetToken() string {
	s.T.Helper()
	return s.mailed("/password/reset", bob).Token()
}

// delivered waits until nothing is queued, and returns all that an address has received.
func (s *site) delivered(email string) []mailtest.Message {
	s.T.Helper()
	s.awaitQueue("state = 'queued'", 0)
	var messages []mailtest.Message
	for _, message := range s.Mail.Messages() {
		if message.To == email {
			messages = append(messages, message)
		}
	}
	return messages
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
	return s.Mail.Await(email, before+1).Token()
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
