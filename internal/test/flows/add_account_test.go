package flows

import (
	"strings"
	"testing"

	"github.com/pglatch/pglatch/internal/credential/password"
	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/pgtest"
)

const addAccount = "SELECT latch.add_account(gen_random_uuid() || '@x.test', $1, $2)"

func TestAddAccountTakesWhateverTheImporterDoes(t *testing.T) {
	t.Parallel()
	db := pgtest.New(t)
	hashes := []string{strings.Replace(password.Dummy(), "m=19456,t=2,p=1", "p=01,m=019456,t=2", 1)}
	for _, s := range samples(t) {
		hashes = append(hashes, s.hash)
	}
	for _, hash := range hashes {
		stored, kind := imported(t, hash)
		db.Exec(pgtest.Admin, addAccount, stored, kind)
		db.Exec(pgtest.Admin, addAccount, hash, kind)
	}
	for _, none := range []any{nil, "", "!", "!unusable"} {
		db.Exec(pgtest.Admin, addAccount, none, none)
	}
	check.Equal(t, "accounts without a password", db.Count("latch.accounts WHERE password_hash IS NULL"), 4)
}

func TestAddAccountRefusesWhatIsNoHashAndAKindThatDoesNotFit(t *testing.T) {
	t.Parallel()
	db := pgtest.New(t)
	refused := func(hash string, kind any, cause string) {
		t.Helper()
		_, err := db.Pool(pgtest.Admin).Exec(t.Context(), addAccount, hash, kind)
		if pgtest.SQLState(err) != "22023" || !strings.Contains(err.Error(), cause) || strings.Contains(err.Error(), hash) {
			t.Errorf("%q of kind %v: got %v, want 22023 for %q", hash, kind, err, cause)
		}
	}
	for _, text := range []string{"not-a-hash", "Autumn2024", "imported:", "$2b$12$short", "$argon2id$", strings.Repeat("5f", 32)} {
		refused(text, password.LiveKind, "not a password hash")
	}
	for _, s := range samples(t) {
		stored, kind := imported(t, s.hash)
		for _, other := range []any{nil, "", "argon2id", "bcrypt cost=31", kind + ",x=1"} {
			refused(stored, other, "does not fit")
		}
		if !strings.HasPrefix(kind, "pbkdf2") {
			refused(stored, kind+"0", "does not fit")
		}
	}
	check.Equal(t, "accounts", db.Count("latch.accounts"), 0)
}
