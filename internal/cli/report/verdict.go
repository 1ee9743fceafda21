package report

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/pglatch/pglatch/db"
	"github.com/pglatch/pglatch/internal/cli/admin"
	"github.com/pglatch/pglatch/internal/cli/duration"
	"github.com/pglatch/pglatch/internal/cli/output"
)

// Verdict is how a policy stands at one moment.
type Verdict struct {
	At time.Time `json:"at"`
	// UnderAttack is true while there is an alert or the site quota is spent. A siege that was chosen is no attack.
	UnderAttack bool `json:"under_attack"`
	// Since is the start of the wide attack if there is one, and otherwise of the earliest guessing.
	Since         *time.Time `json:"since"`
	Stuffing      bool       `json:"stuffing"`
	GuessedLogins int        `json:"guessed_logins"`
	QuotaSpent    bool       `json:"site_quota_spent"`
	BesiegedUntil *time.Time `json:"besieged_until"`
	Enforced      bool       `json:"enforced"`
	// Elsewhere names the other policies that have an alert.
	Elsewhere []string `json:"other_policies_with_alerts"`

	ongoing []Attack
	site    admin.SiegeStatus
}

func readVerdict(ctx context.Context, queries *db.Queries, site admin.SiegeStatus, now time.Time) (v Verdict, err error) {
	v = Verdict{At: now, BesiegedUntil: site.BesiegedUntil, Enforced: site.Enforced, Elsewhere: []string{}, site: site}
	alerts, err := queries.Alerts(ctx)
	if err != nil {
		return v, err
	}
	for _, alert := range alerts {
		if alert.Policy != site.Policy && !slices.Contains(v.Elsewhere, alert.Policy) {
			v.Elsewhere = append(v.Elsewhere, alert.Policy)
		}
	}
	if v.ongoing, err = readOngoing(ctx, queries, alerts, site.Policy, now); err != nil {
		return v, err
	}
	// A siege's refusals are not logged, so the alerts fade while the attack goes on.
	v.QuotaSpent = site.SiteLimit != nil && *site.SiteLimit > 0 && site.Used >= *site.SiteLimit
	if v.UnderAttack = v.QuotaSpent || len(v.ongoing) > 0; !v.UnderAttack {
		return v, nil
	}

	wideSince, guessingSince := now, now
	for _, a := range v.ongoing {
		if a.Kind == stuffing {
			v.Stuffing, wideSince = true, a.FirstAt
		} else {
			v.GuessedLogins++
			guessingSince = earlier(guessingSince, a.FirstAt)
		}
	}
	if !v.Stuffing && !v.QuotaSpent {
		v.Since = &guessingSince
		return v, nil
	}
	wideSince, err = traceBack(ctx, queries, site, wideSince)
	v.Since = &wideSince
	return v, err
}

// traceBack follows a wide attack to its start. One that outlasts a site window is recorded in pieces: a burst of
// stuffing each time that the quota refills, and then a siege.
func traceBack(ctx context.Context, queries *db.Queries, site admin.SiegeStatus, start time.Time) (time.Time, error) {
	window := time.Duration(site.WindowSeconds * float64(time.Second))
	sieges, err := queries.Sieges(ctx, db.SiegesParams{Policy: site.Policy, MaxRows: everyRow})
	if err != nil {
		return start, err
	}
	for _, siege := range sieges {
		if !siege.ByHand && siege.EndsAt.After(start.Add(-window)) {
			start = earlier(start, siege.StartedAt)
		}
	}
	// The first siege began when the quota ran out, at the end of the first burst.
	episodes, err := queries.Attacks(ctx, db.AttacksParams{Policy: site.Policy, Since: start.Add(-time.Minute), Until: start, MaxRows: 1})
	if len(episodes) > 0 && episodes[0].Kind == stuffing {
		start = episodes[0].FirstAt
	}
	return start, err
}

func (v Verdict) sentences() []string {
	lines := []string{"Not under attack now."}
	if v.UnderAttack {
		lines = []string{fmt.Sprintf("UNDER ATTACK since %s (%s).", output.Time(v.Since), v.ago(*v.Since))}
	} else if v.BesiegedUntil != nil && v.Enforced {
		lines = []string{"No alert now, but a siege hides an attack from the alerts. Judge by the refusals below."}
	}
	var latestGuess time.Time
	for _, a := range v.ongoing {
		if a.Kind == stuffing {
			lines = append(lines, fmt.Sprintf("Credential stuffing: %s, the latest %s.", count(a.Failures, "failure"), v.ago(a.LastAt)))
		} else if a.LastAt.After(latestGuess) {
			latestGuess = a.LastAt
		}
	}
	if v.GuessedLogins > 0 {
		lines = append(lines, fmt.Sprintf("Guessing at %s, the latest guess %s.", count(int64(v.GuessedLogins), "login"), v.ago(latestGuess)))
	}
	if slices.ContainsFunc(v.ongoing, func(a Attack) bool { return !a.Recorded }) {
		lines = append(lines, "Until the next prune, starts and counts reach back only one alert_window.")
	}
	if v.QuotaSpent {
		lines = append(lines, fmt.Sprintf("The site quota of %s is spent.", number(int64(*v.site.SiteLimit))))
	}
	if v.BesiegedUntil != nil {
		lines = append(lines, v.site.State()...)
	} else if !v.Enforced {
		lines = append(lines, "The policy is a dry run, so it refuses nobody.")
	}
	for _, policy := range v.Elsewhere {
		lines = append(lines, fmt.Sprintf("The policy %s has an alert: see it with --policy.", output.Text(policy)))
	}
	return lines
}

func (v Verdict) ago(at time.Time) string {
	if elapsed := v.At.Sub(at).Truncate(time.Minute); elapsed > 0 {
		return duration.Duration(elapsed).String() + " ago"
	}
	return "under a minute ago"
}
