package importer_test

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	queries "github.com/pglatch/pglatch/db"
	"github.com/pglatch/pglatch/internal/auth/floor"
	"github.com/pglatch/pglatch/internal/cli/accountfile"
	"github.com/pglatch/pglatch/internal/cli/importer"
	"github.com/pglatch/pglatch/internal/credential/password"
	"github.com/pglatch/pglatch/internal/test/pgtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

const header = "email\tpassword\n"

var hash = password.Hash("seven herons stand in the weir")

func line(email string) string { return email + "\t" + hash + "\n" }

// fullBatch is the lines of user0@x.test and onwards.
func fullBatch() string {
	var text strings.Builder
	for i := range importer.BatchRows {
		text.WriteString(line(fmt.Sprintf("user%d@x.test", i)))
	}
	return text.String()
}

func load(t *testing.T, db *pgtest.DB, input io.Reader, options importer.Options) (importer.Summary, map[int]string, error) {
	faults := map[int]string{}
	options.Report = func(line int, fault error) { faults[line] = fault.Error() }
	summary, err := importer.Run(t.Context(), db.Pool(pgtest.Admin), accountfile.New(input, accountfile.Columns{}), options)
	return summary, faults, err
}

func mustLoad(t *testing.T, db *pgtest.DB, rows string, options importer.Options) (importer.Summary, map[int]string) {
	t.Helper()
	summary, faults, err := load(t, db, strings.NewReader(header+rows), options)
	if err != nil {
		t.Fatal(err)
	}
	return summary, faults
}

func expectStored(t *testing.T, db *pgtest.DB, accounts int, logged ...int) {
	t.Helper()
	if got := pgtest.Value[int](db, pgtest.Owner, "SELECT count(*) FROM latch.accounts"); got != accounts {
		t.Errorf("there are %d accounts, want %d", got, accounts)
	}
	got := pgtest.Values[int](db, pgtest.Admin,
		"SELECT (detail ->> 'accounts')::integer FROM latch.admin_log WHERE action = 'import_accounts' ORDER BY at")
	if !slices.Equal(got, logged) {
		t.Errorf("admin_log has imports of %v, want %v", got, logged)
	}
}

func TestEveryWayOfRunningFindsTheSameFaults(t *testing.T) {
	t.Parallel()
	db := pgtest.New(t)
	const first, good = importer.BatchRows + 2, importer.BatchRows + 2
	rows, want := fullBatch(), map[int]string{}
	for i, c := range []struct{ row, naming string }{
		{line("ＵSER0@x.test"), "line 2"},
		{line("ada@x.test"), ""},
		{"ADA@x.test\t!\n", fmt.Sprint("line ", first+1)},
		{"unusable@x.test\t!" + strings.Repeat("r", 40) + "\n", ""},
		{line("nobody"), "not one address"},
		{line(strings.Repeat("a", 3000) + "@x.test"), "not one address"},
		{line(hash), "not one address"},
		{"empty@x.test\t\n", "empty"},
		{"plain@x.test\thunter2\n", "plain-text"},
		{"costly@x.test\t" + strings.Replace(hash, "t=2", "t=99999", 1) + "\n", "cost"},
	} {
		if rows += c.row; c.naming != "" {
			want[first+i] = c.naming
		}
	}
	run := func(options importer.Options) importer.Summary {
		t.Helper()
		summary, faults := mustLoad(t, db, rows, options)
		if !maps.EqualFunc(faults, want, strings.Contains) || summary.Invalid != len(want) || summary.Refused == options.SkipInvalid {
			t.Errorf("%+v: got %+v with %v, want %v", options, summary, faults, want)
		}
		if text := fmt.Sprint(faults); strings.Contains(text, hash[len(hash)-20:]) || strings.Contains(text, "hunter2") {
			t.Errorf("a secret is quoted: %s", text)
		}
		return summary
	}

	run(importer.Options{})
	dry := run(importer.Options{SkipInvalid: true, DryRun: true})
	expectStored(t, db, 0)
	for _, s := range []importer.Summary{dry, run(importer.Options{SkipInvalid: true})} {
		if s.New != good || s.Passwordless != 1 || s.Existing != 0 || !s.Kinds[password.LiveKind] {
			t.Errorf("the first run gives %+v", s)
		}
	}
	for _, dryRun := range []bool{true, false} {
		if s := run(importer.Options{SkipInvalid: true, DryRun: dryRun}); s.New != 0 || s.Existing != good {
			t.Errorf("a second run gives %+v", s)
		}
	}
	expectStored(t, db, good, good)
	bare := pgtest.Values[string](db, pgtest.Owner, "SELECT email FROM latch.accounts WHERE password_hash IS NULL")
	if !slices.Equal(bare, []string{"unusable@x.test"}) {
		t.Errorf("the accounts without a password are %v", bare)
	}
}

func TestAnExistingAccountIsLeftAlone(t *testing.T) {
	t.Parallel()
	db := pgtest.New(t)
	mustLoad(t, db, line("Ada@x.test"), importer.Options{})
	if s, _ := mustLoad(t, db, "ada@x.test\t!\nbob@x.test\t!\n", importer.Options{}); s.New != 1 || s.Existing != 1 || s.Refused {
		t.Errorf("got %+v", s)
	}
	stored := pgtest.Value[string](db, pgtest.Owner, "SELECT password_hash FROM latch.accounts WHERE email = 'Ada@x.test'")
	if !strings.HasSuffix(stored, hash) {
		t.Error("the hash changed")
	}
	expectStored(t, db, 2, 1, 1)
}

