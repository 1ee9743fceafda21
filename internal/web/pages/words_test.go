package pages

import "testing"

func TestAWaitIsRoundedUp(t *testing.T) {
	for seconds, want := range map[int]string{
		1: "1 second", 59: "59 seconds", 60: "1 minute", 61: "2 minutes", 899: "15 minutes",
		7200: "120 minutes", 7201: "3 hours", 86400: "24 hours", 172801: "3 days",
	} {
		if got := wait(seconds); got != want {
			t.Errorf("%d seconds: got %q, want %q", seconds, got, want)
		}
	}
}
