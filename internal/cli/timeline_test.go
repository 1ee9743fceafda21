package cli

import (
	"testing"
	"time"

	"github.com/pglatch/pglatch/db"
	"github.com/pglatch/pglatch/internal/operate/report"
	"github.com/pglatch/pglatch/internal/test/check"
)

func TestTheTimelineIsToScaleAndMarksSieges(t *testing.T) {
	start := time.Date(2026, 1, 31, 9, 0, 0, 0, time.UTC)
	minute := func(n int) time.Time { return start.Add(time.Duration(n) * time.Minute) }
	r := report.Report{
		BucketSeconds: 60,
		Activity:      []db.Activity{{At: minute(0), Succeeded: 1}, {At: minute(1), Failed: 1200}, {At: minute(2), Refused: 3200}, {At: minute(3)}},
		Sieges:        []db.LatchSiege{{StartedAt: minute(1).Add(time.Second), EndsAt: minute(3)}},
	}
	check.Equal(t, "the timeline", "\n"+timeline(&r), `
           ▄
failed    ·█·· 1,200
            █
            █
            █
refused   ··█· 3,200
succeeded ▁··· 1
siege      ##
          └09:00
          A column is 1m, and the tallest is 3,200. Times are UTC.
`)
}
