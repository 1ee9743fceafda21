package floor

import (
	"errors"
	"testing"
	"testing/synctest"
	"time"
)

const ms = time.Millisecond

// covering returns a floor over kinds of hash that are named for their cost, such as "20ms".
func covering(t *testing.T, least time.Duration, kinds ...string) *Floor {
	t.Helper()
	f := New(least, time.ParseDuration)
	if err := f.Cover(kinds); err != nil {
		t.Fatal(err)
	}
	return f
}

func expect(t *testing.T, f *Floor, want time.Duration) {
	t.Helper()
	if got := f.Length(); got != want {
		t.Errorf("the floor is %s, want %s", got, want)
	}
}

func TestTheFloorRoundsUpToAWholeStep(t *testing.T) {
	for cost, want := range map[time.Duration]time.Duration{0: 20 * ms, 20 * ms: 60 * ms, 20*ms + 1: 70 * ms, 25 * ms: 70 * ms} {
		if got := For(cost); got != want {
			t.Errorf("For(%s) = %s, want %s", cost, got, want)
		}
	}
}

func TestTheFloorFollowsTheSlowestKindStored(t *testing.T) {
	f := covering(t, 0, "20ms", "300ms", "1ms")
	expect(t, f, 620*ms)
	if !f.Mixed() {
		t.Error("three kinds are not mixed")
	}
	if err := f.Cover([]string{"20ms"}); err != nil || f.Mixed() {
		t.Errorf("with one kind left: error %v, mixed %t", err, f.Mixed())
	}
	expect(t, f, 60*ms)
}

func TestASettingRaisesTheFloorButNeverLowersIt(t *testing.T) {
	expect(t, covering(t, time.Second, "20ms"), time.Second)
	expect(t, covering(t, ms, "20ms"), 60*ms)
}

func TestAKindIsMeasuredOnce(t *testing.T) {
	measured := 0
	f := New(0, func(string) (time.Duration, error) { measured++; return ms, nil })
	if err := errors.Join(f.Cover([]string{"a"}), f.Cover([]string{"a", "b"})); err != nil || measured != 2 {
		t.Errorf("%d measurements of two kinds, error %v", measured, err)
	}
}

func TestAnUnusableKindIsReportedAndTheRestCovered(t *testing.T) {
	f := New(0, time.ParseDuration)
	if f.Cover([]string{"unusable", "300ms"}) == nil {
		t.Error("no error")
	}
	f.Observe("unusable", time.Hour)
	expect(t, f, 620*ms)
}

func TestLoadDoublesTheFloorUpToALimit(t *testing.T) {
	for took, want := range map[time.Duration]time.Duration{
		20 * ms: 60 * ms, 50 * ms: 60 * ms, 60 * ms: 120 * ms, 200 * ms: 240 * ms, time.Hour: 480 * ms,
	} {
		f := covering(t, 0, "20ms")
		f.Observe("20ms", took)
		expect(t, f, want)
	}
}

func TestLoadSeenOnAQuickKindProtectsTheSlowOne(t *testing.T) {
	f := covering(t, 0, "20ms", "300ms")
	f.Observe("20ms", 80*ms)
	if slow := 4 * 300 * ms; f.Length() < slow {
		t.Errorf("the floor is %s, but the slow kind would now take %s", f.Length(), slow)
	}
}

func TestARaisedFloorFallsOnlyAfterACalm(t *testing.T) {
	f := covering(t, 0, "20ms")
	f.Observe("20ms", 200*ms)
	f.Observe("20ms", 20*ms)
	expect(t, f, 240*ms)

	f.stretched = f.stretched.Add(-calmAfter - time.Second)
	f.Observe("20ms", 20*ms)
	expect(t, f, 60*ms)
}

func TestAnUnusableKindIsReportedOnce(t *testing.T) {
	f := New(0, time.ParseDuration)
	for i, want := range []bool{true, false, false} {
		if err := f.Cover([]string{"unusable"}); (err != nil) != want {
			t.Errorf("call %d: %v", i+1, err)
		}
	}
}

func TestTheFloorRisesBeforeTheNextKindIsMeasured(t *testing.T) {
	f := New(0, nil)
	var during time.Duration
	f.measure = func(kind string) (time.Duration, error) {
		during = f.Length()
		return time.ParseDuration(kind)
	}
	if err := f.Cover([]string{"300ms", "1ms"}); err != nil || during != 620*ms {
		t.Errorf("the floor was %s during the last measurement, error %v", during, err)
	}
}

func TestKindsLeftToMeasureArePresumedSlow(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := New(0, func(kind string) (time.Duration, error) {
			time.Sleep(measureFor + ms)
			return time.ParseDuration(kind)
		})
		for _, want := range []time.Duration{For(presumedCost), For(presumedCost), 620 * ms} {
			if err := f.Cover([]string{"1ms", "2ms", "300ms"}); err != nil || !f.Mixed() {
				t.Errorf("error %v, mixed %t", err, f.Mixed())
			}
			expect(t, f, want)
		}
	})
}

func TestEachMoveIsToldOnce(t *testing.T) {
	f := covering(t, 0, "20ms")
	for i, want := range []bool{true, false} {
		if length, moved := f.Moved(); moved != want || length != 60*ms {
			t.Errorf("call %d: %s, moved %t", i+1, length, moved)
		}
	}
}

func TestOnlyWholeStepsOfAWaitLengthenAFailure(t *testing.T) {
	f := covering(t, 0, "20ms")
	for waited, want := range map[time.Duration]time.Duration{0: 60 * ms, 80 * time.Microsecond: 60 * ms, 9 * ms: 60 * ms, 155 * ms: 210 * ms} {
		if got := f.After(waited); got != want {
			t.Errorf("after waiting %v: got %v, want %v", waited, got, want)
		}
	}
}
