package sqlbench

import (
	"fmt"
	"net/http"
	"slices"
	"testing"

	"github.com/pglatch/pglatch/internal/test/pgtest"
)

// startPeers runs the other projects' apps with an account for each person, and a cheap hash. Both have a limit of 5.
// Devise counts by account. django-axes counts by address, and its default of 3 would refuse each bot's fourth guess.
func startPeers(b *testing.B) (peers []*app) {
	b.Setenv("PEOPLE", fmt.Sprint(people))
	for _, d := range defences {
		if d.name != "Latch" {
			peers = append(peers, startApp(b, d, pgtest.Empty(b), 1))
		}
	}
	return peers
}

// run plays the visits in order, without waiting. No lock has time to end, so in an attack of days a peer
// loses no more accounts here than it really would, and may refuse more people.
func (a *app) run(b *testing.B, visits []visit) (t tally) {
	a.db.Exec(pgtest.Owner, a.forget)
	if status, err := a.signIn(rightPassword); status != http.StatusOK {
		b.Fatalf("%s refused the right password: %d, %v", a.name, status, err)
	}
	for _, v := range visits {
		signedIn := false
		for _, right := range v.passwords {
			password := "wrong"
			if right {
				password = rightPassword
			}
			status, err := a.signInFrom(v.address.String(), loginOf(v.person), password)
			signedIn = status == http.StatusOK
			if !slices.Contains(refusals, status) && (!signedIn || !right) {
				b.Fatalf("%s answered %q for %s with %d, %v", a.name, password, loginOf(v.person), status, err)
			}
		}
		switch {
		case v.honest:
			t.signIns++
			if !signedIn && slices.Contains(v.passwords, true) {
				t.refused++
			}
		case signedIn:
			t.taken++
		}
	}
	return t
}
