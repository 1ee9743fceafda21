package main

import (
	"encoding/base64"
	"fmt"
	"slices"
	"strings"
	"testing"

	"golang.org/x/crypto/argon2"

	"github.com/pglatch/pglatch/internal/credential/password"
	"github.com/pglatch/pglatch/internal/test/pgtest"
	"github.com/pglatch/pglatch/internal/test/servertest"
)

func TestAnExportIsImportedWithTheSameStatesAndPasswords(t *testing.T) {
	t.Parallel()
	from, to := pgtest.New(t), pgtest.New(t)
	// Another system's hash of a password that is not NFC, with the parameters of Latch's own.
	const decomposed, salt = "seven he\u0301rons stand in the weir", "sixteen byte salt"
	encode := base64.RawStdEncoding.EncodeToString
	raw := fmt.Sprintf("$argon2id$v=19$m=19456,t=2,p=1$%s$%s",
		encode([]byte(salt)), encode(argon2.IDKey([]byte(decomposed), []byte(salt), 2, 19456, 1, 32)))
	succeeds(t, as(t, from, pgtest.Admin, "account", "import", "-"), "email\tpassword\nraw@x.test\t"+raw+"\nnone@x.test\t!\n")
	for _, name := range []string{"own", "disabled", "reset", "totp", "passkey"} {
		pgtest.Value[string](from, pgtest.Admin, "SELECT latch.add_account($1, $2, $3)::text", name+"@x.test", password.Hash(decomposed), password.LiveKind)
	}
	if _, err := from.Pool(pgtest.Owner).Exec(t.Context(), `
		SELECT latch.disable_account('disabled@x.test'), latch.force_reset('reset@x.test');
		UPDATE latch.accounts SET passkey_required = true WHERE email = 'passkey@x.test';
		INSERT INTO latch.factors (account_id, last_step, kind, sealed) SELECT id, 0, 'totp', '' FROM latch.accounts WHERE email = 'totp@x.test'`); err != nil {
		t.Fatal(err)
	}

	exported, err := as(t, from, pgtest.Owner, "account", "export", "--reason=moving").Output()
	file := string(exported)
	if err != nil || strings.Count(file, "\n") != 7 || !strings.Contains(file, `"password_hash":"`+raw+`"`) {
		t.Fatalf("%v: %s", err, file)
	}
	if reason := pgtest.Value[string](from, pgtest.Admin, "SELECT reason FROM latch.admin_log WHERE action = 'export_accounts'"); reason != "moving" {
		t.Errorf("the logged reason is %q", reason)
	}
	refuses(t, as(t, to, pgtest.Admin, "account", "import", "-", "--skip-invalid"), file, "2 rows have a second factor")
	succeeds(t, as(t, to, pgtest.Admin, "account", "import", "-", "--second-factor=allow"), file)
	const states = `SELECT (email, password_hash, hash_kind, disabled_at IS NULL, latch._awaits_reset(a))::text FROM latch.accounts a ORDER BY email`
	if got, want := pgtest.Values[string](to, pgtest.Owner, states), pgtest.Values[string](from, pgtest.Owner, states); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}

	s := servertest.Start(t, to)
	s.Browser().Login("own@x.test", decomposed).Expect(200, "")
	s.Browser().Login("raw@x.test", decomposed).Expect(200, "")
	s.Browser().Login("disabled@x.test", decomposed).Expect(401, "INVALID_CREDENTIALS")
}

func TestNoRoleMayExport(t *testing.T) {
	t.Parallel()
	db := pgtest.New(t)
	pgtest.Value[string](db, pgtest.Admin, "SELECT latch.add_account('ada@x.test', $1, $2)::text", password.Hash(passphrase), password.LiveKind)
	for _, role := range []pgtest.Role{pgtest.App, pgtest.Server, pgtest.Monitor, pgtest.Support, pgtest.Admin} {
		if output := refuses(t, as(t, db, role, "account", "export"), "", "connect as the owner"); strings.Contains(output, "argon2") {
			t.Errorf("%s got a hash", role)
		}
		if _, err := db.Pool(role).Exec(t.Context(), "SELECT password_hash FROM latch._exported_accounts"); pgtest.SQLState(err) != "42501" {
			t.Errorf("%s reading the view: got %v", role, err)
		}
	}
}
