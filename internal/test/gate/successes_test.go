package gate

import (
	"fmt"
	"testing"

	"github.com/pglatch/pglatch/db"
	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/pgtest"
)

// logged returns a login's rows in the log, the successes that they stand for, and the minutes that they fall in.
func (g gate) logged(login string) (rows, successes, minutes int) {
	g.t.Helper()
	check.NoError(g.t, g.Pool(pgtest.Monitor).QueryRow(g.t.Context(), `
		SELECT count(*), sum(1 + repeats), count(DISTINCT date_trunc('minute', at))
		FROM latch.attempts WHERE login = $1 AND cleared`, login).Scan(&rows, &successes, &minutes))
	return rows, successes, minutes
}

func TestARightPasswordCannotFillTheLog(t *testing.T) {
	t.Parallel()
	g := newGate(t)
	g.SetLoginPolicy("keep_successes = 4")
	for _, c := range []struct {
		login string
		kept  int
		next  func(i int) try
	}{
		{"one address", 4, func(int) try { return try{ip: home} }},
		{"no address", 4, func(int) try { return try{} }},
		{"new devices", 4, func(int) try { return try{ip: home, device: g.remember("new devices")} }},
		{"many addresses", 12, func(i int) try { return try{ip: fmt.Sprint("203.0.113.", i)} }},
	} {
		for i := range 60 {
			a := c.next(i)
			a.login = c.login
			g.signIn(a)
		}
		rows, successes, minutes := g.logged(c.login)
		check.Equal(t, c.login+": successes", successes, 60)
		if rows < c.kept || rows >= c.kept+minutes {
			t.Errorf("%s: %d rows in %d minutes, want %d and at most one for each further minute", c.login, rows, minutes, c.kept)
		}
	}
}

func TestAMergedSuccessClearsOnceAndHidesNothingElse(t *testing.T) {
	t.Parallel()
	g := newGate(t)
	g.SetLoginPolicy("keep_successes = 2")
	for range 5 {
		claim := g.fail(1, try{login: bob, ip: home})
		check.Equal(t, "cleared", g.clear(claim), true)
		check.Equal(t, "cleared again", g.clear(claim), false)
	}
	g.fail(2, try{login: bob, ip: home})
	g.signIn(try{login: bob, ip: away})
	g.shows("SELECT host(client_ip), cleared FROM latch.attempts WHERE NOT cleared OR client_ip = '"+away+"'",
		"(192.0.2.1,f)", "(192.0.2.1,f)", "(198.51.100.1,t)")

	g.SetLoginPolicy("keep_successes = NULL")
	for range 30 {
		g.signIn(try{login: "ada", ip: home})
	}
	rows, _, _ := g.logged("ada")
	check.Equal(t, "rows without a limit", rows, 30)
}

func TestStormOfSuccessesIsCountedWhole(t *testing.T) {
	g := newGate(t)
	g.SetLoginPolicy("keep_successes = 2, delays = '{0}'")
	var attempts []db.Claim
	for range 100 {
		attempts = append(attempts, g.fail(1, try{login: bob}))
	}
	g.storm(100, func(i int, q *db.Queries) error {
		_, err := q.ClearLoginAttempt(t.Context(), *attempts[i].Attempt)
		return err
	})
	g.shows("SELECT sum(1 + repeats) FROM latch.attempts", "(100)")
}
