// Package floor decides how long a failed sign-in lasts.
//
// A dummy hash makes an unknown login cost what a real one does, but only
// roughly, and not at all beside an imported hash of another kind. So every
// failure also waits until a floor that outlasts the slowest kind stored.
//
// The floor changes rarely and in whole steps. If it followed each measurement, the length of one reply would reveal
// how long the previous request's hash took.
package floor

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"
)

const (
	// allowance is for the database calls around the hash.
	allowance = 20 * time.Millisecond
	step      = 10 * time.Millisecond
	// calmAfter is how long a floor raised by load stays raised.
	calmAfter = time.Minute
	// maxStretch is the most that load multiplies the floor by, so that one stalled hash cannot make every reply slow.
	maxStretch = 8
	// After measureFor, Cover starts no more measurements, so that many kinds of hash cannot stall a server's start.
	measureFor = 2 * time.Second
	// presumedCost is assumed for a kind that is not yet measured. It is about the cost of the slowest hash accepted.
	presumedCost = 2 * time.Second
)

// Floor is the least time that a failed sign-in takes. It is safe for concurrent use.
type Floor struct {
	least   time.Duration
	measure func(kind string) (time.Duration, error)

	covering sync.Mutex      // held throughout Cover, and guards tried
	tried    map[string]bool // kinds that were measured, or could not be

	mu        sync.Mutex               // guards what follows; never held during a measurement
	costs     map[string]time.Duration // of one comparison, by kind
	behind    bool                     // the last Cover left kinds unmeasured
	stretch   int                      // how many times longer load has made the floor
	stretched time.Time                // when stretch was last set
	told      time.Duration            // what Moved returned last
}

// New returns a floor of at least the given length. measure says what one comparison of a kind of hash costs.
func New(least time.Duration, measure func(kind string) (time.Duration, error)) *Floor {
	return &Floor{least: least, measure: measure, tried: map[string]bool{}, costs: map[string]time.Duration{}}
}

// For returns the floor of an idle server whose slowest hash costs this much.
func For(slowest time.Duration) time.Duration {
	return (2*slowest + allowance + step - 1).Truncate(step)
}

// Cover sets the floor to outlast the slowest of these kinds of hash. It measures each new kind once, so a kind that cannot be
// measured is reported once. Kinds that it has no time for count as slow until a later call measures them.
func (f *Floor) Cover(kinds []string) error {
	f.covering.Lock()
	defer f.covering.Unlock()

	started, behind := time.Now(), false
	var failures error
	for _, kind := range kinds {
		if f.tried[kind] {
			continue
		}
		if time.Since(started) > measureFor {
			behind = true
			break
		}
		f.tried[kind] = true
		failures = errors.Join(failures, f.add(kind))
	}
	// Forget old kinds last, so that the floor never dips while their replacements are being measured.
	f.keepOnly(kinds, behind)
	return failures
}

// add measures a kind and raises the floor at once, without waiting for the other kinds.
func (f *Floor) add(kind string) error {
	cost, err := f.measure(kind)
	if err != nil {
		return fmt.Errorf("measure hashes of kind %q: %w", kind, err)
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.costs[kind] = cost
	return nil
}

// keepOnly forgets every other kind, and records whether some of these are still unmeasured.
func (f *Floor) keepOnly(kinds []string, behind bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for kind := range f.tried {
		if !slices.Contains(kinds, kind) {
			delete(f.tried, kind)
			delete(f.costs, kind)
		}
	}
	f.behind = behind
}

// idle is the floor that the slowest kind needs on an idle server. The caller holds f.mu.
func (f *Floor) idle() time.Duration {
	var slowest time.Duration
	if f.behind {
		slowest = presumedCost
	}
	for _, cost := range f.costs {
		slowest = max(slowest, cost)
	}
	return For(slowest)
}

// Observe reports how long a hash of this kind took. If the machine is so busy that the slowest kind would take nearly
// as long as the floor, the floor doubles until it is long enough.
func (f *Floor) Observe(kind string, took time.Duration) {
	f.mu.Lock()
	defer f.mu.Unlock()
	cost, measured := f.costs[kind]
	if !measured {
		return
	}
	idle := f.idle()
	needed := time.Duration(1.1 * float64(took) * float64(idle) / float64(For(cost)))
	stretch := 1
	for stretch < maxStretch && max(f.least, time.Duration(stretch)*idle) < needed {
		stretch *= 2
	}
	if stretch >= f.currentStretch() {
		f.stretch, f.stretched = stretch, time.Now()
	}
}

// currentStretch returns to 1 after calmAfter, even if no hash has been observed since. The caller holds f.mu.
func (f *Floor) currentStretch() int {
	if time.Since(f.stretched) > calmAfter {
		return 1
	}
	return f.stretch
}

// Length is how long a failure must last now.
func (f *Floor) Length() time.Duration {
	f.mu.Lock()
	defer f.mu.Unlock()
	return max(f.least, time.Duration(f.currentStretch())*f.idle())
}

// After is how long a failure must last if it has waited this long for something else. Only whole steps of the wait are
// added: a very short one depends on what the request was doing beside it, and so would tell a lock from a typo.
func (f *Floor) After(waited time.Duration) time.Duration {
	return f.Length() + waited.Truncate(step)
}

// Moved returns the length, and whether it differs from what Moved returned last.
func (f *Floor) Moved() (length time.Duration, moved bool) {
	length = f.Length()
	f.mu.Lock()
	defer f.mu.Unlock()
	moved, f.told = length != f.told, length
	return length, moved
}

// Mixed reports whether the stored hashes differ in cost.
func (f *Floor) Mixed() bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return len(f.costs) > 1 || f.behind
}
