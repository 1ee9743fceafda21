package pages

import (
	"hash/maphash"
	"strings"
	"sync"
	"time"

	"github.com/google/uuid"
)

const (
	// mostReturns is how often in a row a session is sent straight on to one page.
	mostReturns = 3
	// returnMemory is the least time for which a return is remembered.
	returnMemory = 15 * time.Second
)

var returnSeed = maphash.MakeSeed()

// recentReturns notices an app that keeps sending a signed-in person back. Each server counts for itself, so among
// several a loop only takes more rounds to end.
type recentReturns struct {
	mu sync.Mutex
	// Counts move from current to previous, and are then dropped, which bounds their number without a sweep.
	current, previous map[uint64]int
	started           time.Time
}

// looping counts a return, and reports whether it is one too many. The count then starts again.
func (r *recentReturns) looping(session uuid.UUID, address string) bool {
	// An app may put a new value in the query each time round.
	page, _, _ := strings.Cut(address, "?")
	key := maphash.String(returnSeed, session.String()+page)

	r.mu.Lock()
	defer r.mu.Unlock()
	if age := time.Since(r.started); age > returnMemory {
		r.current, r.previous, r.started = map[uint64]int{}, r.current, time.Now()
		if age > 2*returnMemory {
			r.previous = nil
		}
	}
	count, seen := r.current[key]
	if !seen {
		count = r.previous[key]
	}
	r.current[key] = (count + 1) % (mostReturns + 1)
	return count == mostReturns
}
