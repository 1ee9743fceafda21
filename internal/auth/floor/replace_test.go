package floor

import (
	"testing"
	"time"
)

func TestTheFloorHoldsWhileAReplacementKindIsMeasured(t *testing.T) {
	f := covering(t, 0, "300ms")
	f.measure = func(kind string) (time.Duration, error) {
		expect(t, f, 620*ms)
		return time.ParseDuration(kind)
	}
	if err := f.Cover([]string{"20ms"}); err != nil {
		t.Fatal(err)
	}
	expect(t, f, 60*ms)
}

func TestAKindThatComesBackIsCoveredAgain(t *testing.T) {
	f := covering(t, 0, "20ms", "300ms")
	for _, kinds := range [][]string{{"20ms"}, {"20ms", "300ms"}} {
		if err := f.Cover(kinds); err != nil {
			t.Fatal(err)
		}
	}
	expect(t, f, 620*ms)
}
