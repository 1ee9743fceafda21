package pages

import (
	"hash/maphash"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/google/uuid"
)

const (
	// mostReturns is how often in a row a session is sent straight on to one page.
	mostReturns = 6
	// mostReloads is the same for tabs that are reloaded or reopened, which are counted apart. Only a script that
	// reloads for ever should reach it.
	mostReloads = 50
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
func (r *recentReturns) looping(session uuid.UUID, address string, header http.Header) bool {
	kind, most := "return", mostReturns
	if reloaded(header) {
		kind, most = "reload", mostReloads
	}
	// An app may put a new value in the query each time round.
	page, _, _ := strings.Cut(address, "?")
	key := maphash.String(returnSeed, kind+session.String()+page)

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
	r.current[key] = (count + 1) % (most + 1)
	return count == most
}

// reloaded reports whether a request began with a reload, or from the browser's own controls. A loop's later rounds do
// not: each begins at the onward page.
func reloaded(header http.Header) bool {
	caching := header.Get("Cache-Control")
	return caching == "max-age=0" || caching == "no-cache" || header.Get("Sec-Fetch-Site") == "none"
}
