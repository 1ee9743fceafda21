package browser

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/pglatch/pglatch/internal/server"
	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/pgtest"
	"github.com/pglatch/pglatch/internal/test/servertest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

const (
	owner    = "owner@example.com"
	password = "a lantern on the north stairs"
)

// site adds this package's steps to the shared fixture.
type site struct{ *servertest.Site }

// newSite returns a running site with no account.
func newSite(t *testing.T, allowedOrigins ...string) *site {
	t.Helper()
	pgtest.Need(t, "chromium")
	s := &site{servertest.UnstartedSite(t, pgtest.New(t))}
	s.Start(func(c *server.Config) { c.AllowedOrigins = allowedOrigins })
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

// lock has a stranger use up the password's attempts.
func (s *site) lock() {
	s.T.Helper()
	s.Guess(owner, 5)
	s.Browser().Login(owner, password).Expect(401, "INVALID_CREDENTIALS")
	check.Equal(s.T, "the right password", s.lastResult(), "locked")
}
