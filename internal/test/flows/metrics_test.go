package flows

import (
	"log/slog"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/pglatch/pglatch/internal/credential/breach"
	"github.com/pglatch/pglatch/internal/server"
	"github.com/pglatch/pglatch/internal/test/breachtest"
	"github.com/pglatch/pglatch/internal/test/pgtest"
	"github.com/pglatch/pglatch/internal/test/servertest"
)

// withMetrics starts a site that serves metrics, on a database that the test has prepared.
func withMetrics(t *testing.T, db *pgtest.DB, options ...func(*server.Config)) *site {
	t.Helper()
	s := &site{servertest.UnstartedSite(t, db)}
	s.Start(append(options, servertest.WithMetrics)...)
	return s
}

// scrape returns Latch's own series, without those of the Go runtime.
func (s *site) scrape() map[string]float64 {
	s.T.Helper()
	return s.Metrics("latch_")
}

func (s *site) awaitMetric(series string, want float64) {
	s.T.Helper()
	servertest.Eventually(s.T, series, func() bool {
		got, exists := s.scrape()[series]
		return exists && got == want
	})
}

// guessInSQL fails often enough for an alert, as another application would.
func guessInSQL(db *pgtest.DB, login string) {
	for i := range 10 {
		db.Exec(pgtest.App, "SELECT latch.claim_login_attempt($1, '192.0.2.1'::inet + $2::integer)", login, i)
	}
}

func TestAttemptsAndLocksAreCountedWithoutNames(t *testing.T) {
	t.Parallel()
	db := pgtest.New(t)
	servertest.AddAccount(db, bob, right)
	s := withMetrics(t, db, func(c *server.Config) { c.ResponseFloor = 10 * time.Millisecond })
	s.Browser().Login(bob, right).Expect(200, "")
	for range 7 {
		s.Browser().Login(bob, "wrong").Expect(401, "INVALID_CREDENTIALS")
	}
	s.awaitMetric(`latch_attempts_total{result="accepted",secret="password"}`, 1)
	s.awaitMetric(`latch_attempts_total{result="wrong",secret="password"}`, 5)
	s.awaitMetric(`latch_attempts_total{result="locked",secret="password"}`, 2)
	s.awaitMetric(`latch_locks_started_total{secret="password"}`, 1)
	s.awaitMetric(`latch_locked_logins{policy="login"}`, 1)
	s.awaitMetric(`latch_breach_lookups_total{result="clean"}`, 0)
	if floor := s.scrape()["latch_response_floor_seconds"]; floor < 0.01 || floor > 60 {
		t.Errorf("the floor is %v seconds", floor)
	}
	onlyWords := regexp.MustCompile(`^[a-z_]+(\{([a-z]+="[a-z_]+",?)+\})?$`)
	for series := range s.scrape() {
		if !onlyWords.MatchString(series) || strings.Contains(series, "bob") {
			t.Errorf("%s may name a login or an address", series)
		}
	}
	s.Browser().Get("/metrics").Expect(404, "NOT_FOUND")
}

func TestAnAlertIsLoggedOnceUntilItEndsAndReturns(t *testing.T) {
	t.Parallel()
	db := pgtest.New(t)
	guessInSQL(db, bob)
	s := withMetrics(t, db)
	logged := func() int {
		return strings.Count(s.String(), `"msg":"alert","kind":"guessing","policy":"login","login":"bob@x.test"`)
	}
	s.awaitMetric(`latch_alerts{kind="guessing",policy="login"}`, 1)
	guessInSQL(db, bob)
	for i := range 20 {
		db.Exec(pgtest.App, "SELECT latch.claim_login_attempt($1)", strconv.Itoa(i))
	}
	s.awaitMetric(`latch_alerts{kind="stuffing",policy="login"}`, 1)
	if logged() != 1 || strings.Count(s.String(), `"kind":"stuffing"`) != 1 {
		t.Fatal("each alert should have been logged once")
	}

	db.Elapse(time.Hour)
	servertest.Eventually(t, "the alert to end", func() bool { return s.scrape()[`latch_alerts{kind="guessing",policy="login"}`] == 0 })
	guessInSQL(db, bob)
	servertest.Eventually(t, "the alert to be logged again", func() bool { return logged() == 2 })
}

