package importer_test

import (
	"fmt"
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
		"A@x.test HASH 1 0 1": "repeats the email of line 2",
		"A@x.test HASH 0 1 1": "repeats the email of line 2",
		"A@x.test NULL 1 0 1": "repeats the email of line 2",
	} {
		if _, _, err := load(t, db, withStates("a@x.test HASH 0 0 1", second), options); err == nil || !strings.Contains(err.Error(), naming) {
			t.Errorf("%q: got %v, want an error that names %q", second, err, naming)
		}
	}
	for _, first := range []string{"a@x.test HASH 0 1 1", "a@x.test NULL 1 0 1"} {
		if _, _, err := load(t, db, withStates(first, "A@x.test HASH 0 0 1"), options); err == nil || !strings.Contains(err.Error(), "another state") {
			t.Errorf("a second row after %q, which is left out: got %v", first, err)
		}
	}
	if s, _, err := load(t, db, withStates("a@x.test HASH 0 0 1", "b@x.test HASH maybe 0 1"), options); err != nil || !s.Refused || !strings.Contains(s.Questions, "line 3") {
		t.Errorf("a state that cannot be read: got %+v, %v", s, err)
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

func TestADeletedRowGivesWayToTheLiveOne(t *testing.T) {
	t.Parallel()
	db := pgtest.New(t)
	text := "email\tpassword\tdeleted\nA@x.test\t!\t1\nb@x.test\t" + hash + "\t0\nB@x.test\t!\t1\n"
	for i := range importer.BatchRows { // More than memory holds.
		text += fmt.Sprintf("gone%d@x.test\t%s\t1\n", i, hash)
	}
	s, faults, err := load(t, db, strings.NewReader(text+"a@x.test\t"+hash+"\t0\n"), importer.Options{})
	if err != nil || s.Refused || s.LeftOut != 2 || s.Disabled != importer.BatchRows || s.Passwordless != 0 {
		t.Fatalf("got %+v with %v, %v", s, faults, err)
	}
	db.Exec(pgtest.Owner, "DELETE FROM latch.accounts WHERE email LIKE 'gone%' AND email <> 'gone0@x.test'")
	expectStates(t, db, "a@x.test password", "b@x.test password", "gone0@x.test password disabled")
}

func TestASecondRunBringsBackNeitherAnOldEmailNorAnErasedPerson(t *testing.T) {
	t.Parallel()
	db := pgtest.New(t)
	rows := line("a@x.test") + line("b@x.test")
	mustLoad(t, db, rows, importer.Options{})
	db.Exec(pgtest.Admin, "SELECT latch.set_email('a@x.test', 'new@x.test')")
	if s, _ := mustLoad(t, db, rows, importer.Options{}); s.Refused || s.New != 0 {
		t.Errorf("after a change of email: got %+v", s)
	}
	db.Exec(pgtest.Admin, "SELECT latch.remove_account('b@x.test')")
	if s, _ := mustLoad(t, db, rows, importer.Options{SkipInvalid: true}); !s.Refused || s.Erasures != 1 {
		t.Errorf("after an erasure: got %+v", s)
	}
	mustLoad(t, db, line("other@x.test"), importer.Options{})
	mustLoad(t, db, line("a@x.test")+line("late@x.test"), importer.Options{AllowErased: true})
	expectStates(t, db, "late@x.test password", "new@x.test password", "other@x.test password")
}

func TestHashesOfKeycloakAndFirebaseCanBeDropped(t *testing.T) {
	t.Parallel()
	db := pgtest.New(t)
	text := `{"email":"a@x.test","credentials":[{"type":"password","secretData":"{\"value\":\"AA==\"}"}]}` + "\n" +
		`{"localId":"1","email":"b@x.test","passwordHash":"` + strings.Repeat("Abcdefg-", 11) + `"}`
	if _, faults, err := load(t, db, strings.NewReader(text), importer.Options{DropUnsupportedHashes: true}); err != nil || len(faults) > 0 {
		t.Errorf("got %v, %v", faults, err)
	}
	expectStates(t, db, "a@x.test", "b@x.test")
}
