package browser

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/pglatch/pglatch/internal/server"
	"github.com/pglatch/pglatch/internal/test/mailtest"
	"github.com/pglatch/pglatch/internal/test/pgtest"
	"github.com/pglatch/pglatch/internal/test/servertest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

const (
	owner    = "owner@example.com"
	password = "a lantern on the north stairs"
)

type site struct {
	*servertest.Server
	t    *testing.T
	db   *pgtest.DB
	mail *mailtest.Folder
}

func newSite(t *testing.T, allowedOrigins ...string) *site {
	t.Helper()
	pgtest.Need(t, "chromium")
	s := &site{t: t, db: pgtest.New(t), mail: mailtest.Dir(t)}
	s.Server = servertest.Start(t, s.db, func(config *server.Config) {
		config.MailDir, config.AllowedOrigins = s.mail.Path, allowedOrigins
	})
	return s
}

// otherOrigin serves one plain page on another port of localhost, where Latch's passkeys can be asked for too.
func otherOrigin(t *testing.T) string {
	other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, "<!doctype html><title>Another site</title><p>Another site")
	}))
	t.Cleanup(other.Close)
	return strings.Replace(other.URL, "127.0.0.1", "localhost", 1)
}

func (s *site) lastResult() string {
	attempts := s.Attempts()
	return attempts[len(attempts)-1].Result
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("%s: got %v, want %v", what, got, want)
	}
}

// lock has a stranger use up the password's attempts.
func (s *site) lock() {
	s.t.Helper()
	for range 5 {
		s.Browser().Login(owner, "a stranger's guess").Expect(401, "INVALID_CREDENTIALS")
	}
	s.Browser().Login(owner, password).Expect(401, "INVALID_CREDENTIALS")
	equal(s.t, "the right password", s.lastResult(), "locked")
}

// link waits for the owner's mail whose subject has these words.
func (s *site) link(subject string) string {
	s.t.Helper()
	for n := 1; ; n++ {
		if message := s.mail.Await(owner, n); strings.Contains(message.Subject, subject) {
			return message.Link()
		}
	}
}
