package operate

import (
	"context"
	"fmt"
	"time"

	"github.com/pglatch/pglatch/db"
	"github.com/pglatch/pglatch/internal/operate/duration"
	"github.com/pglatch/pglatch/internal/operate/show"
)

const siegesShown = 5

// SiegeStatus is how a policy's site quota stands, with its latest sieges.
type SiegeStatus struct {
	db.SiteQuotaRow
	BesiegedUntil *time.Time      `json:"besieged_until"`
	Sieges        []db.LatchSiege `json:"sieges"`
	// Codes is nil unless the policy is under siege.
	Codes *db.SiegeCodes `json:"codes,omitempty"`
}

// ReadSiegeStatus fails if there is no such policy.
func ReadSiegeStatus(ctx context.Context, queries *db.Queries, policy string) (status SiegeStatus, err error) {
	// LoginStatus checks the policy's name, which the views would not.
	gate, err := queries.LoginStatus(ctx, db.LoginStatusParams{Policy: policy})
	if err != nil {
		return status, err
	}
	status.BesiegedUntil = gate.BesiegedUntil
	if status.SiteQuotaRow, err = queries.SiteQuota(ctx, policy); err != nil {
		return status, err
	}
	if status.BesiegedUntil != nil {
		codes, err := queries.SiegeCodes(ctx, policy)
		if err != nil {
			return status, err
		}
		status.Codes = &codes
	}
	status.Sieges, err = queries.Sieges(ctx, db.SiegesParams{Policy: policy, MaxRows: siegesShown})
	return status, err
}

// State says whether the policy is under siege, and what that means.
func (s SiegeStatus) State() []string {
	var lines sentences
	policy := show.Text(s.Policy)
	switch {
	case s.SiteLimit != nil && *s.SiteLimit == 0:
		lines.say(true, "The policy %s is under siege for as long as its site_limit is 0.", policy)
	case s.BesiegedUntil != nil:
		lines.say(true, "The policy %s is under siege until %s.", policy, show.Time(s.BesiegedUntil))
	default:
		lines.say(true, "The policy %s is not under siege.", policy)
	}
	lines.say(s.BesiegedUntil != nil && s.Enforced, "A new browser needs a mailed code or a pass. Known devices go on as before.")
	lines.say(!s.Enforced, "It is a dry run, so a siege refuses nobody.")
	return lines
}

// CodesInWords tells a siege's honest people from its bots. It is empty if there is no siege.
func (s SiegeStatus) CodesInWords() string {
	if s.Codes == nil {
		return ""
	}
	usual := "The log is too short to say how many new browsers are usual."
	if s.Codes.UsualNewBrowsers != nil {
		usual = "This hour usually has " + show.Count(*s.Codes.UsualNewBrowsers, "new browser") + "."
	}
	return fmt.Sprintf("In the last hour: %s asked for, %s entered. %s", show.Count(s.Codes.Asked, "code"), show.Number(s.Codes.Entered), usual)
}

// Sentences says all of it in words.
func (s SiegeStatus) Sentences() []string {
	lines := sentences(s.State())
	lines.say(s.Codes != nil, "%s", s.CodesInWords())
	if s.SiteLimit == nil {
		lines.say(true, "Its site quota is off. For a site_limit to set: latch doctor")
	} else {
		window := duration.Duration(s.WindowSeconds * float64(time.Second))
		lines.say(true, "Site quota used: %d of %d. It refills every %s.", s.Used, *s.SiteLimit, window)
	}
	for _, siege := range s.Sieges {
		cause := "quota spent"
		if siege.ByHand {
			cause = "by hand"
		}
		lines.say(true, "Siege from %s to %s, %s: %d refused.", show.Time(&siege.StartedAt), show.Time(&siege.EndsAt), cause, siege.Refused)
	}
	return lines
}

// SiegeEnd is what EndSiege did, and how the policy stands after it.
type SiegeEnd struct {
	Ended  bool
	Status SiegeStatus
}

// EndSiege ends a siege and refills the site quota.
func EndSiege(ctx context.Context, queries *db.Queries, policy string) (end SiegeEnd, err error) {
	if end.Ended, err = queries.EndSiege(ctx, policy); err == nil {
		end.Status, err = ReadSiegeStatus(ctx, queries, policy)
	}
	return end, err
}

// GoesOn is true if the policy is still under siege, as it is with a site_limit of 0.
func (e SiegeEnd) GoesOn() bool { return e.Status.BesiegedUntil != nil }

// Sentences says it in words.
func (e SiegeEnd) Sentences() []string {
	if e.GoesOn() {
		return e.Status.State()
	}
	var lines sentences
	lines.say(e.Ended, "The siege is over.")
	lines.say(!e.Ended, "There was no siege.")
	lines.say(e.Status.SiteLimit != nil, "The site quota is refilled.")
	return lines
}

// A Siege is one that is under way. Its refusals are not logged, so it hides the attack that led to it from the alerts.
type Siege struct {
	SiegeStatus
	// Latest is nil if it has no record yet, as with a site_limit of 0 that has refused nobody.
	Latest *db.LatchSiege
	// Before is the widest attack of the hour before it, if one is recorded.
	Before *db.LatchAttack
}

// ReadSieges returns the sieges of every policy.
func ReadSieges(ctx context.Context, queries *db.Queries) ([]Siege, error) {
	policies, err := queries.BesiegedPolicies(ctx)
	if err != nil {
		return nil, err
	}
	var sieges []Siege
	for _, policy := range policies {
		var siege Siege
		if siege.SiegeStatus, err = ReadSiegeStatus(ctx, queries, policy); err != nil {
			return nil, err
		} else if siege.BesiegedUntil == nil {
			continue // It has just ended.
		}
		if len(siege.Sieges) > 0 {
			siege.Latest = &siege.Sieges[0]
			attacks, err := queries.Attacks(ctx, db.AttacksParams{
				Policy: policy, Since: siege.Latest.StartedAt.Add(-time.Hour), Until: siege.Latest.StartedAt, MaxRows: 1})
			if err != nil {
				return nil, err
			} else if len(attacks) > 0 {
				siege.Before = &attacks[0]
			}
		}
		sieges = append(sieges, siege)
	}
	return sieges, nil
}
