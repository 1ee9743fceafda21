package sqlbench

import (
	"fmt"
	"net/http"
	"net/netip"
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

// thatMatter drops the wrong guesses that share neither a login nor an address with a right guess or an honest
// sign-in. The peers count only by login or by address, so those guesses change no figure, and would take many minutes.
func thatMatter(visits []visit) []visit {
	logins, addresses := map[int]bool{}, map[netip.Addr]bool{}
	for _, v := range visits {
		if v.honest || v.passwords[0] {
			logins[v.person], addresses[v.address] = true, true
		}
	}
	return slices.DeleteFunc(slices.Clone(visits), func(v visit) bool { return !logins[v.person] && !addresses[v.address] })
}

// run plays the visits in order, without waiting. Neither peer forgets a failure or ends a lock within an hour.
func (a *app) run(b *testing.B, visits []visit) (t tally) {
	a.db.Exec(pgtest.Owner, a.forget)
	for _, v := range thatMatter(visits) {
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
	if t.refused == t.signIns {
		b.Fatalf("%s let nobody in", a.name)
	}
	return t
}
