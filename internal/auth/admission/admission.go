// Package admission shares out a server's cores and connections, so that no network, account or crowd can take them all.
//
// There is one mechanism, the Queue, and a sign-in passes three of them:
//
//  1. Entry, before the claim. This is where overload is refused, so it costs nobody an attempt. It lets in only as
//     many as can soon be hashed, and one at a time for each login. Twenty right passwords for one account thus each
//     claim, compare and clear before the next, instead of locking it.
//  2. Connections, for each query of any route.
//  3. Hashes, for each hash. Its permit is held only while hashing, so a request that waits for a database row, or is
//     refused without a hash, keeps no core from the others.
//
// All of this only schedules one process's work: the limits on guessing are the database's.
package admission

import (
	"errors"
	"net/netip"
	"runtime"
	"time"
)

// ErrOverloaded means that a queue was too full for a request, or that it waited too long.
var ErrOverloaded = errors.New("too many requests are waiting")

// Cores is how many hashes can run at once. It is read before the server adds threads for its other work.
var Cores = runtime.GOMAXPROCS(0)

// Client says whose share of a queue a request uses.
type Client struct {
	// Known is set once the request has shown something for Login that cannot be forged, such as a device's tag or a
	// session. All other requests are strangers.
	Known   bool
	Address netip.Addr
	// Login is already folded, so that all spellings use the same share. It is empty if the request names none.
	Login string
}

// Scheduler is a server's queues.
type Scheduler struct {
	Entry, Connections, Hashes *Queue
	// NewPasswords is for the breach look-ups of newly chosen passwords. No claim comes first, so nothing else limits them.
	NewPasswords *Queue
}

// New returns the queues of a server with this many cores and database connections. Each queue has its shares, the
// number of requests that may wait, and the longest wait. A network is an IPv4 address or an IPv6 /48.
func New(cores, connections int) *Scheduler {
	maxWaiting := max(256, 32*cores)
	quarter := max(1, connections/4)
	return &Scheduler{
		// Two for each core let one network keep every core busy while its next requests claim.
		Entry: NewQueue(Shares{All: 16 * cores, Class: 8 * cores, Network: 2 * cores, Login: 1}, maxWaiting, 5*time.Second),
		Connections: NewQueue(
			Shares{All: connections, Class: max(1, connections*3/5), Network: quarter, Login: quarter}, maxWaiting, 4*time.Second),
		// Entry bounds those who wait here, and none of them is refused.
		Hashes: NewQueue(Shares{All: cores, Class: cores, Network: cores, Login: cores}, 0, 0),
		// This leaves half of the breach API's concurrent look-ups to sign-ins.
		NewPasswords: NewQueue(Shares{All: 8, Class: 8, Network: 4, Login: 1}, maxWaiting, 4*time.Second),
	}
}

// Stats is the load of hashing at one moment.
type Stats struct {
	Hashing int // requests that are hashing
	Waiting int // requests on their way to a hash
}

// Stats returns the current load.
func (s *Scheduler) Stats() Stats {
	entered, outside := s.Entry.Load()
	hashing, _ := s.Hashes.Load()
	return Stats{Hashing: hashing, Waiting: outside + max(0, entered-hashing)}
}
