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
	"errors"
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
	// patience is how long one Cover goes on starting measurements, so that many kinds cannot stall a server's start.
	patience = 2 * time.Second
	// presumedCost stands for kinds that are left to measure. It is about that of the slowest hash accepted.
	presumedCost = 2 * time.Second
)

// Floor is safe for concurrent use.
type Floor struct {
	least   time.Duration
	measure func(kind string) (time.Duration, error)

	covering sync.Mutex // held throughout Cover, and guards unusable
	unusable map[string]bool

	mu        sync.Mutex
	costs     map[string]time.Duration
	slowest   time.Duration
	behind    bool
	stretch   int
	stretched time.Time
	told      time.Duration
}

// New returns a floor of at least the given length. measure says what one comparison of a kind of hash costs.
func New(least time.Duration, measure func(kind string) (time.Duration, error)) *Floor {
	return &Floor{least: least, measure: measure, costs: map[string]time.Duration{}}
}

// For returns the floor of an idle server whose slowest hash costs this much.
func For(slowest time.Duration) time.Duration {
	return (2*slowest + allowance + step - 1).Truncate(step)
}

// Cover makes the floor outlast exactly these kinds, measuring those that are new and rising after each.
// If that takes long it leaves the rest to the next call, and presumes meanwhile that they are slow.
// A kind that cannot be measured is reported once, and the others are covered.
func (f *Floor) Cover(kinds []string) error {
	f.covering.Lock()
	defer f.covering.Unlock()

	started := time.Now()
	costs := make(map[string]time.Duration, len(kinds))
	unusable := map[string]bool{}
	var slowest time.Duration
	var failures []error
	behind := false
	for _, kind := range kinds {
		cost, measured := f.costs[kind] // Only Cover writes it.
		switch {
		case measured:
		case f.unusable[kind]:
			unusable[kind] = true
			continue
		case time.Since(started) > patience:
			behind, slowest = true, max(slowest, presumedCost)
			continue
		default:
			var err error
			if cost, err = f.measure(kind); err != nil {
				unusable[kind] = true
				failures = append(failures, fmt.Errorf("measure hashes of kind %q: %w", kind, err))
				continue
			}
			f.rise(kind, cost)
		}
		costs[kind], slowest = cost, max(slowest, cost)
	}
	f.unusable = unusable

	f.mu.Lock()
	defer f.mu.Unlock()
	f.costs, f.slowest, f.behind = costs, slowest, behind
	return errors.Join(failures...)
}

func (f *Floor) rise(kind string, cost time.Duration) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.costs[kind], f.slowest = cost, max(f.slowest, cost)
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
