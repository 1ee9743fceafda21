package importer_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/pglatch/pglatch/internal/cli/importer"
	"github.com/pglatch/pglatch/internal/test/pgtest"
)

const statesHeader = "email\tpassword\tbanned\tmfa_enabled\temail_verified\n"

func withStates(rows ...string) *strings.Reader {
	return strings.NewReader(statesHeader + strings.NewReplacer(" ", "\t", "HASH", hash).Replace(strings.Join(rows, "\n")))
}

func expectStates(t *testing.T, db *pgtest.DB, want ...string) {
	t.Helper()
	got := pgtest.Values[string](db, pgtest.Owner, `SELECT concat_ws(' ', email, CASE WHEN password_hash IS NOT NULL THEN 'password' END,
		CASE WHEN disabled_at IS NOT NULL THEN 'disabled' END, CASE WHEN latch._awaits_reset(a) THEN 'reset' END)
		FROM latch.accounts a ORDER BY email`)
	if !slices.Equal(got, want) {
		t.Errorf("the accounts are %q, want %q", got, want)
	}
}

func TestEachChoiceIsCarriedOut(t *testing.T) {
	t.Parallel()
	const active, banned = "a@x.test password", "b@x.test password disabled"
	for _, c := range []struct {
		factor, unconfirmed importer.Choice
		want                []string
	}{
		{"", importer.Allow, nil},
		{importer.Allow, "", nil},
		{importer.Disable, importer.Reset, []string{active, banned, "f@x.test password disabled", "u@x.test reset"}},
		{importer.Reset, importer.Skip, []string{active, banned, "f@x.test reset"}},
		{importer.Skip, importer.Allow, []string{active, banned, "u@x.test password"}},
		{importer.Allow, importer.Disable, []string{active, banned, "f@x.test password", "u@x.test password disabled"}},
	} {
		db := pgtest.New(t)
		s, _, err := load(t, db, withStates("a@x.test HASH 0 0 1", "b@x.test HASH 1 0 1", "f@x.test HASH 0 1 1", "u@x.test HASH 0 0 0"),
			importer.Options{SecondFactor: c.factor, Unconfirmed: c.unconfirmed, SkipInvalid: true})
		if err != nil || s.Refused != (c.want == nil) || s.SecondFactor.Rows != 1 || s.Unconfirmed.Rows != 1 || s.New+s.LeftOut != 4 {
			t.Errorf("%q and %q: got %+v, %v", c.factor, c.unconfirmed, s, err)
		}
		expectStates(t, db, c.want...)
	}
}

func TestSkippingBadRowsNeverLosesAState(t *testing.T) {
	t.Parallel()
	db := pgtest.New(t)
	options := importer.Options{SkipInvalid: true, SecondFactor: importer.Skip}
	for second, naming := range map[string]string{
		"b@x.test HASH maybe 0 1": `line 3: the value in column "banned"`,
		"A@x.test HASH 1 0 1":     "repeats the email of line 2",
		"A@x.test HASH 0 1 1":     "repeats the email of line 2",
	} {
		if _, _, err := load(t, db, withStates("a@x.test HASH 0 0 1", second), options); err == nil || !strings.Contains(err.Error(), naming) {
			t.Errorf("%q: got %v, want an error that names %q", second, err, naming)
		}
	}
	if _, _, err := load(t, db, withStates("a@x.test HASH 0 1 1", "A@x.test HASH 0 0 1"), options); err == nil || !strings.Contains(err.Error(), "another state") {
		t.Errorf("a second row for someone who was left out: got %v", err)
	}
	expectStates(t, db)
}

func TestAFaultThatAFlagMendsIsReportedOnce(t *testing.T) {
	t.Parallel()
	db := pgtest.New(t)
	rows := "a@x.test\t\nb@x.test\tNULL\nc@x.test\t\\N\nd@x.test\t$P$B" + strings.Repeat("x", 30) + "\ne@x.test\t$wp$2y$10$" + strings.Repeat("x", 53)
	s, faults := mustLoad(t, db, rows, importer.Options{})
	if !s.Refused || s.Invalid != 5 || len(faults) != 2 || !strings.Contains(faults[2], "--allow-empty-hash") || !strings.Contains(faults[2], "3 rows") ||
		!strings.Contains(faults[5], "WordPress") || !strings.Contains(faults[5], "--drop-unsupported-hashes") {
		t.Errorf("got %+v with %v", s, faults)
	}
	mustLoad(t, db, rows, importer.Options{AllowEmptyHash: true, SkipInvalid: true})
	expectStates(t, db, "a@x.test", "b@x.test", "c@x.test")
	mustLoad(t, db, rows, importer.Options{AllowEmptyHash: true, DropUnsupportedHashes: true})
	expectStates(t, db, "a@x.test", "b@x.test", "c@x.test", "d@x.test", "e@x.test")
}
