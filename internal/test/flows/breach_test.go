package flows

import (
	"os"
	"path/filepath"
	"testing"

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
			spoil(s.StartWithBreachAPI())
			s.Guess(bob, 4)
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
