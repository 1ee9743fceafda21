package gate

import (
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/pgtest"
)

// addFlood logs one failure at each of $2 logins named after $1, from 5,000 addresses, in the second that ended $3 ago.
const addFlood = `
INSERT INTO latch.attempt_log (id, at, xact, policy, login, login_key, client_ip, device_id, outcome, compared, latched)
SELECT md5($1::text || n)::uuid, now() - $3::interval - interval '10 microseconds' * ($2::integer - n), '1', 'login',
       $1 || n, $1 || n, inet '10.0.0.0' + n % 5000, 0, 'compare', true, false
FROM generate_series(1, $2::integer) n`

func TestAFloodIsReadFromItsNewestAttemptsAndFromSummaries(t *testing.T) {
	t.Parallel()
	g := newGate(t)
	g.claimTimes(10, try{login: bob, ip: away})
	g.Elapse(2 * time.Minute)
	g.add(addFlood, "first", 21_000, time.Minute)
	g.shows(alerts, "(stuffing,login,,20000,20000,5000)")

	reads := []string{"TABLE latch.alerts", "TABLE latch.under_attack", "SELECT latch.server_health()"}
	var before []int
	for _, read := range reads {
		before = append(before, g.Buffers(pgtest.Monitor, read))
	}
	g.add(addFlood, "second", 21_000, 30*time.Second)
	for i, read := range reads {
		if after := g.Buffers(pgtest.Monitor, read); after > before[i]*11/10 {
			t.Errorf("%s read %d buffers, and %d once the flood had doubled", read, before[i], after)
		}
	}

	g.pruneLoop("prune", func(int) {})
	const whole = "(stuffing,login,,42010,42001,5001)"
	g.shows(alerts, "(guessing,login,bob@x.test,10,1,1)", whole)

	g.claimTimes(10, try{login: "fresh", ip: home})
	g.Exec(pgtest.Admin, "SELECT latch.forget_login($1)", bob)
	g.shows(alerts, "(guessing,login,fresh,10,1,1)", whole)

	g.SetLoginPolicy("stuffing_logins = 50000")
	g.shows("SELECT kind FROM latch.alerts", "(guessing)")
	g.SetLoginPolicy("stuffing_logins = 20")
	g.Elapse(15 * time.Minute)
	g.shows(alerts)
	g.pruneLoop("prune", func(int) {})
	check.Equal(t, "counts left", g.Count("latch.alert_counts"), 0)
}

func TestLockedLoginsAreEstimatedFromABoundedSample(t *testing.T) {
	t.Parallel()
	g := newGate(t)
	// Nearly empty pages make a large table from few rows.
	g.Exec(pgtest.Owner, "ALTER TABLE latch.budgets SET (fillfactor = 10)")
	g.Exec(pgtest.Owner, `
		INSERT INTO latch.budgets (login_key, policy, device_id, spellings, failures, streak, last_failure_at, locked_until)
		SELECT n, 'login', 0, ARRAY[ROW(repeat('x', 400), 5, 5, now())::latch.spelling_failures], 5, 5, now(),
		       CASE WHEN n % 2 = 0 THEN now() + interval '1 hour' END
		FROM generate_series(1, 8000) n`)
	var locked int
	read := g.Buffers(pgtest.Server, "SELECT (latch.server_health() #>> '{locked_logins,0,count}')::integer", &locked)
	if pages := g.pages("latch.budgets"); pages < 8000 || read > 4500 || locked < 3700 || locked > 4300 {
		t.Errorf("read %d buffers of %d pages, and counted %d of 4000 locks", read, pages, locked)
	}
}

func TestAttemptTotalsOutliveTheLogAndItsSummaries(t *testing.T) {
	t.Parallel()
	g := newGate(t)
	const totals = `SELECT succeeded, failed, refused FROM jsonb_to_recordset(latch.server_health() -> 'attempts')
		AS t (policy text, succeeded int, failed int, refused int) WHERE policy = 'login'`
	g.signIn(try{login: "ada", ip: home})
	g.claimTimes(7, try{login: bob, ip: away})
	for _, passing := range []time.Duration{time.Minute, 10 * time.Minute, 500 * day} {
		g.Elapse(passing)
		g.shows(totals, "(1,5,2)")
		g.pruneLoop("prune", func(int) {})
		g.shows(totals, "(1,5,2)")
	}
	check.Equal(t, "rows left", g.Count("latch.attempt_log")+g.Count("latch.activity_minutes"), 0)

	g.fail(1, try{login: bob, ip: away})
	g.Elapse(10 * time.Minute)
	g.pruneLoop("prune", func(int) {})
	g.shows(totals, "(1,6,2)")
}

func TestRecordingManyGuessedLoginsDoesNotReadEachEpisodeForEach(t *testing.T) {
	t.Parallel()
	g := newGate(t)
	g.SetLoginPolicy("guessing_failures = 1")
	g.add(addFlood, "guessed", 500, time.Minute)
	tx := g.begin(pgtest.App, pgx.ReadCommitted)
	_, err := tx.Exec(t.Context(), "SELECT latch.prune()")
	check.NoError(t, err)
	var read int
	check.NoError(t, tx.QueryRow(t.Context(), `
		SELECT sum(pg_stat_get_xact_tuples_returned(indexrelid))::bigint FROM pg_index
		WHERE indrelid = 'latch.attack_log'::regclass`).Scan(&read))
	check.NoError(t, tx.Commit(t.Context()))
	if episodes := g.Count("latch.attacks WHERE kind = 'guessing'"); episodes != 500 || read > 10*episodes {
		t.Errorf("recording %d episodes read %d index entries", episodes, read)
	}
}

func TestADiagnosisReadsABoundedPartOfAFloodsAddresses(t *testing.T) {
	t.Parallel()
	g := newGate(t)
	const addAddresses = `
		INSERT INTO latch.quotas (login_key, network, policy, device_id, opened_at, used)
		SELECT '', $1::inet + n, 'login', 0, now(), 1 FROM generate_series(1, 12000) n`
	const diagnosis = "SELECT count(*) FROM latch.diagnose_login('ada')"
	g.Exec(pgtest.Owner, addAddresses, "10.1.0.0")
	g.diagnoses(pgtest.Support, "ada", ":none :address_unchecked :nothing_tried")
	before := g.Buffers(pgtest.Support, diagnosis)
	g.Exec(pgtest.Owner, addAddresses, "10.2.0.0")
	if after := g.Buffers(pgtest.Support, diagnosis); after > before*11/10 {
		t.Errorf("read %d buffers, and %d once the addresses had doubled", before, after)
	}
}

func TestAlertsLookUpOnlySomeOfManyGuessedLogins(t *testing.T) {
	t.Parallel()
	g := newGate(t)
	g.signIn(try{login: "ada", ip: home})
	g.Elapse(time.Hour)
	g.add(addFlood, "same", 20_000, time.Second)
	const health = "SELECT latch.server_health()"
	before := g.Buffers(pgtest.Monitor, health)
	g.Exec(pgtest.Owner, "UPDATE latch.attempt_log SET login_key = 'guessed' || substr(login, 5)::integer % 1999 WHERE login <> 'ada'")
	g.claimTimes(10, try{login: "ada", ip: home})
	if after := g.Buffers(pgtest.Monitor, health); after > 10*before {
		t.Errorf("read %d buffers, and %d once 1,999 logins had ten failures each", before, after)
	}
	g.shows(allStale, "(ada,"+home+"/32)")
}
