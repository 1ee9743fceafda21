package report

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/pglatch/pglatch/db"
)

const stuffing = "stuffing"

// Attack is an episode from latch.attacks, brought up to date by latch.alerts.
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

// readOngoing returns an attack for each of a policy's alerts, in their order: stuffing first, then the most failures.
func readOngoing(ctx context.Context, queries *db.Queries, alerts []db.LatchAlert, policy string, now time.Time) ([]Attack, error) {
	var ongoing []Attack
	earliest := now
	for _, a := range alerts {
		if a.Policy == policy {
			ongoing = append(ongoing, Attack{Ongoing: true, LatchAttack: db.LatchAttack{
				Policy: policy, Kind: a.Kind, Login: a.Login, FirstAt: a.FirstAt, LastAt: a.LastAt, Failures: int64(a.Failures),
			}})
			earliest = earlier(earliest, a.FirstAt)
		}
	}

	episodes, err := queries.Attacks(ctx, db.AttacksParams{Policy: policy, Since: earliest, Until: now, MaxRows: everyRow})
	if err != nil {
		return nil, err
	}
	latest := map[target]db.LatchAttack{}
	for _, episode := range episodes {
		if episode.LastAt.After(latest[targetOf(episode)].LastAt) {
			latest[targetOf(episode)] = episode
		}
	}
	for i := range ongoing {
		a := &ongoing[i]
		if episode, found := latest[targetOf(a.LatchAttack)]; found {
			// The two counts overlap, so they cannot be added.
			a.Recorded, a.FirstAt, a.Failures = true, episode.FirstAt, max(a.Failures, episode.Failures)
		}
	}
	return ongoing, nil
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
	slices.SortStableFunc(attacks, func(a, b Attack) int {
		return cmp.Or(cmp.Compare(b.Kind, a.Kind), cmp.Compare(b.Failures, a.Failures))
	})
	for _, episode := range episodes {
		if start, listed := started[targetOf(episode)]; !listed || episode.LastAt.Before(start) {
			attacks = append(attacks, Attack{LatchAttack: episode, Recorded: true})
		}
	}
	return attacks
}

func earlier(a, b time.Time) time.Time {
	if b.Before(a) {
		return b
	}
	return a
}
