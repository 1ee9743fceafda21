package gate

import (
	"fmt"
	"testing"
	"time"
)

func TestAnEpisodeLosesItsLoginWithItsAttemptsThoughTheAlertWindowIsLonger(t *testing.T) {
	t.Parallel()
	g := newGate(t)
	g.SetLoginPolicy("keep_attempts = '1 hour', alert_window = '1 day'")
	for i := range 12 {
		g.claim(try{login: "ada", ip: fmt.Sprint("203.0.113.", i)})
	}
	g.pruneAll()
	g.shows(allAttacks, "(guessing,ada,12)")
	g.Elapse(3 * time.Hour)
	g.pruneAll()
	g.shows(allAttacks, "(guessing,,12)")
}
