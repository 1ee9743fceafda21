package flows

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/pgtest"
	"github.com/pglatch/pglatch/internal/test/servertest"
)

const (
	rightPIN = "804716"
	freshPIN = "259930"
	wrongPIN = "111222"
)

// neighbour makes Ada's account and signs her in.
func (s *site) neighbour() *servertest.Browser {
	s.T.Helper()
	servertest.AddAccount(s.DB, ada, right)
	browser := s.Browser()
	browser.Login(ada, right).Expect(200, "")
	return browser
}

// pending gives Bob's password from a new browser, and returns the token for the second step.
func (s *site) pending() string {
	s.T.Helper()
	return s.Browser().Login(bob, right).Expect(403, "SECOND_FACTOR_REQUIRED").Text("pendingToken")
}

// step takes a second step from a new browser. The method is totp or recovery.
func (s *site) step(method, pendingToken, code string) servertest.Reply {
	s.T.Helper()
	return step(s.Browser(), method, pendingToken, code)
}

func step(browser *servertest.Browser, method, pendingToken, code string) servertest.Reply {
	return browser.Post("/login/"+method, object{"pendingToken": pendingToken, "code": code})
}

// reset gives Bob the fresh password by mail, and returns the browser that followed the link.
func (s *site) reset() *servertest.Browser {
	s.T.Helper()
	browser := s.Browser()
	browser.Post("/password/reset", object{"email": bob}).Expect(202, "")
	browser.Post("/password/set", object{"token": s.AwaitMail(bob, "Reset your password").Token(), "password": fresh}).Expect(204, "")
	return browser
}

// read counts the attempts under a policy that were given the stored secret.
func (s *site) read(policy string) int {
	return s.DB.Count("latch.attempt_log WHERE secret_read AND policy = '" + policy + "'")
}

// app is an authenticator app, with what its enrolment gave.
type app struct {
	site              *site
	secret, firstCode string
	recoveryCodes     []string
}

func (s *site) beginTOTP(owner *servertest.Browser) *app {
	s.T.Helper()
	return &app{site: s, secret: owner.Post("/totp/enroll", object{"password": right}).Expect(200, "").Text("secret")}
}

func (s *site) enrol(owner *servertest.Browser) *app {
	s.T.Helper()
	a := s.beginTOTP(owner)
	a.firstCode = a.code(0)
	a.recoveryCodes = recoveryCodes(s.T, owner.Post("/totp/confirm", object{"code": a.firstCode}))
	return a
}

// code is what the app shows this many steps from now.
func (a *app) code(steps int64) string {
	t := a.site.T
	t.Helper()
	at := fmt.Sprint("--now=@", time.Now().Unix()+30*steps)
	out, err := exec.CommandContext(t.Context(), pgtest.Need(t, "oathtool"), "--totp", "--base32", at, a.secret).Output()
	if err != nil {
		t.Fatalf("oathtool: %v", err)
	}
	return strings.TrimSpace(string(out))
}

// unspent returns a good code without waiting for one, by moving the last accepted step back.
func (a *app) unspent() string {
	a.site.DB.Exec(pgtest.Owner, "UPDATE latch.factors SET last_step = last_step - 2 WHERE kind = 'totp'")
	return a.code(0)
}

// wrong returns a code that is good at no time near now.
func (a *app) wrong() string {
	near := strings.Join([]string{a.code(-1), a.code(0), a.code(1), a.code(2), a.code(3)}, " ")
	for n := 0; ; n++ {
		if code := fmt.Sprintf("%06d", n); !strings.Contains(near, code) {
			return code
		}
	}
}

func recoveryCodes(t *testing.T, reply servertest.Reply) []string {
	t.Helper()
	codes := decode[struct{ RecoveryCodes []string }](t, reply.Expect(200, "").Body).RecoveryCodes
	if len(codes) != 10 {
		t.Fatalf("got %d recovery codes, want 10", len(codes))
	}
	return codes
}

func setPIN(owner *servertest.Browser) {
	owner.Post("/pin", object{"pin": rightPIN, "password": right}).Expect(204, "")
}

func tryPIN(owner *servertest.Browser, pin string) servertest.Reply {
	return owner.Post("/pin/verify", object{"pin": pin})
}

func decode[T any](t *testing.T, content []byte) (value T) {
	t.Helper()
	if err := json.Unmarshal(content, &value); err != nil {
		t.Fatalf("%s: %v", content, err)
	}
	return value
}

// amr returns the methods in a reply's access token, joined by spaces.
func amr(t *testing.T, reply servertest.Reply) string {
	t.Helper()
	parts := strings.Split(reply.Expect(200, "").Text("accessToken"), ".")
	if len(parts) != 3 {
		t.Fatalf("no access token in %s", reply.Body)
	}
	claims, err := base64.RawURLEncoding.DecodeString(parts[1])
	if err != nil {
		t.Fatal(err)
	}
	return strings.Join(decode[struct{ AMR []string }](t, claims).AMR, " ")
}

// burst sends n requests at once, and counts the replies by status and code, as in "200" and "401 INVALID_CODE".
func burst(n int, send func(i int) servertest.Reply) map[string]int {
	replies := make([]servertest.Reply, n)
	servertest.Together(n, func(i int) {
		replies[i] = untilAdmitted(func() servertest.Reply { return send(i) })
	})
	counts := map[string]int{}
	for _, reply := range replies {
		counts[strings.TrimSpace(fmt.Sprint(reply.Status, " ", reply.Code()))]++
	}
	return counts
}

// expectPause checks a refusal that tells of a pause of 15 minutes that has just begun.
func expectPause(t *testing.T, reply servertest.Reply, code string) {
	t.Helper()
	pause := decode[struct {
		RetryAfterSeconds int
		LockedUntil       time.Time
	}](t, reply.Expect(429, code).Body)
	check.Equal(t, "Retry-After", reply.Header.Get("Retry-After"), fmt.Sprint(pause.RetryAfterSeconds))
	if pause.RetryAfterSeconds < 780 || pause.RetryAfterSeconds > 900 || time.Until(pause.LockedUntil) < 13*time.Minute {
		t.Errorf("not a pause of 15 minutes: %s", reply.Body)
	}
}
