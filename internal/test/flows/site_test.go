package flows

import (
	"fmt"
	"regexp"
	"testing"
	"time"

	"github.com/pglatch/pglatch/internal/auth"
	"github.com/pglatch/pglatch/internal/server"
	"github.com/pglatch/pglatch/internal/test/pgtest"
	"github.com/pglatch/pglatch/internal/test/servertest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

const (
	bob   = servertest.Bob
	ada   = "ada@x.test"
	right = servertest.RightPassword
	wrong = servertest.WrongPassword
	fresh = "a kettle full of paper moons"

	sessionCookie = "latch_session"
	deviceCookie  = "latch_device"
)

type object = map[string]any

// site adds this package's steps to the shared fixture.
type site struct{ *servertest.Site }

// newSite returns a running site where Bob has an account and Ada has none.
func newSite(t *testing.T, options ...func(*server.Config)) *site {
	t.Helper()
	s := unstartedSite(t)
	s.Start(options...)
	return s
}

// unstartedSite has Bob's account and no server yet.
func unstartedSite(t *testing.T) *site {
	t.Helper()
	s := &site{servertest.UnstartedSite(t, pgtest.New(t))}
	servertest.AddAccount(s.DB, bob, right)
	s.DB.WaitLongForLocks()
	return s
}

func (s *site) signedIn() *servertest.Browser {
	s.T.Helper()
	browser := s.Browser()
	browser.Login(bob, right).Expect(200, "")
	return browser
}

// hashesRead counts the attempts that were given the stored secret.
func (s *site) hashesRead() int { return s.DB.Count("latch.attempt_log WHERE secret_read") }

// guess sends different wrong passwords from one browser. Each must get the usual 401.
func guess(t *testing.T, browser *servertest.Browser, email string, times int) {
	t.Helper()
	for i := range times {
		browser.Login(email, fmt.Sprint(wrong, i)).Expect(401, "INVALID_CREDENTIALS")
	}
}

var secondsLeft = regexp.MustCompile(`\bt=\d+`)

// whole is all that a client receives but the date. What is left of a quota's window is rounded to the minute.
func whole(reply servertest.Reply) string {
	header := reply.Header.Clone()
	header.Del("Date")
	header.Set("RateLimit", secondsLeft.ReplaceAllStringFunc(header.Get("RateLimit"), func(field string) string {
		left, _ := time.ParseDuration(field[len("t="):] + "s")
		return "t=" + left.Round(time.Minute).String()
	}))
	return fmt.Sprintf("%d %v %s", reply.Status, header, reply.Body)
}

// untilAdmitted sends a request again while the server is too busy to count it, as a slow machine is in a burst.
func untilAdmitted(send func() servertest.Reply) (reply servertest.Reply) {
	for range 20 {
		if reply = send(); reply.Text("detail") != auth.Overloaded().Detail {
			break
		}
	}
	return reply
}
