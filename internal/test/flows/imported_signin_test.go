package flows

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/unicode/norm"

	"github.com/pglatch/pglatch/internal/credential/password"
	"github.com/pglatch/pglatch/internal/test/pgtest"
	"github.com/pglatch/pglatch/internal/test/servertest"
)

// importAccount imports a sample, and returns its password and what was stored.
func importAccount(t *testing.T, db *pgtest.DB, email, name string) (secret, stored string) {
	t.Helper()
	s := samples(t)[name]
	stored, kind := imported(t, s.hash)
	db.Exec(pgtest.Admin, "SELECT latch.add_account($1, $2, $3)", email, stored, kind)
	return s.secret, stored
}

func storedHash(db *pgtest.DB, email string) string {
	return pgtest.Value[string](db, pgtest.Owner, "SELECT password_hash FROM latch.accounts WHERE email = $1", email)
}

func expectRehashed(t *testing.T, db *pgtest.DB, email, secret string) {
	t.Helper()
	expectVerify(t, storedHash(db, email), norm.NFC.String(secret), password.Result{Match: true})
	if kind := pgtest.Value[string](db, pgtest.Owner, "SELECT hash_kind FROM latch.accounts WHERE email = $1", email); kind != password.LiveKind {
		t.Errorf("%s is of kind %q", email, kind)
	}
}

func TestOnlyTheRightPasswordSignsInAndIsRehashed(t *testing.T) {
	t.Parallel()
	db := pgtest.New(t)
	s := servertest.Start(t, db)
	for _, name := range []string{"django-pbkdf2_sha256", "php-bcrypt", "werkzeug-scrypt", "aspnet-v2", "argon2-live"} {
		email := name + "@x.test"
		secret, stored := importAccount(t, db, email, name)
		s.Browser().Login(email, fresh).Expect(401, "INVALID_CREDENTIALS")
		if storedHash(db, email) != stored {
			t.Errorf("%s: a wrong password changed the hash", name)
		}
		s.Browser().Login(email, secret).Expect(200, "")
		expectRehashed(t, db, email, secret)
		s.Browser().Login(email, secret).Expect(200, "")
	}
}

func TestAPasswordTooLongForBcryptSignsInAndKeepsItsHash(t *testing.T) {
	t.Parallel()
	db := pgtest.New(t)
	secret, stored := importAccount(t, db, bob, "php-bcrypt-long")
	servertest.Start(t, db).Browser().Login(bob, secret).Expect(200, "")
	if storedHash(db, bob) != stored {
		t.Error("the hash changed")
	}
}

// It takes two servers, since one would run the two sign-ins one after the other.
func TestFirstSignInsAtTwoServersBothSucceed(t *testing.T) {
	t.Parallel()
	db := pgtest.New(t)
	secret, _ := importAccount(t, db, bob, "ruby-bcrypt")
	db.WaitLongForLocks()
	servers := []*servertest.Server{servertest.Start(t, db), servertest.Start(t, db)}
	servertest.Together(2, func(i int) { servers[i].Browser().Login(bob, secret).Expect(200, "") })
	expectRehashed(t, db, bob, secret)
}

func TestARehashDoesNotUndoAConcurrentChange(t *testing.T) {
	db := pgtest.New(t)
	secret, _ := importAccount(t, db, bob, "ruby-bcrypt")
	db.WaitLongForLocks()
	s := servertest.Start(t, db)
	changed := password.Hash(fresh)

	change, err := db.Pool(pgtest.Owner).Begin(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = change.Rollback(t.Context()) }()
	// This lets the sign-in read the old hash, but not replace it.
	if _, err := change.Exec(t.Context(), "SELECT FROM latch.accounts FOR SHARE"); err != nil {
		t.Fatal(err)
	}
	reply := make(chan servertest.Reply, 1)
	go func() { reply <- s.Browser().Login(bob, secret) }()
	servertest.Eventually(t, "the old hash to be read", func() bool {
		return pgtest.Value[bool](db, pgtest.Owner, "SELECT EXISTS (SELECT FROM latch.attempt_log WHERE secret_read)")
	})
	if _, err := change.Exec(t.Context(), "SELECT latch._replace_password(a, $1, $2, NULL) FROM latch.accounts a", changed, password.LiveKind); err != nil {
		t.Fatal(err)
	}
	if err := change.Commit(t.Context()); err != nil {
		t.Fatal(err)
	}

	(<-reply).Expect(401, "INVALID_CREDENTIALS")
	if storedHash(db, bob) != changed {
		t.Error("the new password was overwritten")
	}
}

// loggedFloor returns the floor that the server gave last.
func loggedFloor(t *testing.T, s *servertest.Server) (length time.Duration) {
	t.Helper()
	for line := range strings.Lines(s.String()) {
		var entry struct{ Floor string }
		err := json.Unmarshal([]byte(line), &entry)
		if err == nil && entry.Floor != "" {
			length, err = time.ParseDuration(entry.Floor)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	return length
}

func TestTheFloorFollowsTheSlowestHashOnARunningServer(t *testing.T) {
	db := pgtest.New(t)
	s := servertest.Start(t, db, servertest.WithMetrics)
	floor := func() time.Duration {
		return time.Duration(s.Metric("latch_response_floor_seconds") * float64(time.Second)).Round(time.Millisecond)
	}
	// Load stretches the floor only once a password is compared, so until then only the import can raise it.
	servertest.Eventually(t, "the first floor", func() bool { return loggedFloor(t, s) > 0 })
	first := floor()
	secret, _ := importAccount(t, db, bob, slowestSample)
	servertest.Eventually(t, "the floor to rise", func() bool { return floor() > first })

	raised, started := floor(), time.Now()
	s.Browser().Login("nobody@x.test", fresh).Expect(401, "INVALID_CREDENTIALS")
	if took, logged := time.Since(started), loggedFloor(t, s); took < raised || logged < raised {
		t.Errorf("an unknown email failed after %s and the log gives %s, want at least %s", took, logged, raised)
	}

	s.Browser().Login(bob, secret).Expect(200, "")
	servertest.Eventually(t, "the floor to fall", func() bool { return floor() < raised })
}