func TestWithoutTheFlagAlertsAreStillLogged(t *testing.T) {
	t.Parallel()
	db := pgtest.New(t)
	guessInSQL(db, bob)
	s := servertest.Start(t, db)
	servertest.Eventually(t, "the alert", func() bool { return strings.Contains(s.String(), `"msg":"alert"`) })
	s.Stop()
	if s.ServesMetrics() {
		t.Error("metrics are being served")
	}
}

func TestTheServersRoleLearnsOnlyTheLoginsInAlerts(t *testing.T) {
	t.Parallel()
	db := pgtest.New(t)
	guessInSQL(db, bob)
	for range 5 {
		db.Exec(pgtest.App, "SELECT latch.claim_login_attempt('only-locked')")
	}
	health := pgtest.Value[string](db, pgtest.Server, "SELECT latch.server_health()::text")
	if !strings.Contains(health, bob) || !strings.Contains(health, `"count": 2`) || strings.Contains(health, "only-locked") {
		t.Errorf("want Bob named and two logins counted, got %s", health)
	}
	if _, err := db.Pool(pgtest.App).Exec(t.Context(), "SELECT latch.server_health()"); pgtest.SQLState(err) != "42501" {
		t.Errorf("as an application: got %v, want 42501", err)
	}
}

func TestMailAndBreachLookups(t *testing.T) {
	t.Parallel()
	const leaked = "a password that has been published"
	db, api := pgtest.New(t), breachtest.Start(t, leaked)
	s := withMetrics(t, db, servertest.WithBreachSource(api.URL))
	signUp := func(email string) { s.ask("/register", email).Expect(202, "") }
	signUp(bob)
	token := s.Mail.Await(bob, 1).Token()
	set(s.Browser(), token, leaked).Expect(422, "PASSWORD_BREACHED")
	api.SetMode(breachtest.NotFound)
	set(s.Browser(), token, "one that the source cannot be asked about").Expect(503, "UNAVAILABLE")
	api.SetMode(breachtest.Up)
	set(s.Browser(), token, right).Expect(204, "")
	for _, result := range []string{"breached", "error", "clean"} {
		s.awaitMetric(`latch_breach_lookups_total{result="`+result+`"}`, 1)
	}
	s.awaitMetric(`latch_mail_deliveries_total{result="sent"}`, 1)

	s.Mail.RejectRecipients(550, [3]int{5, 1, 1})
	signUp("nobody@x.test")
	s.awaitMetric(`latch_mail_deliveries_total{result="failed"}`, 1)
	s.Mail.Down()
	signUp("late@x.test")
	db.Elapse(10 * time.Minute)
	servertest.Eventually(t, "the mail to be old", func() bool { return s.scrape()["latch_mail_oldest_queued_seconds"] >= 600 })
	got := s.scrape()
	if age := got["latch_mail_oldest_queued_seconds"]; got["latch_mail_dead"] != 1 || got["latch_mail_queued"] != 1 || age > 900 {
		t.Errorf("want one mail dead and one queued for ten minutes, got %v", got)
	}
}

