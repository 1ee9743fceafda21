package duration

import (
	"testing"
	"time"
)

func TestParse(t *testing.T) {
	const day = 24 * time.Hour
	for text, want := range map[string]time.Duration{
		"30m": 30 * time.Minute, "2h": 2 * time.Hour, "7d": 7 * day, "1w": 7 * day, "1d12h": 36 * time.Hour,
	} {
		if got, err := Parse(text); err != nil || time.Duration(got) != want {
			t.Errorf("%s: got %v, %v", text, got, err)
		}
	}
	// Taken for unset, any of these would make a ban with no end.
	for _, text := range []string{"", "0", "0h", "-1h", "7", "1M", "1.5h", "forever", "300y", "99999999999999999999w"} {
		if got, err := Parse(text); err == nil {
			t.Errorf("%q was read as %v", text, got)
		}
	}
}
