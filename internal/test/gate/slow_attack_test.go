package gate

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/pgtest"
)

const (
	aDay       = 24 * time.Hour
	slowStatus = "SELECT stale, slow_stuffing FROM latch.detection_status() WHERE policy = 'login'"
)

// site makes the seeded traffic of 2,000 people, who fail about five times an hour.
type site struct {
	gate
	random  *rand.Rand
	guesses int
}

func newSite(t *testing.T) *site {
	g := newGate(t)
	g.startHoursAt(g.now())
	return &site{gate: g, random: rand.New(rand.NewPCG(3, 4))}
}

func personAt(n int) (login, ip string) {
	return fmt.Sprint("person", n), fmt.Sprintf("198.18.%d.%d", n/250, n%250)
}

// people sign in so many times in a span that ends now. A share first makes a typo, and as many fail and give up.
func (s *site) people(span time.Duration, visits int, typos float64) (attempts []pastAttempt) {
	for range visits {
		a := pastAttempt{ago: time.Duration(s.random.Int64N(int64(span)))}
		a.login, a.ip = personAt(s.random.IntN(2000))
		switch luck := s.random.Float64(); {
		case luck < typos:
			attempts = append(attempts, pastAttempt{ago: a.ago + 10*time.Second, login: a.login, ip: a.ip})
			a.cleared = true
		case luck >= 2*typos:
			a.cleared = true
		}
		attempts = append(attempts, a)
	}
	return attempts
}

func (s *site) ordinary(span time.Duration) []pastAttempt {
	return s.people(span, int(span.Hours()*12), 0.2)
}

// stuffing fails so often in a span that ends now, each time at a new login and from a new address.
func (s *site) stuffing(span time.Duration, guesses int) (attempts []pastAttempt) {
	for i := range guesses {
		s.guesses++
		attempts = append(attempts, pastAttempt{ago: span / time.Duration(guesses) * time.Duration(i),
			login: fmt.Sprint("leaked", s.guesses), ip: fmt.Sprintf("10.9.%d.%d", s.guesses/250, s.guesses%250)})
	}
	return attempts
}

// pass lets a span go by with ordinary traffic and these attempts, and prunes.
func (s *site) pass(span time.Duration, attempts ...pastAttempt) {
	s.Elapse(span)
	s.logPast(append(s.ordinary(span), attempts...))
	s.pruneAll()
}

func TestASlowAttackIsFoundInTwoDaysAndNeverBecomesUsual(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.SetLoginPolicy("keep_attempts = '8 days'")
	s.shows(slowStatus, "(t,unchecked)")
	s.pass(5 * aDay)
	s.shows(slowStatus, "(f,too_new)")
	s.pass(3 * aDay)
	s.shows(slowStatus, "(f,none)")
	const suggestion = "SELECT latch.suggest_site_limit()"
	before, began := pgtest.Value[int](s.DB, pgtest.Monitor, suggestion), 2*aDay

	s.pass(began, append(s.stuffing(began, 2*24*44), pastAttempt{ago: 40 * time.Hour, login: "taken", ip: away, cleared: true})...)
	s.shows(slowStatus, "(f,under_way)")
	s.shows("SELECT kind, since BETWEEN now() - interval '51 hours' AND now() - interval '46 hours' FROM latch.under_attack", "(slow_stuffing,t)")
	s.posts("begin slow_stuffing")
	s.shows("SELECT kind, count FROM jsonb_to_recordset(latch.server_health() -> 'alert_counts') AS a (kind text, count int)", "(slow_stuffing,1)")
	s.shows("SELECT confidence FROM latch.suspect_sign_ins(now() - interval '3 days') WHERE login = 'taken'", "(low)")

	// By now the log holds no ordinary day, and most days of the summaries are the attack's.
	s.pass(12*aDay, s.stuffing(12*aDay, 12*24*44)...)
	s.shows(slowStatus, "(f,under_way)")
	s.shows("SELECT kind, failures BETWEEN 14 * 24 * 44 AND 14 * 24 * 51 FROM latch.attacks", "(slow_stuffing,t)")
	check.Equal(t, "the suggestion", pgtest.Value[int](s.DB, pgtest.Monitor, suggestion), before)

	s.pass(30 * time.Hour)
	s.shows(slowStatus, "(f,none)")
	s.shows("SELECT count(*) FROM latch.under_attack", "(0)")
	s.Elapse(2 * time.Hour)
	s.shows(slowStatus, "(t,unchecked)")
}

func TestOrdinaryTroubleIsNoSlowAttack(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.pass(30 * aDay)
	s.pass(aDay, s.people(aDay, 900, 0.25)...) // A Monday.
	s.pass(aDay)

	var stale []pastAttempt
	for n := range 10 {
		login, ip := personAt(n)
		stale = append(stale, pastAttempt{ago: 49 * time.Hour, login: login, ip: ip, cleared: true})
		for ago := time.Duration(0); ago < 2*aDay; ago += 10 * time.Minute {
			stale = append(stale, pastAttempt{ago: ago, login: login, ip: ip})
		}
	}
	s.pass(2*aDay, stale...)
	s.pass(3*aDay, s.people(3*aDay, 3*1200, 0.1)...) // The site grows fivefold.
	s.shows(slowStatus, "(f,none)")
	s.shows(allAttacks)

	// A fast attack is not reported again, as a slow one, when it lies across the line between two days.
	s.pass(2*time.Hour, s.stuffing(2*time.Hour, 2000)...)
	s.pass(2 * aDay)
	s.shows("SELECT kind FROM latch.attacks", "(stuffing)")
}
