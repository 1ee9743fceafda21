package report

import (
	"errors"
	"fmt"
	"time"

	"github.com/pglatch/pglatch/internal/operate/duration"
)

const (
	day         = 24 * time.Hour
	longestSpan = 10 * 366 * day
	// columns is the most whole buckets in a timeline, which then fits a terminal of 80.
	columns = 60
)

// Moment is a flag's time, given outright or as how long ago.
type Moment struct {
	at  *time.Time
	ago duration.Duration
}

// UnmarshalText implements encoding.TextUnmarshaler. A time with no zone is UTC, like those that are printed.
func (m *Moment) UnmarshalText(text []byte) error {
	if ago, err := duration.Parse(string(text)); err == nil {
		*m = Moment{ago: ago}
		return nil
	}
	for _, clock := range []string{"", "T15:04", " 15:04", "T15:04:05", " 15:04:05"} {
		for _, zone := range []string{"", "Z07:00", "Z07"} {
			if at, err := time.Parse(time.DateOnly+clock+zone, string(text)); err == nil {
				*m = Moment{at: &at}
				return nil
			}
		}
	}
	return fmt.Errorf("%+q is not a time such as 2026-01-31T09:00, or how long ago such as 2h or 7d", text)
}

// Time returns the moment as of now, or nil if it was not given.
func (m Moment) Time(now time.Time) *time.Time {
	if m == (Moment{}) {
		return nil
	}
	return new(m.resolve(now, now))
}

func (m Moment) resolve(now, unset time.Time) time.Time {
	switch {
	case m.at != nil:
		return *m.at
	case m.ago != 0:
		return now.Add(-time.Duration(m.ago))
	}
	return unset
}

// span returns the times that a request means, and the length of a bucket. It ends by now. A start that is given
// outright moves back to a whole minute, as the summaries do, and any other to a whole bucket, for a round axis.
func (r Request) span(now time.Time) (since, until time.Time, bucket time.Duration, err error) {
	if until = r.Until.resolve(now, now); until.After(now) {
		until = now
	}
	since = r.Since.resolve(now, until.Add(-day))
	switch {
	case !since.Before(until):
		return since, until, 0, errors.New("--since must be in the past, and before --until")
	case until.Sub(since) > longestSpan:
		return since, until, 0, errors.New("--since is over 10 years before --until")
	}
	if bucket = bucketFor(until.Sub(since)); r.Since.at == nil {
		since = since.Truncate(min(bucket, day))
	}
	return since.Truncate(time.Minute).UTC(), until.UTC(), bucket, nil
}

// bucketFor returns the shortest round length of which a span holds no more than columns.
func bucketFor(span time.Duration) time.Duration {
	for _, minutes := range []int{1, 2, 5, 10, 15, 30, 60, 120, 180, 360, 720} {
		if bucket := time.Duration(minutes) * time.Minute; span/bucket <= columns {
			return bucket
		}
	}
	return (span/columns + day - 1).Truncate(day)
}
