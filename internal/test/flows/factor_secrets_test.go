package flows

import (
	"encoding/base32"
	"encoding/hex"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/pglatch/pglatch/internal/credential/password"
	"github.com/pglatch/pglatch/internal/server"
	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/pgtest"
	"github.com/pglatch/pglatch/internal/test/servertest"
)

func TestFactorsOutliveARotationOfTheSecret(t *testing.T) {
	t.Parallel()
	const newer = "a newer secret for tests that is long enough to be accepted"
	s := newSite(t)
	owner := s.signedIn()
	a, neighbour := s.enrol(owner), s.neighbour()
	setPIN(owner)
	setPIN(neighbour)
	unconfirmed := s.beginTOTP(neighbour)
	restart := func(secret string) {
		s.Stop()
		s.Start(func(c *server.Config) { c.Secret = secret })
	}
	works := func() {
		browser := s.Browser()
		step(browser, "totp", s.pending(), a.unspent()).Expect(200, "")
		tryPIN(browser, rightPIN).Expect(200, "")
	}

	restart(newer)
	s.step("totp", s.pending(), a.unspent()).Expect(503, "UNAVAILABLE")
	check.Equal(t, "the log names the fix", strings.Contains(s.String(), "add that secret back"), true)

	restart(newer + "," + servertest.Secret)
	works()
	servertest.Eventually(t, "the factors to be resealed", func() bool { return strings.Contains(s.String(), `"resealed":4`) })

	restart(newer)
	works()
	tryPIN(neighbour.At(s.Server), rightPIN).Expect(200, "") // It was never used under both secrets.
	neighbour.At(s.Server).Post("/totp/confirm", object{"code": unconfirmed.code(0)}).Expect(200, "")
	s.step("recovery", s.pending(), a.recoveryCodes[0]).Expect(200, "")
}

func TestNoSecretIsStoredOrLoggedInTheClear(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	owner := s.signedIn()
	a := s.enrol(owner)
	setPIN(owner)
	code, spent := a.code(1), s.pending()
	s.step("totp", spent, code).Expect(200, "")
	s.step("recovery", s.pending(), a.recoveryCodes[0]).Expect(200, "")
	tryPIN(owner, wrongPIN).Expect(401, "INVALID_PIN")
	secrets := []string{
		right, spent, s.pending(), tryPIN(owner, rightPIN).Text("accessToken"), owner.Cookie(sessionCookie),
		s.challenge().Challenge, s.registration(owner).Challenge,
	}
	for _, text := range append(a.recoveryCodes, a.secret, s.beginTOTP(owner).secret) {
		plain := strings.ReplaceAll(text, "-", "")
		raw, err := base32.StdEncoding.DecodeString(strings.ToUpper(plain))
		if err != nil {
			t.Fatal(err)
		}
		secrets = append(secrets, text, plain, string(raw))
	}

	dump, err := exec.CommandContext(t.Context(), pgtest.Need(t, "pg_dump"), "--data-only", s.DB.URL(pgtest.Owner)).Output()
	if err != nil {
		t.Fatalf("pg_dump: %v", err)
	}
	for place, text := range map[string]string{"database": string(dump), "log": s.String()} {
		check.Equal(t, "the "+place+" has Bob's email", strings.Contains(text, bob), true)
		for _, secret := range secrets {
			if strings.Contains(text, secret) || strings.Contains(text, hex.EncodeToString([]byte(secret))) {
				t.Errorf("the %s has %q", place, secret)
			}
		}
		// Six digits turn up by chance inside a hash or a time, so these count only when they stand alone.
		digits := regexp.MustCompile(`[^\w.+/](` + strings.Join([]string{rightPIN, wrongPIN, a.firstCode, code}, "|") + `)\b`)
		check.Equal(t, "a PIN or code in the "+place, digits.FindString(text), "")
	}

	result, err := password.Verify(pgtest.Value[string](s.DB, pgtest.Owner, "SELECT pin_hash FROM latch.factors WHERE kind = 'pin'"), rightPIN)
	if err != nil || result.Match {
		t.Errorf("the PIN's hash must need its pepper: got %+v, %v", result, err)
	}
}
