package gate

import (
	"fmt"
	"testing"
	"time"
)

func TestStaleClientsThatFailSeldomAreNoStuffingAndHideNone(t *testing.T) {
	t.Parallel()
	g := newGate(t)
	g.SetLoginPolicy("stuffing_logins = 3, stuffing_share = 0.5")
	owner := func(n int) try { return try{login: fmt.Sprint("owner", n), ip: fmt.Sprint("198.18.0.", n)} }
	const owners, kinds = 8, "SELECT kind FROM latch.attacks UNION ALL SELECT kind FROM latch.alerts"
	for n := range owners {
		g.signIn(owner(n))
	}
	g.Elapse(time.Hour)
	for n := range owners {
		g.claimTimes(2, owner(n))
	}
	g.pruneAll()
	g.shows(kinds)

	for n := range 3 {
		g.claim(try{login: fmt.Sprint("victim", n), ip: away})
	}
	g.pruneAll()
	g.shows(kinds, "(stuffing)", "(stuffing)")
	g.shows("SELECT logins FROM latch.alerts", "(3)")
}
