// Package floor decides how long a failed sign-in lasts.
//
// A dummy hash makes an unknown login cost what a real one does, but only
// roughly, and not at all beside an imported hash of another kind. So every
// failure also waits until a floor that outlasts the slowest kind stored.
//
// The floor moves in rare, whole steps. One that tracked each measurement would
// carry the timing of the previous request into the next.
package floor

import (
	"fmt"
	"sync"
	"time"
)

const (
	// allowance is for the database calls around the hash.
	allowance = 20 * time.Millisecond
	step      = 10 * time.Millisecond
	// calmAfter is how long a floor raised by load stays raised.
	calmAfter = time.Minute
	// maxStretch keeps one stalled request from holding every reply for long.
	maxStretch = 8
)

// Floor is safe for concurrent use.
type Floor struct {
	least   time.Duration
	measure func(kind string) (time.Duration, error)

	mu        sync.Mutex
	costs     map[string]time.Duration
	slowest   time.Duration
	stretch   int
	stretched time.Time
}

// New returns a floor of at least the given length. measure says what one comparison of a kind of hash costs.
func New(least time.Duration, measure func(kind string) (time.Duration, error)) *Floor {
	return &Floor{least: least, measure: measure}
}

// For returns the floor of an idle server whose slowest hash costs this much.
func For(slowest time.Duration) time.Duration {
	return (2*slowest + allowance + step - 1).Truncate(step)
}

// Cover makes the floor outlast exactly these kinds, measuring those that are new.
// It covers the rest even if one cannot be measured.
func (f *Floor) Cover(kinds []string) (err error) {
	f.mu.Lock()
	known := f.costs // Replaced whole, never changed.
	f.mu.Unlock()

	costs := make(map[string]time.Duration, len(kinds))
	var slowest time.Duration
	for _, kind := range kinds {
		cost, measured := known[kind]
		if !measured {
			var failure error
			if cost, failure = f.measure(kind); failure != nil {
				err = fmt.Errorf("measure hashes of kind %q: %w", kind, failure)
				continue
			}
		}
		costs[kind], slowest = cost, max(slowest, cost)
	}

	f.mu.Lock()
	defer f.mu.Unlock()
	f.costs, f.slowest = costs, slowest
	return err
}

// Observe reports how long a request took to get through a hash of this kind. If at that pace the slowest kind
// would come near the floor, the floor doubles until it would not.
func (f *Floor) Observe(kind string, took time.Duration) {
	f.mu.Lock()
	defer f.mu.Unlock()
	cost, measured := f.costs[kind]
	if !measured {
		return
	}
	needed := time.Duration(1.1 * float64(took) * float64(For(f.slowest)) / float64(For(cost)))
	stretch := 1
	for stretch < maxStretch && max(f.least, time.Duration(stretch)*For(f.slowest)) < needed {
		stretch *= 2
	}
	if stretch >= f.stretch || time.Since(f.stretched) > calmAfter {
		f.stretch, f.stretched = stretch, time.Now()
	}
}

// Length is how long a failure must last now.
func (f *Floor) Length() time.Duration {
	f.mu.Lock()
	defer f.mu.Unlock()
	return max(f.least, time.Duration(max(f.stretch, 1))*For(f.slowest))
}

// Mixed reports whether the stored hashes differ in cost.
func (f *Floor) Mixed() bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return len(f.costs) > 1
}
