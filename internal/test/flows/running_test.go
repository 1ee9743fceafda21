package flows

import (
	"context"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/pglatch/pglatch/internal/server"
	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/pgtest"
	"github.com/pglatch/pglatch/internal/test/servertest"
)

func TestAClaimLeftOpenGivesOthersAnErrorAndNoGuess(t *testing.T) {
	t.Parallel()
	s := &site{servertest.NewSite(t)} // With the lock time-outs that Latch ships with.
	open, err := s.DB.Pool(pgtest.App).Begin(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = open.Rollback(context.Background()) }()
	if _, err := open.Exec(t.Context(), "SELECT * FROM latch.claim_login_attempt($1, '192.0.2.1')", bob); err != nil {
		t.Fatal(err)
	}

	s.Browser().Login(bob, right).Expect(503, "UNAVAILABLE")
	s.from("192.0.2.1").Login("another@x.test", wrong).Expect(503, "UNAVAILABLE")
	check.Equal(t, "compared", s.Compared(), 0)
	check.Equal(t, "hashes read", s.hashesRead(), 0)
	guess(t, s.Browser(), "another@x.test", 1)

	if err := open.Commit(t.Context()); err != nil {
		t.Fatal(err)
	}
	s.Browser().Login(bob, right).Expect(200, "")
}

func TestWithoutItsDatabaseTheServerRefusesAndThenRecovers(t *testing.T) {
	t.Parallel()
	db := pgtest.Durable(t)
	servertest.AddAccount(db.DB, bob, right)
	s := servertest.Start(t, db.DB)
	browser := s.Browser()
	browser.Login(bob, right).Expect(200, "")
	browser.Get("/readyz").Expect(200, "")

	db.Kill()
	servertest.Eventually(t, "the last connection to die", func() bool { return browser.Get("/readyz").Status == 503 })
	reply := browser.Login(bob, right).Expect(503, "UNAVAILABLE")
	check.Equal(t, "detail", reply.Text("detail"), "The service is unavailable. Try again in a moment.")
	browser.Get("/me").Expect(503, "UNAVAILABLE")
	browser.Post("/token", nil).Expect(503, "UNAVAILABLE")
	browser.Post("/logout", nil).Expect(503, "UNAVAILABLE")
	browser.Get("/healthz").Expect(200, "")
	check.Equal(t, "compared", s.Compared(), 1)

	db.Restart()
	servertest.Eventually(t, "the session to work again", func() bool { return browser.Get("/me").Status == 200 })
}

func TestEveryFailureLastsTheResponseFloor(t *testing.T) {
	t.Parallel()
	const floor = 700 * time.Millisecond
	s := newSite(t, func(c *server.Config) { c.ResponseFloor = floor })
	s.DB.Exec(pgtest.App, "SELECT latch.claim_login_attempt('locked@x.test') FROM generate_series(1, 5)")
	tries := [][2]string{{bob, wrong}, {bob, ""}, {"nobody@x.test", wrong}, {"locked@x.test", wrong}}
	servertest.Together(len(tries), func(i int) {
		started := time.Now()
		s.Browser().Login(tries[i][0], tries[i][1]).Expect(401, "INVALID_CREDENTIALS")
		if took := time.Since(started); took < floor {
			t.Errorf("%q failed after only %s", tries[i], took)
		}
	})
}

func TestTheLogHasEachAttemptAndNoSecret(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	browser := s.Browser()
	const twoLines = "a@x.test\n{\"msg\":\"attempt\",\"result\":\"accepted\"}"
	guess(t, browser, bob, 1)
	guess(t, browser, twoLines, 1)
	browser.Post("/login", `{"password":"`+right).Expect(400, "INVALID_REQUEST")
	browser.Bearer = browser.Login(bob, right).Text("accessToken")
	device, _, _ := strings.Cut(browser.Cookie("latch_device"), "~")
	secrets := []string{right, wrong, servertest.Secret, "$argon2id$", browser.Bearer, browser.Cookie("latch_session"), device}
	browser.Post("/logout", nil).Expect(204, "")
	s.Stop()

	for _, secret := range secrets {
		if strings.Contains(s.String(), secret) {
			t.Errorf("the log holds %q", secret)
		}
	}
	attempts := s.Attempts()
	if len(attempts) != 3 {
		t.Fatalf("logged %v, want three attempts", attempts)
	}
	for i, want := range [][2]string{{bob, "wrong"}, {"not an email", "unknown"}, {bob, "accepted"}} {
		check.Equal(t, "attempt", attempts[i], servertest.Attempt{Secret: "password", Email: want[0], Result: want[1], Address: browser.Address})
	}
}

func TestShutdownFinishesRequestsInFlight(t *testing.T) {
	t.Parallel()
	s := newSite(t, func(c *server.Config) { c.ResponseFloor = time.Second })
	var request sync.WaitGroup
	request.Go(func() { guess(t, s.Browser(), bob, 1) })
	servertest.Eventually(t, "the claim", func() bool { return s.DB.Count("latch.attempt_log") == 1 })
	s.Stop()
	request.Wait()
}

func TestSIGTERMLetsAProcessFinishItsRequests(t *testing.T) {
	t.Parallel()
	db := pgtest.New(t)
	process := servertest.StartProcess(t, db, "--response-floor=1s")
	var request sync.WaitGroup
	request.Go(func() { guess(t, process.Browser(), bob, 1) })
	servertest.Eventually(t, "the claim", func() bool { return db.Count("latch.attempt_log") == 1 })
	process.Stop()
	request.Wait()
}

func TestAKilledRequestStaysCounted(t *testing.T) {
	t.Parallel()
	db := pgtest.New(t)
	process := servertest.StartProcess(t, db, "--response-floor=10s")
	var request sync.WaitGroup
	request.Go(func() {
		if _, err := process.Browser().Try(http.MethodPost, "/login", strings.NewReader(`{"email":"bob@x.test","password":"p"}`)); err == nil {
			t.Error("a killed server answered")
		}
	})
	servertest.Eventually(t, "the claim", func() bool { return db.Count("latch.attempt_log") == 1 })
	process.Kill()
	request.Wait()
	check.Equal(t, "failures", pgtest.Value[int](db, pgtest.Monitor, "SELECT failures FROM latch.login_status($1)", bob), 1)
}

func TestExpiredRowsArePrunedInTheBackground(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.Browser().Login(bob, right).Expect(200, "")
	guess(t, s.Browser(), "old@x.test", 1)
	s.Stop()
	s.DB.Elapse(366 * 24 * time.Hour)
	s.DB.Exec(pgtest.App, "SELECT latch.claim_login_attempt($1) FROM generate_series(1, 5)", bob)

	s.Start()
	servertest.Eventually(t, "a prune", func() bool { return strings.Contains(s.String(), `"pruned"`) })
	for table, want := range map[string]int{"sessions": 0, "devices": 0, "quotas": 0, "budgets": 1, "attempt_log": 5} {
		check.Equal(t, table, s.DB.Count("latch."+table), want)
	}
	s.Browser().Login(bob, right).Expect(401, "INVALID_CREDENTIALS")
}
