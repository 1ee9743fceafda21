package gate

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/pglatch/pglatch/db"
	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/pgtest"
)

const (
	allActivity = "SELECT sum(succeeded), sum(failed), sum(refused) FROM latch.activity(now() - interval '100 days')"
	allAttacks  = "SELECT kind, login, failures FROM latch.attacks"
)

func (g gate) pruneAll() {
	g.t.Helper()
	for calls := 0; g.prune() > 0; calls++ {
		if calls > 1000 {
			g.t.Fatal("pruning does not end")
		}
	}
}

// pastAttempt is a row of the log, made without a claim so that it can lie in the past.
type pastAttempt struct {
	ago     time.Duration
	login   string
	ip      string
	cleared bool
	device  int
}

func (g gate) logPast(attempts []pastAttempt) {
	g.t.Helper()
	var agos []float64
	var logins, ips []string
	var cleared []bool
	var devices []int
	for _, a := range attempts {
		agos, logins, ips = append(agos, a.ago.Seconds()), append(logins, a.login), append(ips, a.ip)
		cleared, devices = append(cleared, a.cleared), append(devices, a.device)
	}
	g.Exec(pgtest.Owner, `
		INSERT INTO latch.attempt_log (id, at, xact, policy, login, login_key, client_ip, device_id, outcome, compared, latched, cleared_at)
		SELECT gen_random_uuid(), now() - ago * interval '1 second', '1', 'login', login, login, ip::inet, device,
		       'compare', true, false, CASE WHEN cleared THEN now() END
		FROM unnest($1::float8[], $2::text[], $3::text[], $4::boolean[], $5::bigint[]) a (ago, login, ip, cleared, device)`,
		agos, logins, ips, cleared, devices)
}

func TestActivityIsTheSameBeforeAndAfterItIsSummarised(t *testing.T) {
	t.Parallel()
	g := newGate(t)
	g.SetLoginPolicy("keep_successes = 1, keep_attempts = '1 day'")
	for range 3 {
		g.signIn(try{login: "ada", ip: home})
	}
	g.claimTimes(7, try{login: bob, ip: home})
	g.claim(try{login: bob, policy: "pin"})
	g.Exec(pgtest.Admin, "SELECT latch.begin_siege('20 minutes')")
	g.claimTimes(4, stranger(0))
	g.shows(allActivity, "(3,5,6)")
	g.pruneAll()
	g.claimTimes(4, stranger(0))

	for _, later := range []time.Duration{0, 6 * time.Minute, time.Hour, 60 * 24 * time.Hour} {
		g.Elapse(later)
		g.shows(allActivity, "(3,5,10)")
		g.pruneAll()
		g.shows(allActivity, "(3,5,10)")
	}
	g.shows("SELECT count(*) FROM latch.attempts", "(0)")
	g.shows("SELECT refused FROM latch.sieges", "(8)")

	g.Elapse(400 * 24 * time.Hour)
	g.pruneAll()
	g.showsTo(pgtest.Owner, "SELECT count(*) FROM latch.activity_minutes", "(0)")
}

func TestActivityHasARowForEveryBucket(t *testing.T) {
	t.Parallel()
	g := newGate(t)
	g.logPast([]pastAttempt{{ago: 50 * time.Minute, login: "a", ip: home}, {ago: 20 * time.Minute, login: "b", ip: home, cleared: true}})
	for range 2 {
		g.shows(`SELECT array_agg(succeeded || '/' || failed ORDER BY at) FROM latch.activity(now() - interval '1 hour', bucket => '15 min')`,
			`("{0/1,0/0,1/0,0/0}")`)
		g.pruneAll()
	}
	for _, arguments := range []string{"NULL", "now() + '1 day'", "'-infinity'", "now(), now(), '0'", "now() - interval '9 days', now(), '1 s'", "now(), policy => 'none'"} {
		g.refuses(pgtest.Monitor, "SELECT latch.activity("+arguments+")", "22023")
	}
	g.refuses(pgtest.App, "SELECT latch.activity(now())", "42501")
}

func TestALongQuietLogIsSummarisedInSeveralCalls(t *testing.T) {
	t.Parallel()
	g := newGate(t)
	var attempts []pastAttempt
	for hour := range 500 {
		attempts = append(attempts, pastAttempt{ago: time.Duration(hour) * time.Hour, login: bob, ip: home})
	}
	g.logPast(attempts)
	check.Equal(t, "the first call's result", g.prune(), 1)
	g.showsTo(pgtest.Owner, "SELECT sum(failed) FROM latch.activity_minutes", "(200)")
	g.pruneAll()
	g.shows(allActivity, "(0,500,0)")
}

