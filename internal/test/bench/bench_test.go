package bench

import (
	"slices"
	"strings"
	"testing"
)

func TestSummarize(t *testing.T) {
	for want, samples := range map[string][]float64{
		"7.0 (7.0-7.0)":  {7},
		"2.0 (1.0-90.0)": {90, 1, 2},
		"2.5 (1.0-90.0)": {3, 90, 1, 2},
	} {
		before := slices.Clone(samples)
		if got := Summarize(samples).Text(1); got != want {
			t.Errorf("%v: got %s, want %s", before, got, want)
		}
		if !slices.Equal(samples, before) {
			t.Errorf("%v was reordered", before)
		}
	}
}

func TestTableKeepsABarInsideItsCell(t *testing.T) {
	var got strings.Builder
	Table(&got, []string{"a", "b"}, []string{"1|2", "3"})
	if want := "\n| a | b |\n| --- | --- |\n| 1\\|2 | 3 |\n\n"; got.String() != want {
		t.Errorf("got %q, want %q", got.String(), want)
	}
}

func TestNPMTakesOnlyExactVersions(t *testing.T) {
	for name, accepted := range map[string]bool{
		"pg@8.1.0": true, "@scope/name@1.2.3": true, "pg": false, "pg@^8.1.0": false, "pg@8": false, "pg@latest": false,
	} {
		if _, err := npmFolder([]string{name}); (err == nil) != accepted {
			t.Errorf("%s: %v", name, err)
		}
	}
}
