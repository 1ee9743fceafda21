package report

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/pglatch/pglatch/db"
	"github.com/pglatch/pglatch/internal/operate"
	"github.com/pglatch/pglatch/internal/operate/duration"
	"github.com/pglatch/pglatch/internal/operate/show"
)

// Verdict is how a policy stands at one moment.
type Verdict struct {
	At time.Time `json:"at"`
	// UnderAttack and Since are as the view latch.under_attack has them.
	UnderAttack   bool       `json:"under_attack"`
	Since         *time.Time `json:"since"`
	Stuffing      bool       `json:"stuffing"`
	SlowStuffing  bool       `json:"slow_stuffing"`
	GuessedLogins int        `json:"guessed_logins"`
	QuotaSpent    bool       `json:"site_quota_spent"`
	BesiegedUntil *time.Time `json:"besieged_until"`
	Enforced      bool       `json:"enforced"`
	// Elsewhere names the other policies that are under attack.
	Elsewhere []string      `json:"other_policies_with_alerts"`
	Others    []OtherPolicy `json:"other_policies"`
	// Detection says how far "not under attack" can be trusted.
	Detection db.Detection `json:"detection"`

	ongoing []Attack
	site    operate.SiegeStatus
}

func readVerdict(ctx context.Context, queries *db.Queries, site operate.SiegeStatus, now time.Time) (v Verdict, err error) {
	v = Verdict{At: now, BesiegedUntil: site.BesiegedUntil, Enforced: site.Enforced, Elsewhere: []string{}, site: site}
	signs, err := queries.UnderAttack(ctx, db.UnderAttackParams{MaxRows: everyRow})
	for _, sign := range signs {
		if sign.Policy != site.Policy {
			if !slices.Contains(v.Elsewhere, sign.Policy) {
				v.Elsewhere = append(v.Elsewhere, sign.Policy)
			}
			continue
		}
		v.UnderAttack, v.Since = true, &sign.PolicySince
		switch sign.Kind {
		case "quota_spent":
			v.QuotaSpent = true
			continue
		case "stuffing":
			v.Stuffing = true
		case "slow_stuffing":
			v.SlowStuffing = true
		case "guessing":
			v.GuessedLogins++
		}
		v.ongoing = append(v.ongoing, Attack{Ongoing: true, Recorded: sign.Recorded, LatchAttack: db.LatchAttack{
			Policy: sign.Policy, Kind: sign.Kind, Login: sign.Login, FirstAt: sign.FirstAt, LastAt: sign.LastAt, Failures: sign.AllFailures,
		}})
	}
	return v, err
}

// Sentences says it in words.
func (v Verdict) Sentences() []string {
	lines := []string{"Not under attack now."}
	unchecked := Unchecked(v.Detection)
	if v.UnderAttack {
		lines = []string{fmt.Sprintf("UNDER ATTACK since %s (%s).", show.Time(v.Since), v.ago(*v.Since))}
	} else if v.BesiegedUntil != nil && v.Enforced {
		lines = []string{"No alert now, but a siege hides an attack from the alerts. Judge by the refusals below."}
	} else if len(v.Elsewhere) > 0 {
		lines = []string{fmt.Sprintf("No alert under the policy %s, but another has one.", show.Text(v.site.Policy))}
	} else if unchecked != "" {
		lines[0] += " That covers only the present alerts."
	}
	var latestGuess time.Time
	for _, a := range v.ongoing {
		switch {
		case a.Kind == "stuffing":
			lines = append(lines, fmt.Sprintf("Credential stuffing: %s, the latest %s.", show.Count(a.Failures, "failure"), v.ago(a.LastAt)))
		case a.Kind == "slow_stuffing":
			lines = append(lines, fmt.Sprintf("Slow stuffing: %s, the latest %s.", show.Count(a.Failures, "failure"), v.ago(a.LastAt)))
		case a.LastAt.After(latestGuess):
			latestGuess = a.LastAt
		}
	}
	if d := v.Detection; d.UsualFailedLogins != nil && !d.Stale {
		lines = append(lines, fmt.Sprintf("Strangers failed at %s in the last day. The usual is %s.",
			show.Count(d.FailedLogins, "login"), show.Number(*d.UsualFailedLogins)))
	}
	if v.GuessedLogins > 0 {
		lines = append(lines, fmt.Sprintf("Guessing at %s, the latest guess %s.", show.Count(int64(v.GuessedLogins), "login"), v.ago(latestGuess)))
	}
	if slices.ContainsFunc(v.ongoing, func(a Attack) bool { return !a.Recorded }) {
		lines = append(lines, "Until the next prune, starts and counts reach back only one alert_window.")
	}
	if v.QuotaSpent && v.site.SiteLimit != nil {
		lines = append(lines, fmt.Sprintf("The site quota of %s is spent.", show.Number(int64(*v.site.SiteLimit))))
	}
	if v.BesiegedUntil != nil {
		lines = append(append(lines, v.site.State()...), v.site.CodesInWords())
	} else if !v.Enforced {
		lines = append(lines, "The policy is a dry run, so it refuses nobody.")
	}
	if unchecked != "" {
		lines = append(lines, unchecked)
	}
	for _, other := range v.Others {
		lines = append(lines, other.sentence())
	}
	return lines
}

func (v Verdict) ago(at time.Time) string {
	if elapsed := v.At.Sub(at).Truncate(time.Minute); elapsed > 0 {
		return duration.Duration(elapsed).String() + " ago"
	}
	return "under a minute ago"
}
