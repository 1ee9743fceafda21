package flows

import (
	"crypto/sha1"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	"github.com/pglatch/pglatch/internal/credential/breach"
	"github.com/pglatch/pglatch/internal/test/breachtest"
	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/servertest"
)

func TestABreachedPasswordIsRefusedLikeAWrongOneAndMailsAReset(t *testing.T) {
	t.Parallel()
	corpus := filepath.Join(t.TempDir(), "corpus.txt")
	if err := os.WriteFile(corpus, breach.Sample(), 0o600); err != nil {
		t.Fatal(err)
	}
	api := breachtest.Start(t, breach.SamplePassword)
	api.AddPadding(fresh)
	for name, location := range map[string]string{"corpus": corpus, "padded range API": api.URL} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newSite(t, servertest.WithBreachSource(location))
			servertest.AddAccount(s.DB, ada, breach.SamplePassword)
			want := whole(s.Browser().Login(ada, wrong).Expect(401, "INVALID_CREDENTIALS"))
			for range 3 {
				check.Equal(t, "breached", whole(s.Browser().Login(ada, breach.SamplePassword)), want)
			}
			check.Equal(t, "sessions", s.DB.Count("latch.sessions"), 0)
			check.Equal(t, "mails", len(s.delivered(ada)), 1)
			s.Guess(ada, 2)
			check.Equal(t, "hashes read, with nothing cleared", s.hashesRead(), 5)

			token := s.Mail.Await(ada, 1).Token()
			set(s.Browser(), token, breach.SamplePassword).Expect(422, "PASSWORD_BREACHED")
			set(s.Browser(), token, fresh).Expect(204, "")
			owner := s.Browser()
			owner.Login(ada, fresh).Expect(200, "")
			change(owner, fresh, breach.SamplePassword).Expect(422, "PASSWORD_BREACHED")
		})
	}
}

func TestAnUnavailableBreachCheckFailsClosedAndCostsNothing(t *testing.T) {
	t.Parallel()
	for name, spoil := range map[string]func(*breachtest.API){
		"down":    (*breachtest.API).Stop,
		"slow":    func(api *breachtest.API) { api.SetMode(breachtest.Slow) },
		"404":     func(api *breachtest.API) { api.SetMode(breachtest.NotFound) },
		"garbage": func(api *breachtest.API) { api.SetMode(breachtest.Garbage) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newSite(t)
			healthy, owner, token := s.Server, s.signedIn(), s.resetToken()
			s.Guess(bob, 4)
			spoil(s.StartWithBreachAPI())
			servertest.Together(3, func(i int) {
				[]func() servertest.Reply{
					func() servertest.Reply { return s.Browser().Login(bob, right) },
					func() servertest.Reply { return set(s.Browser(), token, fresh) },
					func() servertest.Reply { return change(owner.At(s.Server), right, fresh) },
				}[i]().Expect(503, "UNAVAILABLE")
			})
			check.Equal(t, "sessions", s.DB.Count("latch.sessions"), 1)

			// Had the fifth attempt not been cleared, this would meet a lock.
			s.Server = healthy
			s.signedIn()
			set(s.Browser(), token, fresh).Expect(204, "")
		})
	}
}

// The source holds its answer back, and no reply may come before it.
func TestEveryFailedPasswordWaitsForTheBreachSourceAndGetsOneReply(t *testing.T) {
	t.Parallel()
	for status, code := range map[int]string{401: "INVALID_CREDENTIALS", 503: "UNAVAILABLE"} {
		t.Run(code, func(t *testing.T) {
			t.Parallel()
			const locked = "locked@x.test"
			s := newSite(t)
			servertest.AddAccount(s.DB, locked, right)
			s.Guess(locked, 5)
			var answered atomic.Int32
			source := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
				time.Sleep(400 * time.Millisecond)
				answered.Add(1)
				if status == 401 {
					fmt.Fprintf(w, "%s:1", fmt.Sprintf("%X", sha1.Sum([]byte(right)))[5:])
				}
			}))
			defer source.Close()
			s.Start(servertest.WithBreachSource(source.URL))

			replies := map[string]bool{}
			for i, try := range [][2]string{{bob, right}, {bob, wrong}, {locked, fresh}, {ada, wrong + "!"}} {
				replies[whole(s.Browser().Login(try[0], try[1]).Expect(status, code))] = true
				check.Equal(t, "look-ups that ended before the reply", int(answered.Load()), i+1)
			}
			check.Equal(t, "different replies", len(replies), 1)
			check.Equal(t, "the guess is still counted", s.DB.Count("latch.budgets WHERE login_key = '"+bob+"' AND failures > 0"), 1)
		})
	}
}
