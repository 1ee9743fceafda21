package faults

import (
	"encoding/json"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/pquerna/otp/totp"

	"github.com/pglatch/pglatch/internal/credential/breach"
	"github.com/pglatch/pglatch/internal/server"
	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/mailtest"
	"github.com/pglatch/pglatch/internal/test/pgtest"
	"github.com/pglatch/pglatch/internal/test/servertest"
)

type object = map[string]any

// Without prepared statements pgx encodes each parameter by its Go type alone, so this journey passes every type
// that the server uses: text, booleans, integers, UUIDs, addresses, bytes, arrays and nulls.
func TestAnAccountsLifeThroughAPooler(t *testing.T) {
	t.Parallel()
	const pin = "804716"
	db, mail := pgtest.New(t), mailtest.Dir(t)
	db.WaitLongForLocks()
	address := db.StartPooler(pgtest.Server, 2) + execMode
	pooled := func(c *server.Config) { c.DatabaseURL, c.MailDir = address, mail.Path }
	s := servertest.Start(t, db, pooled)

	laptop := s.Browser()
	laptop.Post("/register", object{"email": bob}).Expect(202, "")
	laptop.Post("/password/set", object{"token": mail.Await(bob, 1).Token(), "password": right}).Expect(204, "")
	laptop.Login(bob, right).Expect(200, "")

	servertest.Together(12, func(int) { s.Browser().Login(bob, wrong) })
	check.Equal(t, "compared: the sign-in and five guesses", s.Compared(), 6)
	phone := s.Browser()
	phone.Login(bob, right).Expect(401, "INVALID_CREDENTIALS")
	laptop.Login(bob, right).Expect(200, "")
	servertest.Eventually(t, "the alert", func() bool { return strings.Contains(s.String(), `"kind":"guessing"`) })
	phone.Post("/unlock", object{"token": mail.Await(bob, 2).Token()}).Expect(204, "")
	phone.Login(bob, right).Expect(200, "")

	var listed struct{ Sessions []struct{ ID string } }
	check.NoError(t, json.Unmarshal(laptop.Get("/sessions").Expect(200, "").Body, &listed))
	check.Equal(t, "sessions", len(listed.Sessions), 2)
	laptop.Post("/sessions/remove", object{"allOthers": true, "password": right}).Expect(204, "")
	phone.Get("/me").Expect(401, "UNAUTHENTICATED")

	laptop.Post("/pin", object{"pin": pin, "password": right}).Expect(204, "")
	laptop.Post("/pin/verify", object{"pin": "111222"}).Expect(401, "INVALID_PIN")
	laptop.Post("/pin/verify", object{"pin": pin}).Expect(200, "")
	laptop.Post("/webauthn/register/options", object{"password": right}).Expect(200, "")
	phone.Get("/webauthn/login/options").Expect(200, "")

	secret := laptop.Post("/totp/enroll", object{"password": right}).Expect(200, "").Text("secret")
	code := func(ahead time.Duration) string {
		code, err := totp.GenerateCode(secret, time.Now().Add(ahead))
		check.NoError(t, err)
		return code
	}
	var enrolled struct{ RecoveryCodes []string }
	check.NoError(t, json.Unmarshal(laptop.Post("/totp/confirm", object{"code": code(0)}).Expect(200, "").Body, &enrolled))
	secondStep := func(method, code string) {
		pending := phone.Login(bob, right).Expect(403, "SECOND_FACTOR_REQUIRED").Text("pendingToken")
		phone.Post("/login/"+method, object{"pendingToken": pending, "code": code}).Expect(200, "")
	}
	secondStep("totp", code(30*time.Second))
	secondStep("recovery", enrolled.RecoveryCodes[0])
	s.Stop()
	expectNoErrors(t, s)

	// A second server meets the connections that the first has used. It prunes, and reseals under a new secret.
	db.Elapse(400 * 24 * time.Hour)
	if db.Count("latch.sessions") == 0 || db.Count("latch.attempt_log") == 0 {
		t.Fatal("there is nothing to prune")
	}
	s = servertest.Start(t, db, pooled, func(c *server.Config) { c.Secret = "the next " + servertest.Secret + "," + servertest.Secret })
	servertest.Eventually(t, "pruning", func() bool { return db.Count("latch.sessions")+db.Count("latch.attempt_log") == 0 })
	servertest.Eventually(t, "resealing", func() bool { return strings.Contains(s.String(), `"resealed":`) })
	if strings.Contains(s.String(), `"resealed":0`) {
		t.Error("nothing was resealed")
	}
	expectNoErrors(t, s)
}

func expectNoErrors(t *testing.T, s *servertest.Server) {
	t.Helper()
	for line := range strings.Lines(s.String()) {
		if strings.Contains(line, `"error"`) {
			t.Errorf("the server logged: %s", line)
		}
	}
}

func TestWithoutTheSettingEachErrorNamesIt(t *testing.T) {
	t.Parallel()
	const fix = "default_query_exec_mode=exec"
	db := pgtest.New(t)
	address := db.StartPooler(pgtest.Server, 1)
	// Since 1.21 PgBouncer can carry prepared statements, which it renames.
	conn, err := pgx.Connect(t.Context(), address)
	check.NoError(t, err)
	defer conn.Close(t.Context())
	_, err = conn.Prepare(t.Context(), "probe", "SELECT 1")
	check.NoError(t, err)
	if _, err := conn.PgConn().Exec(t.Context(), "EXECUTE probe").ReadAll(); err != nil {
		pgtest.Skip(t, "this PgBouncer carries prepared statements")
	}

	s := servertest.Start(t, db, func(c *server.Config) { c.DatabaseURL = address })
	servertest.Eventually(t, "the log to name the fix", func() bool {
		servertest.Together(8, func(int) { s.Browser().Get("/readyz") })
		return strings.Contains(s.String(), fix)
	})

	_, err = server.New(t.Context(), server.Config{
		Listen: "127.0.0.1:0", DatabaseURL: address, Secret: servertest.Secret, BreachSource: breach.Off, Log: slog.New(slog.DiscardHandler),
	})
	if pgtest.SQLState(err) != "42P05" || !strings.Contains(err.Error(), fix) {
		t.Errorf("a second server's start: got %v, want 42P05 and the fix", err)
	}
}
