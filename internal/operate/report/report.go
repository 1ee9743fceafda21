// Package report answers "are we under attack, since when, from where, and who was taken?"
// SQL finds the attacks, the suspects and the networks worth banning. This package gathers them and suggests what to run.
package report

import (
	"context"
	"math"
	"time"

	"github.com/pglatch/pglatch/db"
	"github.com/pglatch/pglatch/internal/operate"
	"github.com/pglatch/pglatch/internal/operate/duration"
)

const everyRow = math.MaxInt32

// Request says what to report on.
type Request struct {
	Since, Until Moment
	Policy       string
	// Flags lead a suggested command to the same database.
	Flags []string
}

// Report is one policy over one span, with a word on each other policy that needs a look. Its lists are whole.
type Report struct {
	Policy string `json:"policy"`
	// Now is about this moment, whatever the span.
	Now           Verdict               `json:"now"`
	Since         time.Time             `json:"since"`
	Until         time.Time             `json:"until"`
	BucketSeconds int64                 `json:"bucket_seconds"`
	Activity      []db.Activity         `json:"activity"`
	Sieges        []db.LatchSiege       `json:"sieges"`
	Attacks       []Attack              `json:"attacks"`
	Networks      []db.Network          `json:"networks"`
	Suspects      []db.Suspect          `json:"suspects"`
	StaleClients  []db.LatchStaleClient `json:"stale_clients"`
	Codes         db.Confirmations      `json:"codes"`
	Next          []Step                `json:"next"`
}

// Read needs latch_monitor, and only the gate.
func Read(ctx context.Context, queries *db.Queries, request Request) (*Report, error) {
	policy := request.Policy
	site, err := operate.ReadSiegeStatus(ctx, queries, policy)
	if err != nil {
		return nil, err
	}
	// The time is the database's: this machine's clock could be behind it, and hide the latest attempts.
	now, err := queries.DatabaseTime(ctx)
	if err != nil {
		return nil, err
	}
	since, until, bucket, err := request.span(now)
	if err != nil {
		return nil, err
	}
	r := &Report{Policy: policy, Since: since, Until: until, BucketSeconds: int64(bucket.Seconds())}

	if r.Now, err = readVerdict(ctx, queries, site, now); err != nil {
		return nil, err
	}
	if err = r.readCoverage(ctx, queries); err != nil {
		return nil, err
	}
	if r.Activity, err = queries.Activity(ctx, db.ActivityParams{
		Since: since, Until: until, Bucket: duration.Duration(bucket).Interval(), Policy: policy,
	}); err != nil {
		return nil, err
	}
	if r.Sieges, err = queries.SiegesBetween(ctx, db.SiegesBetweenParams{Since: since, Until: until, Policy: policy}); err != nil {
		return nil, err
	}
	episodes, err := queries.Attacks(ctx, db.AttacksParams{Since: since, Until: until, Policy: policy, MaxRows: everyRow})
	if err != nil {
		return nil, err
	}
	r.Attacks = attacksBetween(since, until, r.Now.ongoing, episodes)
	if r.Networks, err = queries.TopNetworks(ctx, db.TopNetworksParams{Since: since, Until: until, Policy: policy, MaxRows: everyRow}); err != nil {
		return nil, err
	}
	if r.Suspects, err = queries.SuspectSignIns(ctx, db.SuspectSignInsParams{Since: since, Until: until, Policy: policy, MaxRows: everyRow}); err != nil {
		return nil, err
	}
	if r.StaleClients, err = queries.StaleClients(ctx, db.StaleClientsParams{Since: since, Until: until, Policy: policy, MaxRows: everyRow}); err != nil {
		return nil, err
	}
	if r.Codes, err = queries.CountConfirmations(ctx, db.CountConfirmationsParams{Since: since, Until: until, Policy: policy}); err != nil {
		return nil, err
	}
	var bans []db.SuggestedBan
	if r.Now.UnderAttack {
		// A slow attack may be a month old, and only the networks that it uses now are worth a ban.
		began := *r.Now.Since
		if r.Now.SlowStuffing && now.Sub(began) > day {
			began = now.Add(-day)
		}
		if bans, err = queries.SuggestBans(ctx, db.SuggestBansParams{Since: began, Policy: policy}); err != nil {
			return nil, err
		}
	}
	advised := operate.Remedies(r.Suspects, false)
	if policy == defaultPolicy {
		if advised, err = operate.OncePerAccount(ctx, queries, advised); err != nil {
			return nil, err
		}
	}
	r.Next = r.steps(bans, advised, request.Flags)
	return r, nil
}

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
