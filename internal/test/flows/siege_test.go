package flows

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/pglatch/pglatch/internal/server"
	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/pgtest"
	"github.com/pglatch/pglatch/internal/test/servertest"
)

func (s *site) besiege(policies ...string) {
	for _, policy := range policies {
		s.DB.Exec(pgtest.Admin, "SELECT latch.begin_siege('1 hour', $1)", policy)
	}
}

func (s *site) banEveryBrowser() {
	s.DB.Exec(pgtest.Admin, "SELECT latch.ban_network('10.0.0.0/8', NULL, 'test')")
}

func TestASiegeSendsAStrangerToTheirMail(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	known := s.signedIn()
	s.DB.SetLoginPolicy("site_limit = 2")
	s.Guess(ada, 2)
	read := s.hashesRead()

	bodies := map[string]bool{}
	for _, try := range [][2]string{{bob, right}, {bob, wrong}, {ada, wrong}} {
		reply := s.Browser().Login(try[0], try[1]).Expect(429, "VERIFICATION_REQUIRED")
		check.Equal(t, "Retry-After is sent", reply.Header.Get("Retry-After") != "", true)
		reply.Header.Del("Retry-After") // It counts down.
		bodies[whole(reply)] = true
	}
	check.Equal(t, "different replies", len(bodies), 1)
	check.Equal(t, "hashes read", s.hashesRead(), read)
	known.Login(bob, right).Expect(200, "")

	check.Equal(t, "the reply for an unknown email",
		string(s.ask("/unlock/request", ada).Expect(202, "").Body), string(s.ask("/unlock/request", bob).Body))
	owner := s.Browser()
	unlock(owner, s.AwaitMail(bob, "Finish signing in").Token()).Expect(204, "")
	check.Equal(t, "mails to the unknown email", len(s.delivered(ada)), 0)
	owner.Login(bob, right).Expect(200, "")
	s.Browser().Login(bob, right).Expect(429, "VERIFICATION_REQUIRED")
}

func TestAFloodOfRefusalsWaitsNoFloorAndIsSummarisedInTheLog(t *testing.T) {
	t.Parallel()
	const flood = 300
	// If each refusal waited for this floor, the flood would outlast the test's time limit.
	s := newSite(t, servertest.WithMetrics, func(c *server.Config) { c.ResponseFloor = 10 * time.Second })
	s.besiege("login")
	for n := range flood {
		s.Browser().Login(fmt.Sprint(n, "@x.test"), wrong).Expect(429, "VERIFICATION_REQUIRED")
	}
	s.banEveryBrowser()
	for n := range flood {
		s.Browser().Login(fmt.Sprint(n, "@x.test"), wrong).Expect(429, "RATE_LIMITED")
	}
	counted := map[string]float64{}
	for _, result := range []string{"besieged", "banned"} {
		counted[result] = s.Metric(`latch_attempts_total{result="` + result + `",secret="password"}`)
	}
	s.Stop()

	lines, told := map[string]int{}, map[string]int{}
	for line := range strings.Lines(s.String()) {
		var entry struct {
			Result string
			Count  int
		}
		check.NoError(t, json.Unmarshal([]byte(line), &entry))
		lines[entry.Result]++
		told[entry.Result] += max(1, entry.Count)
	}
	for result, count := range counted {
		check.Equal(t, result+" in the metrics", count, flood)
		check.Equal(t, result+" in the log", told[result], flood)
		check.Equal(t, result+" has fewer lines than refusals", lines[result] < flood, true)
	}
}

func TestNoSiegeRefusesSomeoneWhoHasShownWhoTheyAre(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	owner := s.signedIn()
	owner.SetCookie("latch_device", "")
	s.besiege("login", "totp", "recovery", "pin")
	setPIN(owner)
	tryPIN(owner, rightPIN).Expect(200, "")
	app := s.enrol(owner)

	s.DB.Exec(pgtest.Admin, "SELECT latch.end_siege()")
	first, second := s.pending(), s.pending()
	s.besiege("login")
	s.step("totp", first, app.unspent()).Expect(200, "")
	s.step("recovery", second, app.recoveryCodes[0]).Expect(200, "")

	// The pass skips the siege and nothing else.
	for range 5 {
		change(owner, wrong, fresh).Expect(401, "INVALID_CREDENTIALS")
	}
	change(owner, right, fresh).Expect(429, "ACCOUNT_LOCKED")
	check.Equal(t, "refusals counted", s.DB.Count("latch.sieges WHERE refused > 0"), 0)
	check.Equal(t, "passes left", s.DB.Count("latch.passes"), 0)
}

func TestAKnownDevicePassesABanAllTheWay(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	owner := s.signedIn()
	setPIN(owner)
	app := s.enrol(owner)
	strangersToken := s.pending()
	s.banEveryBrowser()
	s.besiege("mail")

	for method, code := range map[string]string{"totp": app.unspent(), "recovery": app.recoveryCodes[0]} {
		s.step(method, strangersToken, code).Expect(429, "RATE_LIMITED")
		pending := owner.Login(bob, right).Expect(403, "SECOND_FACTOR_REQUIRED").Text("pendingToken")
		step(owner, method, pending, code).Expect(200, "")
	}
	tryPIN(owner, rightPIN).Expect(200, "")
	for _, path := range []string{"/unlock/request", "/password/reset"} {
		s.ask(path, bob).Expect(429, "RATE_LIMITED")
		owner.Post(path, object{"email": ada}).Expect(429, "RATE_LIMITED")
		owner.Post(path, object{"email": bob}).Expect(202, "")
	}
	check.Equal(t, "links", s.queued("kind IN ('unlock', 'reset')"), 2)
	check.Equal(t, "attempts with no address", s.DB.Count("latch.attempt_log WHERE client_ip IS NULL"), 0)

	// A session alone is no known device.
	owner.SetCookie("latch_device", "")
	tryPIN(owner, rightPIN).Expect(429, "RATE_LIMITED")
	change(owner, right, fresh).Expect(429, "RATE_LIMITED")
	check.Equal(t, "passes left", s.DB.Count("latch.passes"), 0)
}

func TestALinkKeepsOnlyAnAllowedReturnAddress(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	for _, path := range []string{"/unlock/request", "/password/reset", "/register"} {
		for _, refused := range []any{"https://elsewhere.test/", "//elsewhere.test", "/" + strings.Repeat("é", 400), 7} {
			s.Browser().Post(path, object{"email": bob, "return": refused}).Expect(400, "INVALID_REQUEST")
		}
		s.Browser().Post(path, object{"email": bob, "return": "/me"}).Expect(202, "")
	}
	check.Equal(t, "links", s.DB.Count("latch.links"), 3)
	check.Equal(t, "links that return", s.DB.Count("latch.links JOIN latch.mail USING (id) WHERE return_to = '"+s.Origin+"/me'"), 3)
}