func TestHashQueueAndOverload(t *testing.T) {
	t.Parallel()
	db := pgtest.New(t)
	s := withMetrics(t, db)
	// Each claim keeps its login's turn, but no slot, until its lock times out, so the end of the line waits too long.
	blocker, err := db.Pool(pgtest.Owner).Begin(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = blocker.Rollback(t.Context()) }()
	if _, err := blocker.Exec(t.Context(), "LOCK latch.policies"); err != nil {
		t.Fatal(err)
	}
	var requests sync.WaitGroup
	defer requests.Wait()
	for range 12 {
		requests.Go(func() { s.Browser().Login(bob, "wrong").Expect(503, "UNAVAILABLE") })
	}
	servertest.Eventually(t, "several to wait", func() bool {
		got := s.scrape()
		return got["latch_hashes_running"] == 0 && got["latch_hashes_waiting"] > 1
	})
	requests.Wait()
	refused := strings.Count(s.String(), `"result":"overloaded"`)
	if got := s.scrape()["latch_overload_refusals_total"]; refused == 0 || got != float64(refused) {
		t.Errorf("counted %v refusals and logged %d", got, refused)
	}
	s.awaitMetric("latch_hashes_waiting", 0)
	s.awaitMetric("latch_hashes_running", 0)
}

func TestScrapesOutliveTheDatabase(t *testing.T) {
	t.Parallel()
	db := pgtest.Durable(t)
	s := withMetrics(t, db.DB)
	s.awaitMetric("latch_database_up", 1)
	db.Kill()
	s.awaitMetric("latch_database_up", 0)
	db.Restart()
	s.awaitMetric("latch_database_up", 1)
}

func TestABadListenerIsRefusedByName(t *testing.T) {
	for want, config := range map[string]server.Config{
		"choose another --metrics-listen":         {MetricsListen: "no port"},
		"--metrics-listen: --dev listens on loop": {MetricsListen: ":0", Dev: true},
	} {
		config.Listen, config.Secret, config.BreachSource = "127.0.0.1:0", servertest.Secret, breach.Off
		config.DatabaseURL, config.Log = "not a URL", slog.New(slog.DiscardHandler)
		if _, err := server.New(t.Context(), config); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestTheRulesAndThePageNameRealMetrics(t *testing.T) {
	t.Parallel()
	db := pgtest.New(t)
	db.SetLoginPolicy("site_limit = 100")
	guessInSQL(db, bob)
	s := withMetrics(t, db)
	s.awaitMetric(`latch_alerts{kind="guessing",policy="login"}`, 1)
	var served []string
	for series := range s.scrape() {
		name, _, _ := strings.Cut(series, "{")
		served = append(served, name)
	}
	read := func(path string) string {
		text, err := os.ReadFile("../../../docs/" + path)
		if err != nil {
			t.Fatal(err)
		}
		return string(text)
	}
	_, section, _ := strings.Cut(read("operations.md"), "\n## Metrics\n")
	section, _, _ = strings.Cut(section, "\n## ")
	names := regexp.MustCompile(`\blatch_\w+`)
	page, rules := names.FindAllString(section, -1), names.FindAllString(read("examples/prometheus/alerts.yml"), -1)
	if len(page) == 0 || len(rules) == 0 {
		t.Error("the page or the rules name no metric")
	}
	for _, name := range slices.Concat(page, rules) {
		if !slices.Contains(served, name) {
			t.Errorf("%s is named but not served", name)
		}
	}
	// The page sends the reader to the help text for the rest.
	scraped := s.MetricsPage()
	for _, name := range served {
		if !regexp.MustCompile(`(?m)^# HELP ` + name + ` [A-Z1].*\.$`).MatchString(scraped) {
			t.Errorf("%s has no sentence of help", name)
		}
	}
}

func TestOtherAppsAttemptsAreCountedAndTheCountNeverFalls(t *testing.T) {
	t.Parallel()
	db := pgtest.New(t)
	guessInSQL(db, bob)
	db.Elapse(time.Minute)
	s := withMetrics(t, db)
	const failed = `latch_gate_attempts_total{policy="login",result="failed"}`
	s.awaitMetric(failed, 5)
	s.awaitMetric(`latch_gate_attempts_total{policy="login",result="refused"}`, 5)

	db.Exec(pgtest.Admin, "SELECT latch.forget_login($1), latch.ban_network('203.0.113.0/24')", bob)
	s.awaitMetric("latch_banned_networks", 1)
	if got := s.scrape()[failed]; got != 5 {
		t.Errorf("an erasure made the count %v", got)
	}
}
