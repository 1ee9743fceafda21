package faults

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/pglatch/pglatch/internal/credential/password"
	"github.com/pglatch/pglatch/internal/server"
	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/pgtest"
	"github.com/pglatch/pglatch/internal/test/servertest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

const (
	bob   = servertest.Bob
	right = servertest.RightPassword
	wrong = servertest.WrongPassword

	users = 500
	limit = 5
)

func user(n int) string { return fmt.Sprintf("user%d@x.test", n%users) }

// addAccounts makes bob and the users, all with the right password.
func addAccounts(db *pgtest.DB) {
	servertest.AddAccount(db, bob, right)
	db.Exec(pgtest.Admin, "SELECT latch.add_account('user' || n || '@x.test', $1, $2) FROM generate_series(0, $3::int - 1) n",
		password.Hash(right), password.LiveKind, users)
}

func at(databaseURL string) func(*server.Config) {
	return func(c *server.Config) { c.DatabaseURL = databaseURL }
}

func parseURL(t *testing.T, text string) *url.URL {
	t.Helper()
	address, err := url.Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return address
}

func withParameter(t *testing.T, databaseURL, name, value string) string {
	t.Helper()
	address := parseURL(t, databaseURL)
	query := address.Query()
	query.Set(name, value)
	address.RawQuery = query.Encode()
	return address.String()
}

func failures(db *pgtest.DB, email string) int {
	return pgtest.Value[int](db, pgtest.Monitor, "SELECT failures FROM latch.login_status($1)", email)
}

// A storm guesses at one user after another, a few more times than each allows, until it is stopped.
type storm struct {
	t           *testing.T
	servers     []*servertest.Server
	unavailable atomic.Int64
	stop        func()
}

func startStorm(t *testing.T, servers ...*servertest.Server) *storm {
	// Guessers work in pairs, so that two servers race for one budget.
	const pairs, guessesEach = 3, 4
	ctx, cancel := context.WithCancel(t.Context())
	var guessers sync.WaitGroup
	s := &storm{t: t, servers: servers, stop: func() { cancel(); guessers.Wait() }}
	t.Cleanup(s.stop)
	for guesser := range 2 * pairs {
		guessers.Go(func() {
			for guesses := 0; ctx.Err() == nil; {
				reply := servers[guesser%len(servers)].Browser().Login(user(guesser/2+guesses/guessesEach*pairs), wrong)
				if reply.Status == http.StatusUnauthorized {
					guesses++
					continue
				}
				reply.Expect(503, "UNAVAILABLE")
				s.unavailable.Add(1)
				time.Sleep(50 * time.Millisecond)
			}
		})
	}
	return s
}

// awaitComparisons returns once every server has compared several more guesses.
func (s *storm) awaitComparisons() {
	s.t.Helper()
	for _, each := range s.servers {
		before := each.Compared()
		servertest.Eventually(s.t, "guesses to be compared", func() bool { return each.Compared() >= before+8 })
	}
}

// expectOutage checks that even the right password gets a 503 from every server, as the storm does.
func (s *storm) expectOutage() {
	s.t.Helper()
	before := s.unavailable.Load()
	servertest.Together(len(s.servers), func(i int) {
		s.servers[i].Browser().Login(bob, right).Expect(503, "UNAVAILABLE")
		s.servers[i].Browser().Get("/readyz").Expect(503, "UNAVAILABLE")
		s.servers[i].Browser().Get("/healthz").Expect(200, "")
	})
	servertest.Eventually(s.t, "the storm to get a 503", func() bool { return s.unavailable.Load() > before })
}

// expectRecovery waits for service to return, ends the storm, and checks that every comparison was counted.
func (s *storm) expectRecovery(db *pgtest.DB) {
	s.t.Helper()
	s.awaitComparisons()
	s.stop()
	expectAllCounted(s.t, db, s.servers...)
	for _, each := range s.servers {
		awaitSignIn(s.t, each)
	}
}

func awaitSignIn(t *testing.T, s *servertest.Server) {
	t.Helper()
	servertest.Eventually(t, "bob to sign in", func() bool { return s.Browser().Login(bob, right).Status == http.StatusOK })
}

// expectAllCounted checks that the database has a claim and a failure for each wrong password that was compared.
func expectAllCounted(t *testing.T, db *pgtest.DB, servers ...*servertest.Server) {
	t.Helper()
	granted := pgtest.Values[string](db, pgtest.Monitor, "SELECT host(client_ip) FROM latch.attempts WHERE compared")
	compared := map[string]int{}
	for _, s := range servers {
		for _, attempt := range s.Attempts() {
			if attempt.Result != "wrong" {
				continue
			}
			compared[attempt.Email]++
			if !slices.Contains(granted, attempt.Address) {
				t.Errorf("%v was compared, and the database has no claim for it", attempt)
			}
		}
	}
	if len(compared) == 0 {
		t.Error("nothing was compared")
	}
	for email, times := range compared {
		if counted := failures(db, email); times > counted || counted > limit {
			t.Errorf("%s: %d compared and %d counted, with a limit of %d", email, times, counted, limit)
		}
	}
}

func expectNoHashSlotInUse(t *testing.T, s *servertest.Server) {
	t.Helper()
	check.Equal(t, "requests that hold a hash slot", s.Metric("latch_hashes_running"), 0)
	check.Equal(t, "requests that wait for one", s.Metric("latch_hashes_waiting"), 0)
}
