// Package servertest runs Latch's server for a test, in the test's process or as the real binary, and visits it as
// browsers would.
//
// Most tests want a Site, which is a server with its database and mail.
//
// The server connects as the restricted role and listens on a free loopback port. It trusts loopback as a proxy, so
// each Browser can have an address of its own. Every JSON reply is checked against the server's OpenAPI document.
package servertest

import (
	"context"
	"log/slog"
	"net/http"
	"sync"
	"testing"

	"github.com/google/uuid"

	"github.com/pglatch/pglatch/internal/credential/breach"
	"github.com/pglatch/pglatch/internal/credential/password"
	"github.com/pglatch/pglatch/internal/server"
	"github.com/pglatch/pglatch/internal/test/pgtest"
)

// Secret is the LATCH_SECRET of every server that is given no other.
const Secret = "a secret for tests that is long enough to be accepted"

// Server is a running server. It stops when the test ends.
type Server struct {
	*Log
	// URL is where it listens, and Origin where it believes that browsers reach it.
	URL, Origin string

	t         testing.TB
	transport *http.Transport
	stop      func()
}

// Start runs a server in this process.
func Start(t testing.TB, db *pgtest.DB, options ...func(*server.Config)) *Server {
	t.Helper()
	log := &Log{}
	config := server.Config{
		Listen:         "127.0.0.1:0",
		TrustedProxies: []string{"127.0.0.1"},
		DatabaseURL:    db.URL(pgtest.Server),
		Secret:         Secret,
		BreachSource:   breach.Off,
		Log:            slog.New(slog.NewJSONHandler(log, nil)),
	}
	for _, option := range options {
		option(&config)
	}
	ctx, cancel := context.WithCancel(context.Background())
	t.Cleanup(cancel)
	listening, err := server.New(ctx, config)
	if err != nil {
		t.Fatalf("start the server: %v", err)
	}
	ended := make(chan error, 1)
	go func() { ended <- listening.Run(ctx) }()
	Eventually(t, "the server to listen", func() bool { return len(ended) > 0 || listeningLine.MatchString(log.String()) })
	return newServer(t, log, listening.Address().String(), listening.Origin.String(), func() {
		cancel()
		if err := <-ended; err != nil {
			t.Errorf("the server did not stop cleanly: %v", err)
		}
	})
}

func newServer(t testing.TB, log *Log, address, origin string, stop func()) *Server {
	// A pool would dial spare connections, and a shutdown waits five seconds for one that never sent a request.
	transport := &http.Transport{DisableKeepAlives: true}
	s := &Server{Log: log, URL: "http://" + address, Origin: origin, t: t, transport: transport, stop: sync.OnceFunc(stop)}
	t.Cleanup(func() {
		s.Stop()
		if t.Failed() {
			text := log.String()
			t.Logf("the end of the server's log:\n%s", text[max(0, len(text)-2000):])
		}
	})
	if _, err := s.openAPI(); err != nil {
		t.Fatalf("read /openapi.yaml: %v", err)
	}
	return s
}

// Stop shuts the server down and waits for it. An unclean end fails the test.
func (s *Server) Stop() { s.stop() }

// AddAccount makes an account and returns its id.
func AddAccount(db *pgtest.DB, email, secret string) uuid.UUID {
	return pgtest.Value[uuid.UUID](db, pgtest.Admin, "SELECT latch.add_account($1, $2, $3)", email, password.Hash(secret), password.LiveKind)
}
