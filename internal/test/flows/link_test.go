package flows

import (
	"encoding/base64"
	"encoding/hex"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/pglatch/pglatch/internal/server"
	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/pgtest"
	"github.com/pglatch/pglatch/internal/test/servertest"
)

func TestALinkRedeemedTenTimesAtOnceWorksOnceAndEndsOlderOnes(t *testing.T) {
	t.Parallel()
	for path, email := range map[string]string{"/register": ada, "/password/reset": bob} {
		t.Run(path[1:], func(t *testing.T) {
			t.Parallel()
			s := newSite(t)
			older, token := s.mailed(path, email).Token(), s.mailed(path, email).Token()
			var successes, winner atomic.Int32
			servertest.Together(10, func(i int) {
				if reply := set(s.Browser(), token, fresh+strings.Repeat("!", i)); reply.Status == 204 {
					successes.Add(1)
					winner.Store(int32(i))
				} else if reply.Status != 503 { // Overload spends nothing.
					reply.Expect(400, "INVALID_TOKEN")
				}
			})
			check.Equal(t, "successes", successes.Load(), 1)
			set(s.Browser(), older, wrong).Expect(400, "INVALID_TOKEN")
			s.Browser().Login(email, fresh+strings.Repeat("!", int(winner.Load()))).Expect(200, "")
		})
	}
}

func TestAMailScannerSpendsNothing(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	unlocking, resetting := s.lock(bob), s.resetToken()
	for _, message := range s.delivered(bob) {
		query := "?token=" + message.Token()
		for _, path := range []string{strings.TrimPrefix(message.Link(), s.Origin), "/unlock" + query, "/password/set" + query} {
			s.Browser().Do(http.MethodHead, path, nil)
			s.Browser().Get(path)
		}
	}
	unlock(s.Browser(), unlocking).Expect(204, "")
	set(s.Browser(), resetting, fresh).Expect(204, "")
}

func TestARequestChoosesNeitherTheOriginNorTheRecipient(t *testing.T) {
	t.Parallel()
	const origin = "https://login.example.test"
	s := newSite(t, func(c *server.Config) { c.PublicURL = origin })
	for i, header := range []string{"Host", "X-Forwarded-Host"} {
		browser := s.Browser()
		browser.Header.Set(header, "foreign.test")
		browser.Post("/password/reset", map[string]string{"email": "ｂOB@x.test"}).Expect(202, "")
		if message := s.Mail.Await(bob, i+1); !strings.HasPrefix(message.Link(), origin+"/") || strings.Contains(message.Text+message.HTML, "foreign") {
			t.Errorf("with a foreign %s: %s", header, message.Text)
		}
	}
	check.Equal(t, "mails", s.queued("true"), 2)
}

func TestLinksExpire(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	unlocking, resetting, signingUp := s.lock(bob), s.resetToken(), s.mailed("/register", ada).Token()
	// Only a live link gets as far as the password rules.
	s.DB.Elapse(118 * time.Minute)
	set(s.Browser(), resetting, "short").Expect(422, "PASSWORD_TOO_SHORT")
	s.DB.Elapse(2 * time.Minute)
	set(s.Browser(), resetting, fresh).Expect(400, "INVALID_TOKEN")
	s.DB.Elapse(22*time.Hour - 2*time.Minute)
	set(s.Browser(), signingUp, "short").Expect(422, "PASSWORD_TOO_SHORT")
	s.DB.Elapse(2 * time.Minute)
	set(s.Browser(), signingUp, fresh).Expect(400, "INVALID_TOKEN")
	unlock(s.Browser(), unlocking).Expect(400, "INVALID_TOKEN")
}

func TestALinkNeedsItsPurposeItsSignatureAndAnEnabledAccount(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	unlocking, resetting := s.lock(bob), s.resetToken()
	// The first 21 characters are within the id.
	for _, token := range []string{unlocking, resetting[:22] + unlocking[22:], resetting[:40], "nonsense"} {
		set(s.Browser(), token, fresh).Expect(400, "INVALID_TOKEN")
	}
	unlock(s.Browser(), resetting).Expect(400, "INVALID_TOKEN")
	unlock(s.Browser(), unlocking).Expect(204, "")
	unlock(s.Browser(), unlocking).Expect(400, "INVALID_TOKEN")
	set(s.Browser(), resetting, "short").Expect(422, "PASSWORD_TOO_SHORT")
	s.disable(bob)
	set(s.Browser(), resetting, fresh).Expect(400, "INVALID_TOKEN")
}

func TestNoUsableLinkIsStoredOrLogged(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.Mail.Reject(451) // Its refusal quotes the link.
	s.ask("/password/reset", bob).Expect(202, "")
	s.awaitQueue("last_error IS NOT NULL", 1)
	stored := s.dump()
	s.Mail.Reject(0)
	token := s.Mail.Await(bob, 1).Token()
	s.Browser().Get("/set-password?token=" + token)
	set(s.Browser(), token, fresh).Expect(204, "")
	stored += s.dump() + s.String()

	raw, err := base64.RawURLEncoding.DecodeString(token)
	if err != nil {
		t.Fatal(err)
	}
	check.Equal(t, "the link's id is found", strings.Contains(stored, hex.EncodeToString(raw[10:16])), true)
	for _, secret := range []string{token[24:], hex.EncodeToString(raw[16:]), fresh} {
		check.Equal(t, secret+" is found", strings.Contains(stored, secret), false)
	}
}

func (s *site) dump() string {
	var rows []string
	for _, table := range pgtest.Values[string](s.DB, pgtest.Owner, "SELECT format('latch.%I', tablename) FROM pg_tables WHERE schemaname = 'latch'") {
		rows = append(rows, pgtest.Values[string](s.DB, pgtest.Owner, "SELECT (t.*)::text FROM "+table+" t")...)
	}
	return strings.Join(rows, "\n")
}

func TestALinkLastsAsLongAsItsSecretIsListed(t *testing.T) {
	t.Parallel()
	const next = "another secret that is long enough to be accepted"
	s := newSite(t)
	token := s.resetToken()
	s.Start(func(c *server.Config) { c.Secret = next })
	set(s.Browser(), token, fresh).Expect(400, "INVALID_TOKEN")
	s.Start(func(c *server.Config) { c.Secret = next + "," + servertest.Secret })
	set(s.Browser(), token, fresh).Expect(204, "")
}
