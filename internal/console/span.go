package console

import (
	"slices"
	"time"
)

const day = 24 * time.Hour

// A span is a stretch of time, and the buckets that its chart has.
type span struct {
	Name, Label, Per string
	length, bucket   time.Duration
	// since and until are zero for one of the choices, which end now.
	since, until time.Time
}

var spans = []span{
	{Name: "hour", Label: "Hour", Per: "minute", length: time.Hour, bucket: time.Minute},
	{Name: "day", Label: "Day", Per: "15 minutes", length: day, bucket: 15 * time.Minute},
	{Name: "month", Label: "Month", Per: "6 hours", length: 30 * day, bucket: 6 * time.Hour},
}

// Fixed is true if it has times of its own.
func (s span) Fixed() bool { return !s.until.IsZero() }

// Words names it in a sentence.
func (s span) Words() string { return either(s.Fixed(), "this span", "the last "+s.Name) }

func (c *call) readSpan() error {
	if name := c.query.Get("span"); name != "" {
		i := slices.IndexFunc(spans, func(s span) bool { return s.Name == name })
		if i < 0 {
			return badRequest("The span must be hour, day or month.")
		}
		c.Span = spans[i]
	}
	if !c.query.Has("since") && !c.query.Has("until") {
		return nil
	}
	since, badSince := time.Parse(time.RFC3339, c.query.Get("since"))
	until, badUntil := time.Parse(time.RFC3339, c.query.Get("until"))
	length := until.Sub(since)
	if badSince != nil || badUntil != nil || length <= 0 || length > 1000*day || !since.Before(c.User.Now) {
		return badRequest("since and until must be times such as 2026-01-31T09:00:00Z, in that order and within 1,000 days, with since in the past.")
	}
	c.Span = span{Per: "day", bucket: day}
	if i := slices.IndexFunc(spans, func(s span) bool { return length <= 3*s.length }); i >= 0 {
		c.Span = span{Per: spans[i].Per, bucket: spans[i].bucket}
	}
	c.Span.since, c.Span.until, c.Span.Label = since, until, c.When(since)+" to "+c.When(until)
	return nil
}

// since is the start of the span's first bucket. Buckets begin at round times, so the chart does not shift on refresh.
func (c *call) since() time.Time {
	if c.Span.Fixed() {
		return c.Span.since.Truncate(c.Span.bucket)
	}
	return c.User.Now.Truncate(c.Span.bucket).Add(c.Span.bucket - c.Span.length)
}

func (c *call) until() time.Time {
	if c.Span.Fixed() && c.Span.until.Before(c.User.Now) {
		return c.Span.until
	}
	return c.User.Now
}

// Spans lists the choices.
func (c *call) Spans() []span { return spans }

// Around returns the address of the overview of an attack's own times, with a little on each side.
func (c *call) Around(policy string, first, last time.Time) string {
	margin := max(5*time.Minute, last.Sub(first)/10)
	at := func(t time.Time) string { return t.UTC().Truncate(time.Minute).Format(time.RFC3339) }
	return c.Link("overview", "policy", policy, "since", at(first.Add(-margin)), "until", at(last.Add(margin)))
}
