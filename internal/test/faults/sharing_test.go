package faults

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/pglatch/pglatch/internal/server"
	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/pgtest"
	"github.com/pglatch/pglatch/internal/test/servertest"
)

// stall makes the server's writes to table wait, for rows that meet the condition, until the returned function is
// called. It stands for a row that another transaction holds, without the timeout that would race with the test.
func stall(t *testing.T, db *pgtest.DB, table, condition string) (release func()) {
	t.Helper()
	db.Exec(pgtest.Superuser, fmt.Sprintf(`
		CREATE FUNCTION public.stall() RETURNS trigger LANGUAGE plpgsql SET lock_timeout = 0
		AS 'BEGIN PERFORM pg_advisory_xact_lock_shared(7); RETURN NEW; END';
		CREATE TRIGGER stall BEFORE INSERT ON %s FOR EACH ROW WHEN (%s) EXECUTE FUNCTION public.stall()`, table, condition))
	holder, err := db.Pool(pgtest.Owner).Begin(t.Context())
	check.NoError(t, err)
	_, err = holder.Exec(t.Context(), "SELECT pg_advisory_xact_lock(7)")
	check.NoError(t, err)
	release = func() { _ = holder.Rollback(context.Background()) }
	t.Cleanup(release)
	return release
}

func stalled(db *pgtest.DB) int {
	return db.Count("pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'")
}

func tenConnections(t *testing.T) func(*server.Config) {
	return func(c *server.Config) { c.DatabaseURL = withParameter(t, c.DatabaseURL, "pool_max_conns", "10") }
}

// hangUp sends a sign-in, and closes the connection once when holds.
func hangUp(t *testing.T, s *servertest.Server, email, password string, when func() bool) {
	t.Helper()
	conn, err := net.Dial("tcp", strings.TrimPrefix(s.URL, "http://"))
	check.NoError(t, err)
	defer conn.Close()
	body := fmt.Sprintf(`{"email":%q,"password":%q}`, email, password)
	_, err = fmt.Fprintf(conn, "POST /login HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n%s", len(body), body)
	check.NoError(t, err)
	servertest.Eventually(t, "the moment to hang up", when)
}

func TestAKnownDeviceGetsInPastACrowdOfValidAccounts(t *testing.T) {
	db := pgtest.New(t)
	addAccounts(db)
	db.SetLoginPolicy("address_limit = 100000")
	s := servertest.Start(t, db, servertest.WithMetrics)
	owner := s.Browser()
	owner.Login(bob, right).Expect(200, "")

	var over atomic.Bool
	var crowd sync.WaitGroup
	members := make([]*servertest.Browser, 8)
	for i := range members {
		members[i] = s.Browser()
		members[i].Address = "192.0.2.1"
		members[i].Login(user(i), right).Expect(200, "")
	}
	for i := range 8 * 66 {
		// Each keeps its first cookie, and comes back only when it was served, so that refusals do not spin.
		member := s.Browser()
		member.Address = "192.0.2.1"
		member.Header.Set("Cookie", "latch_device="+members[i%8].Cookie("latch_device"))
		crowd.Go(func() {
			for served := true; served && !over.Load(); {
				served = member.Login(user(i%8), right).Status == http.StatusOK
			}
		})
	}
	servertest.Eventually(t, "the queue to overflow", func() bool { return s.Metric("latch_overload_refusals_total") > 0 })
	for range 5 {
		owner.Login(bob, right).Expect(200, "")
	}
	over.Store(true)
	crowd.Wait()
}

func TestWaitsForARowHoldNoHashSlot(t *testing.T) {
	t.Parallel()
	db := pgtest.New(t)
	addAccounts(db)
	s := servertest.Start(t, db, servertest.WithMetrics, tenConnections(t))
	var retries sync.WaitGroup
	defer retries.Wait()
	defer stall(t, db, "latch.attempt_log", "NEW.client_ip = '192.0.2.1'")()
	for i := range 16 {
		neighbour := s.Browser()
		neighbour.Address = "192.0.2.1"
		retries.Go(func() { neighbour.Login(user(i), right) })
	}
	servertest.Eventually(t, "claims to wait", func() bool { return stalled(db) >= 2 })

	check.Equal(t, "hash slots held", s.Metric("latch_hashes_running"), 0)
	s.Browser().Login(bob, right).Expect(200, "")
}