func TestALogKeptForNoTimeIsStillSummarised(t *testing.T) {
	t.Parallel()
	g := newGate(t)
	g.SetLoginPolicy("keep_attempts = '0'")
	g.signIn(try{login: bob})
	g.pruneAll()
	g.Elapse(6 * time.Minute)
	g.pruneAll()
	g.shows("SELECT count(*) FROM latch.attempts", "(0)")
	g.shows(allActivity, "(1,0,0)")
}

func TestAnEpisodeGrowsEndsAndLosesItsLogin(t *testing.T) {
	t.Parallel()
	g := newGate(t)
	guess := func(login string, n int) {
		for i := range n {
			g.claim(try{login: login, ip: fmt.Sprint("203.0.113.", i)})
		}
	}
	guess("Ada", 12)
	guess(bob, 9)
	g.pruneAll()
	g.shows(allAttacks, "(guessing,ada,12)")
	g.Elapse(10 * time.Minute)
	guess("ada", 3)
	guess(bob, 1)
	g.pruneAll()
	g.pruneAll()
	g.shows(allAttacks, "(guessing,ada,15)", "(guessing,bob@x.test,10)")

	g.Elapse(time.Hour)
	guess("ada", 10)
	g.pruneAll()
	g.Exec(pgtest.Admin, "SELECT latch.forget_login($1)", lookAlike)
	g.shows(allAttacks, "(guessing,,10)", "(guessing,ada,10)", "(guessing,ada,15)")

	g.Elapse(31 * 24 * time.Hour)
	g.pruneAll()
	g.shows(allAttacks, "(guessing,,10)", "(guessing,,10)", "(guessing,,15)")
	g.showsTo(pgtest.Owner, "SELECT count(login_key) FROM latch.attack_log", "(0)")
}

// stuffingRun is three days of 1,500 people, and 40 minutes of stuffing that ended two hours ago. The attacker has
// four tries an address, guesses once at everybody, and has the right password for 100.
func stuffingRun() (attempts []pastAttempt, victims []string) {
	const people, tries, taken = 1500, 60_000, 100
	random := rand.New(rand.NewPCG(1, 2))
	name := func(i int) string { return fmt.Sprintf("%x@x.test", uint32(i)*2654435761) }
	for i := range people {
		for day := range 3 {
			a := pastAttempt{ago: time.Duration(day)*24*time.Hour + time.Duration(random.Int64N(int64(24*time.Hour))),
				login: name(i), ip: fmt.Sprintf("172.16.%d.%d", i/250, i%250)}
			switch where := random.IntN(10); {
			case i < 200:
				a.ip = "198.51.100.7" // An office.
			case where == 0:
				a.ip = fmt.Sprintf("100.64.%d.%d", random.IntN(250), random.IntN(250)) // Travelling.
			}
			if random.IntN(2) == 0 {
				a.device = i + 1
			}
			switch mistake := random.IntN(100); {
			case mistake < 10:
				attempts = append(attempts, a)
			case mistake < 13:
				attempts = append(attempts, pastAttempt{ago: a.ago, login: name(i) + "t", ip: a.ip})
			}
			a.ago, a.cleared = max(0, a.ago-10*time.Second), true
			attempts = append(attempts, a)
		}
	}
	for place, i := range random.Perm(tries) {
		address := random.IntN(tries / 4)
		a := pastAttempt{ago: 2*time.Hour + 40*time.Minute*time.Duration(place)/tries, login: name(i),
			ip: fmt.Sprintf("10.9.%d.%d", address/250, address%250), cleared: i >= people-taken && i < people}
		if attempts = append(attempts, a); a.cleared {
			victims = append(victims, a.login)
		}
	}
	for i := range 30 {
		attempts = append(attempts, pastAttempt{ago: 2*time.Hour + time.Duration(i)*time.Second, login: "boss", ip: fmt.Sprint("203.0.113.", i)})
	}
	return attempts, victims
}