func TestAFileInDoubtImportsNothingEvenWhenSkipping(t *testing.T) {
	t.Parallel()
	db := pgtest.New(t)
	var manyKinds string
	for i := range importer.MaxKinds {
		manyKinds += strings.Replace(line(fmt.Sprintf("kind%d@x.test", i)), "m=19456", fmt.Sprint("m=", 1024+i), 1)
	}
	for naming, ending := range map[string]string{"quote": "a@x.test\t\"open\nb@x.test\t!\n", "kinds": manyKinds} {
		_, _, err := load(t, db, strings.NewReader(header+fullBatch()+ending), importer.Options{SkipInvalid: true})
		if err == nil || !strings.Contains(err.Error(), naming) {
			t.Errorf("got %v, want an error that names %q", err, naming)
		}
	}
	expectStored(t, db, 0)
}

// pause is an empty reader that runs when the text before it has been used.
type pause func()

func (p pause) Read([]byte) (int, error) {
	p()
	return 0, io.EOF
}

func TestSignInsGoOnAndEarlierGuessesAreDropped(t *testing.T) {
	t.Parallel()
	db := pgtest.New(t)
	mustLoad(t, db, line("user1@x.test"), importer.Options{})
	guess := func(email string) bool {
		return pgtest.Value[bool](db, pgtest.Server, "SELECT compare FROM latch.claim_password_attempt($1, '192.0.2.1', '{}')", email)
	}
	emails := []string{"user0@x.test", "user1@x.test", "stranger@x.test"}
	for _, email := range emails {
		guess(email)
	}
	// A claim that waited for the import would fail on its lock timeout.
	meanwhile := pause(func() {
		if !pgtest.Value[bool](db, pgtest.Superuser, `SELECT EXISTS (SELECT FROM pg_locks
			JOIN pg_database d ON d.oid = database AND datname = current_database()
			WHERE relation = 'latch.admin_actions'::regclass AND mode = 'RowExclusiveLock')`) {
			t.Error("the first batch has not been written yet")
		}
		for _, email := range emails {
			for range 9 {
				guess(email)
			}
		}
	})
	if _, _, err := load(t, db, io.MultiReader(strings.NewReader(header+fullBatch()), meanwhile), importer.Options{}); err != nil {
		t.Fatal(err)
	}
	for i, email := range emails {
		if compared := guess(email); compared != (i == 0) {
			t.Errorf("%s: compared is %v, but only the new account starts afresh", email, compared)
		}
	}
}

func TestTheFunctionRefusesMisuse(t *testing.T) {
	t.Parallel()
	db := pgtest.New(t)
	for _, c := range []struct {
		role             pgtest.Role
		arguments, state string
	}{
		{pgtest.Server, "'{a@x.test}', '{h}', '{k}', '{f}', '{f}', false, true", "42501"},
		{pgtest.Admin, "'{a@x.test}', '{}', '{k}', '{f}', '{f}', false, true", "22023"},
		{pgtest.Admin, "'{a@x.test}', '{h}', '{k}', '{f}', '{f}', NULL, true", "22023"},
	} {
		if _, err := db.Pool(c.role).Exec(t.Context(), "SELECT latch.import_accounts_with_states("+c.arguments+")"); pgtest.SQLState(err) != c.state {
			t.Errorf("%s as %s: got %v, want %s", c.arguments, c.role, err, c.state)
		}
	}
}

func TestAStateMustBeGivenForEveryEmail(t *testing.T) {
	t.Parallel()
	db := pgtest.New(t)
	for _, states := range []string{"'{}', '{f}'", "'{f}', '{NULL}'", "NULL, '{f}'"} {
		_, err := db.Pool(pgtest.Admin).Exec(t.Context(), "SELECT latch.import_accounts_with_states('{a@x.test}', '{h}', '{k}', "+states+", false, true)")
		if pgtest.SQLState(err) != "22023" {
			t.Errorf("%s: got %v", states, err)
		}
	}
}

func TestTheQueryMakesActiveAccounts(t *testing.T) {
	t.Parallel()
	db := pgtest.New(t)
	rows, err := queries.New(db.Pool(pgtest.Admin)).ImportAccountsWithStates(t.Context(), queries.ImportAccountsWithStatesParams{
		Disabled: []bool{false}, MustReset: []bool{false},
		Emails: []string{"Ada@x.test"}, PasswordHashes: []string{hash}, HashKinds: []string{password.LiveKind}, LastBatch: true,
	})
	if err != nil || !slices.Equal(rows, []queries.ImportAccountsWithStatesRow{{FoldedEmail: "ada@x.test", IsNew: true}}) {
		t.Fatalf("got %v, %v", rows, err)
	}
	expectStates(t, db, "Ada@x.test password")
}

func TestTheCostIsThatOfTheSlowestKind(t *testing.T) {
	times := map[string]time.Duration{"fast": time.Millisecond, password.LiveKind: 30 * time.Millisecond, "slow": time.Second}
	measure := func(kind string) (time.Duration, error) { return times[kind], nil }
	for want, kinds := range map[string]map[string]bool{"slow": {"fast": true, "slow": true}, password.LiveKind: {"fast": true}} {
		cost, err := importer.Slowest(t.Context(), kinds, measure)
		if err != nil || cost != (importer.Cost{Kind: want, Compare: times[want], Floor: floor.For(times[want])}) {
			t.Errorf("got %+v, %v; want %s", cost, err, want)
		}
	}
}