func TestStrangersLeaveConnectionsForAKnownDevice(t *testing.T) {
	t.Parallel()
	for _, path := range []string{"/password/reset", "/register", "/login"} {
		db := pgtest.New(t)
		addAccounts(db)
		s := servertest.Start(t, db, tenConnections(t))
		owner := s.Browser()
		owner.Login(bob, right).Expect(200, "")
		release := stall(t, db, "latch.attempt_log", "NEW.login_key LIKE 'user%'")
		var answered atomic.Int64
		var flood sync.WaitGroup
		for i := range 20 {
			forger := s.Browser()
			forger.Bearer = "forged"
			forger.SetCookie("latch_session", "forged")
			forger.SetCookie("latch_device", owner.Cookie("latch_device"))
			body := map[string]string{"email": user(i)}
			if path == "/login" {
				body["password"] = wrong
			}
			flood.Go(func() {
				forger.Post(path, body)
				answered.Add(1)
			})
		}
		servertest.Eventually(t, "strangers to take their share", func() bool { return stalled(db) >= 6 })

		owner.Login(bob, right).Expect(200, "")
		if held := stalled(db); answered.Load() == 0 && held != 6 {
			t.Errorf("%s: strangers hold %d of 10 connections", path, held)
		}
		release()
		flood.Wait()
	}
}

func TestAClientThatHangsUpIsLoggedAsItWasAndDelaysNoNotice(t *testing.T) {
	t.Parallel()
	s := servertest.NewSite(t, servertest.WithMetrics)
	s.Guess(bob, limit-1)
	release := stall(t, s.DB, "latch.attempt_log", "true")
	hangUp(t, s.Server, bob, wrong, func() bool { return stalled(s.DB) == 1 })
	hangUp(t, s.Server, bob, wrong, func() bool { return s.Metric("latch_hashes_waiting") == 2 })
	servertest.Eventually(t, "the queued one to be logged", func() bool { return len(s.Attempts()) == limit })
	release()

	check.Equal(t, "result", s.Attempts()[limit-1].Result, "abandoned")
	check.Equal(t, "refusals for overload", s.Metric("latch_overload_refusals_total"), 0)
	servertest.Eventually(t, "the last guess to be compared", func() bool { return s.Compared() == limit })
	s.Stop()
	check.Equal(t, "a late notice or a failure was logged", strings.Contains(s.String(), "context canceled"), false)
	check.Equal(t, "notices held back", s.DB.Count("latch.mail WHERE tries = 0 AND due_at > now()"), 0)
}

func TestTypedTextCannotMakeALongLogLine(t *testing.T) {
	t.Parallel()
	s := servertest.NewSite(t)
	for _, character := range []string{"\x01", "\u2028", "𝐄", `"`} {
		email := strings.Repeat(character, 1024)
		s.Browser().Login(email, wrong)
		s.Browser().Post("/password/reset", map[string]string{"email": email})
	}
	check.Equal(t, "attempts logged", len(s.Attempts()), 4)
	for line := range strings.Lines(s.String()) {
		if len(line) > 1500 {
			t.Errorf("a line of %d bytes: %.100s", len(line), line)
		}
	}
}

func TestHalfSentRequestsTakeBoundedMemoryAndKeepNobodyOut(t *testing.T) {
	db := pgtest.New(t)
	servertest.AddAccount(db, bob, right)
	servertest.Binary(t)
	t.Setenv("GOMAXPROCS", "2") // Each core adds the memory of a hash.
	process := servertest.StartProcess(t, db, "--metrics-listen=127.0.0.1:0")

	var manyHeaders strings.Builder
	for i := range 2000 {
		fmt.Fprintf(&manyHeaders, "%x:\r\n", i)
	}
	var peaks []float64
	for _, headers := range []string{"X-Long: " + strings.Repeat("a", 15000) + "\r\n", manyHeaders.String()} {
		half := "POST /login HTTP/1.1\r\nHost: localhost\r\nContent-Length: 65536\r\n" + headers + "\r\n" + strings.Repeat(" ", 65000)
		for range 1500 {
			conn, err := net.Dial("tcp", strings.TrimPrefix(process.URL, "http://"))
			check.NoError(t, err)
			t.Cleanup(func() { conn.Close() })
			_, _ = io.WriteString(conn, half) // The server may have closed it already.
		}
		process.Browser().Login(bob, right).Expect(200, "")
		peaks = append(peaks, process.Metric("process_resident_memory_bytes")/(1<<20))
	}
	t.Logf("resident MiB: %.0f", peaks)
	if slices.Max(peaks) > 256 {
		t.Errorf("the server took %.0f MiB", slices.Max(peaks))
	}
}
