package floor

import (
	"testing"
	"testing/synctest"
	"time"
)

func TestAfterOneStallTheFloorComesDownWithNoFurtherHash(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := covering(t, 0, "20ms", "600ms")
		f.Observe("20ms", time.Second)
		time.Sleep(calmAfter)
		expect(t, f, maxStretch*1220*ms)
		time.Sleep(ms)
		expect(t, f, 1220*ms)
	})
}
