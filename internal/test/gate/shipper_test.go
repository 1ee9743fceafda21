package gate

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/pgtest"
	"github.com/pglatch/pglatch/internal/test/servertest"
)

// shipper follows the log with the query in the manual.
type shipper struct {
	gate
	query   string
	after   any
	shipped []string
}

// newShipper passes arguments in place of the manual's max_rows.
func newShipper(g gate, arguments string) *shipper {
	page, err := os.ReadFile("../../../docs/operations.md")
	check.NoError(g.t, err)
	query := regexp.MustCompile(`SELECT at, [^;]*attempts_after[^;]*`).FindString(string(page))
	query = strings.NewReplacer("'-infinity'", "$1", "max_rows => 1000", arguments).Replace(query)
	return &shipper{gate: g, query: query, after: "-infinity"}
}

// drain ships until there is no more.
func (s *shipper) drain() error {
	for {
		rows, _ := s.Pool(pgtest.Monitor).Query(s.t.Context(), s.query, s.after) // Collecting reports the error.
		batch, err := pgx.CollectRows(rows, pgx.RowToMap)
		if err != nil || len(batch) == 0 {
			return err
		}
		for _, row := range batch {
			s.after = row["at"]
			s.shipped = append(s.shipped, fmt.Sprint(row["login"], " ", row["cleared"], " ", row["repeats"]))
		}
	}
}

func (s *shipper) wantTheWholeLog() {
	s.t.Helper()
	check.NoError(s.t, s.drain())
	logged := pgtest.Values[string](s.DB, pgtest.Monitor, "SELECT login || ' ' || cleared || ' ' || repeats FROM latch.attempts")
	slices.Sort(logged)
	if shipped := slices.Sorted(slices.Values(s.shipped)); !slices.Equal(shipped, logged) {
		s.t.Errorf("shipped %q\n logged %q", shipped, logged)
	}
}

func TestAShipperMissesNoClaimThatCommitsLate(t *testing.T) {
	t.Parallel()
	g := newGate(t)
	s := newShipper(g, "max_rows => 7, min_age => '0'")
	g.WaitLongForLocks()
	held, _ := g.hold(try{login: "held", ip: home})
	g.claim(try{login: "later", ip: away})
	wantMisuse(t, "past an open transaction", s.drain(), "55P03")

	var claims sync.WaitGroup
	for worker := range 4 {
		claims.Go(func() {
			for i := range 30 {
				if _, err := g.Pool(pgtest.App).Exec(t.Context(),
					"SELECT pg_sleep(0.005 * $2::integer) FROM latch.claim_login_attempt($1)", fmt.Sprint(worker, "-", i), worker); err != nil {
					t.Error(err)
				}
			}
		})
	}
	claims.Go(func() {
		servertest.Eventually(t, "later claims", func() bool { return g.Count("latch.attempt_log") > 20 })
		if err := held.Commit(t.Context()); err != nil {
			t.Error(err)
		}
	})
	for g.Count("latch.attempt_log") < 122 && !t.Failed() {
		if err := s.drain(); pgtest.SQLState(err) != "55P03" {
			check.NoError(t, err)
		}
	}
	claims.Wait()
	s.wantTheWholeLog()
}

func TestAShipperGetsFinalRowsAndAllOfOneTime(t *testing.T) {
	t.Parallel()
	g := newGate(t)
	g.SetLoginPolicy("keep_successes = 1")
	s := newShipper(g, "max_rows => 2")
	g.add(addAttempts, "tied", 5, time.Hour)
	slow := g.claim(try{login: "slow", ip: away})
	for range 4 {
		g.signIn(try{login: bob, ip: home})
		check.NoError(t, s.drain())
	}
	check.Equal(t, "rows shipped while others can change", len(s.shipped), 5)
	g.clear(slow)
	g.Exec(pgtest.Owner, "UPDATE latch.attempt_log SET at = at - interval '6 minutes' WHERE login NOT LIKE 'tied%'")
	s.wantTheWholeLog()
}

func TestAShipperReadsByIndexAndRefusesWhatCouldMissARow(t *testing.T) {
	t.Parallel()
	g := newGate(t)
	g.add(addFlood, "old", 5000, time.Hour)
	if read := g.Buffers(pgtest.Monitor, "SELECT * FROM latch.attempts_after('-infinity', 10)"); read > 10 {
		t.Errorf("ten rows took %d buffers", read)
	}
	for _, arguments := range []string{"NULL", "now(), 0", "now(), NULL", "now(), 1, '-1 second'", "now(), 1, NULL"} {
		g.refuses(pgtest.Monitor, "SELECT latch.attempts_after("+arguments+")", "22023")
	}
	g.refuses(pgtest.App, "SELECT latch.attempts_after(now())", "42501")
	_, err := g.begin(pgtest.Monitor, pgx.RepeatableRead).Exec(t.Context(), "SELECT latch.attempts_after(now())")
	wantMisuse(t, "in an earlier snapshot", err, "55000")
}
