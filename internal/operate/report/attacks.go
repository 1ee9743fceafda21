package report

import (
	"time"

	"github.com/pglatch/pglatch/db"
)

// Attack is an episode from latch.attacks, or from latch.under_attack if it is ongoing.
type Attack struct {
	db.LatchAttack
	// Ongoing is true while it raises an alert.
	Ongoing bool `json:"ongoing"`
	// Recorded is false until a prune has seen it. Its start and count are then those of the alert window alone.
	Recorded bool `json:"recorded"`
}

// target tells attacks that run at the same time apart.
type target struct{ kind, login string }

func targetOf(a db.LatchAttack) target {
	if a.Login == nil {
		return target{kind: a.Kind}
	}
	return target{a.Kind, *a.Login}
}

// attacksBetween lists each attack in a span once: the ongoing first, then stuffing, then the most failures.
func attacksBetween(since, until time.Time, ongoing []Attack, episodes []db.LatchAttack) []Attack {
	attacks := []Attack{}
	started := map[target]time.Time{}
	for _, a := range ongoing {
		if a.FirstAt.Before(until) && !a.LastAt.Before(since) {
			attacks = append(attacks, a)
			started[targetOf(a.LatchAttack)] = a.FirstAt
		}
	}
	for _, episode := range episodes {
		if start, listed := started[targetOf(episode)]; !listed || episode.LastAt.Before(start) {
			attacks = append(attacks, Attack{LatchAttack: episode, Recorded: true})
		}
	}
	return attacks
}
