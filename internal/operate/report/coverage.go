package report

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/pglatch/pglatch/db"
	"github.com/pglatch/pglatch/internal/operate"
	"github.com/pglatch/pglatch/internal/operate/show"
)

// OtherPolicy is a policy, besides the one reported on, that needs a look.
type OtherPolicy struct {
	Policy        string     `json:"policy"`
	UnderAttack   bool       `json:"under_attack"`
	BesiegedUntil *time.Time `json:"besieged_until"`
	// Attacks counts its episodes in the report's span.
	Attacks int `json:"attacks"`
}

// readCoverage finds what the verdict could not check, and how the other policies stand.
func (r *Report) readCoverage(ctx context.Context, queries *db.Queries) error {
	policies, err := queries.DetectionStatus(ctx)
	if err != nil {
		return err
	}
	r.Now.Others = []OtherPolicy{}
	for _, p := range policies {
		if p.Policy == r.Policy {
			r.Now.Detection = p
			continue
		}
		site, err := operate.ReadSiegeStatus(ctx, queries, p.Policy)
		if err != nil {
			return err
		}
		attacks, err := queries.Attacks(ctx, db.AttacksParams{Since: r.Since, Until: r.Until, Policy: p.Policy, MaxRows: everyRow})
		if err != nil {
			return err
		}
		other := OtherPolicy{p.Policy, slices.Contains(r.Now.Elsewhere, p.Policy), site.BesiegedUntil, len(attacks)}
		if other.UnderAttack || other.BesiegedUntil != nil || other.Attacks > 0 {
			r.Now.Others = append(r.Now.Others, other)
		}
	}
	return nil
}

func (o OtherPolicy) sentence() string {
	state := "had " + show.Count(int64(o.Attacks), "attack") + " in this span"
	if o.UnderAttack {
		state = "is UNDER ATTACK"
	} else if o.BesiegedUntil != nil {
		state = "is under siege until " + show.Time(o.BesiegedUntil)
	}
	return fmt.Sprintf("The policy %s %s.", show.Text(o.Policy), state)
}

// Unchecked says what the absence of an attack does not cover. It is empty if everything was checked.
func Unchecked(d db.Detection) string {
	if d.GuessingOff {
		return strings.TrimSpace(uncheckedStuffing(d) + " Guessing is not looked for: guessing_failures is null.")
	}
	return uncheckedStuffing(d)
}

func uncheckedStuffing(d db.Detection) string {
	switch {
	case d.SummarisedTo == nil:
		return "No prune has run, so past attacks and slow ones have not been looked for."
	case d.Stale:
		return fmt.Sprintf("The summaries are stale: attacks after %s, and slow ones, have not been looked for.", show.Time(d.SummarisedTo))
	case d.SlowStuffing == "too_new":
		return "A slow attack cannot be told yet: it takes 6 days of history to know what is usual."
	case d.SlowStuffing == "off":
		return "Stuffing, fast or slow, is not looked for: stuffing_logins is null."
	}
	return ""
}

// Skipped counts the right passwords that were asked for no code, for one reason.
type Skipped struct {
	Count int64
	Why   string
}

// SkippedCodes returns each reason that occurred.
func SkippedCodes(c db.Confirmations) []Skipped {
	return slices.DeleteFunc([]Skipped{
		{c.KnownDevice, "a known device"},
		{c.FamiliarAddress, "a familiar address"},
		{c.SecondStep, "the account has a second step"},
		{c.Waived, "waived"},
		{c.CannotMail, "the account cannot be mailed"},
		{c.WouldAsk, "confirm_strangers is off, or the policy is a dry run"},
		{c.OnlyCleared, "the app calls clear_login_attempt, which never asks"},
	}, func(s Skipped) bool { return s.Count == 0 })
}

// CodesInWords says how many right passwords were asked for a code, entered it, or skipped it and why.
func CodesInWords(c db.Confirmations) []string {
	lines := []string{fmt.Sprintf("%s asked for, %s entered", show.Number(c.Asked), show.Number(c.Entered))}
	for _, skipped := range SkippedCodes(c) {
		lines = append(lines, fmt.Sprintf("%s skipped: %s", show.Number(skipped.Count), skipped.Why))
	}
	return lines
}