func TestAStuffingRunIsFoundWithItsStartItsNetworkAndItsVictims(t *testing.T) {
	t.Parallel()
	g := newGate(t)
	attempts, victims := stuffingRun()
	g.startHoursAt(g.now())
	g.logPast(attempts)
	g.pruneAll()
	monitor, now := g.as(pgtest.Monitor), g.now()
	since := now.Add(-24 * time.Hour)

	attacks, err := monitor.Attacks(t.Context(), db.AttacksParams{Policy: "login", Since: since, Until: now, MaxRows: 10})
	check.NoError(t, err)
	if len(attacks) != 2 || attacks[0].Kind != "stuffing" || *attacks[1].Login != "boss" || attacks[1].Failures != 30 {
		t.Fatalf("attacks: %+v", attacks)
	}
	run := attacks[0]
	loggedAt := pgtest.Value[time.Time](g.DB, pgtest.Owner, "SELECT max(cleared_at) FROM latch.attempt_log")
	if early, late := loggedAt.Add(-160*time.Minute).Sub(run.FirstAt), run.LastAt.Sub(loggedAt.Add(-2*time.Hour)); early.Abs() > time.Minute || late.Abs() > time.Minute {
		t.Errorf("the run starts %s early and ends %s late", early, late)
	}
	if run.Failures < 59_800 || run.Failures > 60_000 {
		t.Errorf("%d failures, want about 59,930", run.Failures)
	}

	networks, err := monitor.TopNetworks(t.Context(), db.TopNetworksParams{Since: since, Until: now, Policy: "login", MaxRows: 1})
	check.NoError(t, err)
	check.Equal(t, "top network", fmt.Sprint(networks[0].Network, networks[0].Failures, networks[0].Logins, networks[0].Succeeded),
		"10.9.0.0/16 59900 59900 100")

	suspects, err := monitor.SuspectSignIns(t.Context(), db.SuspectSignInsParams{Since: since, Until: now, Policy: "login", MaxRows: 10_000})
	check.NoError(t, err)
	var found, listed, honest int
	for _, s := range suspects {
		stolen := networks[0].Network.Contains(*s.ClientIP) && slices.Contains(victims, s.Login)
		switch {
		case stolen && s.Confidence == "high":
			found++
		case stolen:
			listed++
		case s.Confidence == "high":
			honest++
		}
	}
	t.Logf("high lists %d of %d accounts taken, and %d honest sign-ins", found, len(victims), honest)
	if found < 95 || found+listed != len(victims) || honest > 10 {
		t.Errorf("%d victims are high and %d low, and %d honest sign-ins are high", found, listed, honest)
	}
}

func TestWhatMakesASignInSuspect(t *testing.T) {
	t.Parallel()
	g := newGate(t)
	g.signIn(try{login: "regular", ip: home})
	g.Elapse(48 * time.Hour)
	for _, login := range []string{"guessed", "regular", "known"} {
		for i := range 3 {
			g.fail(1, try{login: login, ip: fmt.Sprint("203.0.113.", i)})
		}
	}
	g.signIn(try{login: "guessed", ip: "192.0.2.2"})
	g.signIn(try{login: "regular", ip: home})
	g.signIn(try{login: "known", ip: "203.0.113.0", device: g.remember("known")})
	g.fail(1, try{login: "somebody", ip: away})
	g.signIn(try{login: "stuffed", ip: away})
	g.fail(3, try{login: "clumsy@x.test", ip: "192.0.2.3"})
	g.fail(1, try{login: "clumsy@x.tset", ip: "192.0.2.3"})
	g.signIn(try{login: "clumsy@x.test", ip: "192.0.2.3"})
	g.Elapse(10 * time.Minute)
	g.Exec(pgtest.Admin, "SELECT latch.begin_siege('1 hour')")
	g.signIn(try{login: "new", ip: "192.0.2.4", device: g.pass("new")})

	g.shows("SELECT login, confidence, reason FROM latch.suspect_sign_ins(now() - interval '1 day')",
		`(guessed,high,"it followed strangers' guesses from other addresses")`,
		`(new,low,"a new browser during an attack")`,
		`(regular,low,"it followed strangers' guesses from other addresses, but this login has used the address before")`,
		`(stuffed,high,"the address failed at 1 other login")`)
}

func TestAttemptsTellWhoClaimedAndWhatWasBreached(t *testing.T) {
	t.Parallel()
	g := newGate(t)
	g.fail(1, try{login: lookAlike, policy: "pin"})
	g.fail(1, try{login: "ada"})
	check.NoError(t, g.as(pgtest.App).MarkBreached(t.Context(), *g.fail(1, try{login: bob}).Attempt))
	recent, err := g.as(pgtest.Monitor).RecentAttempts(t.Context(), db.RecentAttemptsParams{Login: "BOB@x.test", MaxRows: 5})
	check.NoError(t, err)
	app := pgtest.Value[string](g.DB, pgtest.App, "SELECT session_user")
	var got []string
	for _, a := range recent {
		got = append(got, fmt.Sprintf("%s %t %t %s", a.Policy, a.Breached, a.Cleared, *a.ClaimedBy))
	}
	check.Equal(t, "newest first", fmt.Sprint(got), fmt.Sprintf("[login true false %s pin false false %[1]s]", app))
}
