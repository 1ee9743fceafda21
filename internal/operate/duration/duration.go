// Package duration reads lengths of time as operators type them: 30m, 2h, 7d, 1w, 1h30m.
package duration

import (
	"fmt"
	"time"

	"github.com/jackc/pgx/v5/pgtype"
	"github.com/prometheus/common/model"
)

// Duration is a flag's length of time. It is positive, or 0 if the flag is unset. A day is always 24 hours.
type Duration time.Duration

// Parse reads whole numbers of y, w, d, h, m, s and ms, the largest first.
func Parse(text string) (Duration, error) {
	parsed, err := model.ParseDuration(text)
	if err != nil || parsed <= 0 {
		return 0, fmt.Errorf("%+q is not a length of time such as 30m, 2h, 7d, 1w or 1h30m", text)
	}
	return Duration(parsed), nil
}

// UnmarshalText implements encoding.TextUnmarshaler.
func (d *Duration) UnmarshalText(text []byte) (err error) {
	*d, err = Parse(string(text))
	return err
}

// String returns the form that Parse reads.
func (d Duration) String() string { return model.Duration(d).String() }

// Interval returns d for a query, where unset is null.
func (d Duration) Interval() pgtype.Interval {
	return pgtype.Interval{Microseconds: time.Duration(d).Microseconds(), Valid: d != 0}
}
