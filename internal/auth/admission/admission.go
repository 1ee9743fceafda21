// Package admission queues requests for the few slots in which passwords are hashed. It runs before the claim, so a
// request refused for overload is not counted as an attempt.
//
// A request takes up to three things, always in this order:
//
//  1. The turn of its (Login, Device) line, kept until Leave. Twenty right
//     passwords for one account thus each claim, compare and clear before the
//     next, instead of locking it, and a flood on one login fills one slot.
//  2. For a known device, its login's one priority place, kept until
//     ReleaseSlot, so that many cookies for one account buy nothing.
//  3. A hash slot, kept until ReleaseSlot. Known devices go first, but
//     strangers who are waiting for a slot get at least one in four.
//
// A stranger is a request without a known-device cookie. Strangers and known devices wait in separate bounded queues.
// One address cannot fill the strangers' queue or a login's line, so it cannot keep out an owner who has no cookie. All
// of this only schedules one process's work: the limits on guessing are the database's.
package admission

import (
	"cmp"
	"context"
	"errors"
	"net/netip"
	"runtime"
	"slices"
	"sync"
	"time"
)

const (
	// maxPassedOver is how many slots in a row may go past a waiting stranger.
	maxPassedOver = 3
	// deviceShares divides the known devices' queue: one login may fill one share.
	deviceShares = 4
)

// ErrOverloaded means that there was no room to wait, or that the wait ran out.
var ErrOverloaded = errors.New("too many requests are waiting to hash")

// Options sizes a Scheduler. A field that is not positive takes its default.
type Options struct {
	// Slots is how many requests may hash at once. Default: the cores.
	Slots int
	// Queue is how many strangers may wait, and separately how many known
	// devices, a quarter of them at most for one login. Default: 32 a slot,
	// and at least 256.
	Queue int
	// PerLogin is the length of one line, counting the request that has the
	// turn. Default: 128.
	PerLogin int
	// PerAddress is how many strangers from one address may wait. Default: 100.
	PerAddress int
	// MaxWait is the longest that Enter waits. Default: 5 seconds.
	MaxWait time.Duration
}

// Request names the line to join.
type Request struct {
	// Login is already folded, so that all spellings share a line.
	Login string
	// Device is empty unless the request has an authenticated known-device
	// cookie for Login.
	Device string
	// Address is where the request is from, if that is known.
	Address netip.Addr
}

type line struct{ login, device string }

func (r Request) line() line  { return line{r.Login, r.Device} }
func (r Request) known() bool { return r.Device != "" }

// A party is who a waiting request is charged to, so that nobody can fill a queue: the login for a known device, and
// the address for a stranger. IPv6 addresses are grouped by /56, which one customer can hold.
type party struct {
	login   string
	network netip.Prefix
}

func (r Request) party() party {
	if r.known() {
		return party{login: r.Login}
	}
	network, _ := r.Address.Prefix(min(r.Address.BitLen(), 56)) // The length is always in range.
	return party{network: network}
}

// Cores is how many hashes can run at once. It is read before the server adds threads for its other work.
var Cores = runtime.GOMAXPROCS(0)

// Stats is a Scheduler's load at one moment.
type Stats struct {
	Hashing int // requests that hold a slot
	Waiting int // requests inside Enter
}

// Scheduler hands out turns and hash slots. It starts no goroutine.
type Scheduler struct {
	options Options

	mu         sync.Mutex // guards what follows, and each Ticket's stage
	turns      lines[line]
	places     lines[string] // by login
	strangers  queue
	devices    queue
	waitingBy  map[party]int
	hashing    int
	arrivals   uint64
	passedOver int
}

type queue struct {
	waiting int       // for a turn, a place or a slot
	ready   []*Ticket // those that lack only a slot, oldest first
}

type stage int

const (
	waiting stage = iota
	hashing
	released
)

// Ticket is a turn and, until ReleaseSlot, a hash slot. Its holder must call Leave. A nil Ticket holds neither.
type Ticket struct {
	scheduler *Scheduler
	request   Request
	stage     stage
	arrival   uint64
	granted   chan struct{}
}

// New returns an empty Scheduler.
func New(options Options) *Scheduler {
	if options.Slots <= 0 {
		options.Slots = Cores
	}
	if options.Queue <= 0 {
		options.Queue = max(256, 32*options.Slots)
	}
	if options.PerLogin <= 0 {
		options.PerLogin = 128
	}
	if options.PerAddress <= 0 {
		options.PerAddress = 100
	}
	if options.MaxWait <= 0 {
		options.MaxWait = 5 * time.Second
	}
	return &Scheduler{
		options:   options,
		turns:     lines[line]{},
		places:    lines[string]{},
		waitingBy: map[party]int{},
	}
}

// Enter waits for the request's turn and then for a hash slot. It returns
// ErrOverloaded at once if there is no room to wait, and after MaxWait; if ctx
// ends first, it returns that error. After an error nothing is held.
func (s *Scheduler) Enter(ctx context.Context, request Request) (*Ticket, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	t := &Ticket{scheduler: s, request: request, granted: make(chan struct{})}
	if !s.join(t) {
		return nil, ErrOverloaded
	}
	timeout := time.NewTimer(s.options.MaxWait)
	defer timeout.Stop()

	// Leave also hands on a slot that was granted just as the wait ended.
	select {
	case <-t.granted:
		return t, nil
	case <-timeout.C:
		t.Leave()
		return nil, ErrOverloaded
	case <-ctx.Done():
		t.Leave()
		return nil, ctx.Err()
	}
}

// Stats returns the current load.
func (s *Scheduler) Stats() Stats {
	s.mu.Lock()
	defer s.mu.Unlock()
	return Stats{Hashing: s.hashing, Waiting: s.strangers.waiting + s.devices.waiting}
}

// ReleaseSlot gives back the hash slot and keeps the turn. It is idempotent.
func (t *Ticket) ReleaseSlot() {
	if t == nil {
		return
	}
	s := t.scheduler
	s.mu.Lock()
	defer s.mu.Unlock()
	s.release(t)
	s.grantSlots()
}

// Leave gives back the slot, if it is still held, and the turn. It is idempotent.
func (t *Ticket) Leave() {
	if t == nil {
		return
	}
	s := t.scheduler
	s.mu.Lock()
	defer s.mu.Unlock()
	s.release(t)
	if next := s.turns.leave(t.request.line(), t); next != nil {
		s.beginTurn(next)
	}
	s.grantSlots()
}

func (s *Scheduler) join(t *Ticket) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.mustWait(t.request) && !s.hasRoom(t.request) {
		return false
	}
	s.arrivals++
	t.arrival = s.arrivals
	s.countWaiting(t.request, 1)
	if s.turns.join(t.request.line(), t) {
		s.beginTurn(t)
	}
	s.grantSlots()
	return true
}

// The methods below are called with s.mu held.

// mustWait lets a request use an idle slot even while a few long lines fill the queue.
func (s *Scheduler) mustWait(r Request) bool {
	return s.hashing == s.options.Slots || len(s.turns[r.line()]) > 0 || (r.known() && len(s.places[r.Login]) > 0)
}

func (s *Scheduler) hasRoom(r Request) bool {
	share := s.options.Queue
	if r.known() {
		share = max(1, s.options.Queue/deviceShares)
	} else if r.Address.IsValid() {
		share = s.options.PerAddress
	}
	return s.waitingBy[r.party()] < share && s.queueOf(r).waiting < s.options.Queue && len(s.turns[r.line()]) < s.options.PerLogin
}

func (s *Scheduler) queueOf(r Request) *queue {
	if r.known() {
		return &s.devices
	}
	return &s.strangers
}

func (s *Scheduler) countWaiting(r Request, change int) {
	s.queueOf(r).waiting += change
	s.waitingBy[r.party()] += change
	if s.waitingBy[r.party()] == 0 {
		delete(s.waitingBy, r.party())
	}
}

func (s *Scheduler) beginTurn(t *Ticket) {
	if t.request.known() && !s.places.join(t.request.Login, t) {
		return
	}
	if t.request.known() {
		s.devices.ready = append(s.devices.ready, t)
		return
	}
	// Insert by time of arrival. Sent to the back, a request that had waited for its login's turn would wait out the
	// whole queue again, and time out.
	ready := s.strangers.ready
	i, _ := slices.BinarySearchFunc(ready, t.arrival, func(other *Ticket, arrival uint64) int { return cmp.Compare(other.arrival, arrival) })
	s.strangers.ready = slices.Insert(ready, i, t)
}

func (s *Scheduler) stopWaiting(t *Ticket) {
	q := s.queueOf(t.request)
	q.ready = slices.DeleteFunc(q.ready, func(other *Ticket) bool { return other == t })
	s.countWaiting(t.request, -1)
}

// release gives up everything that t holds or waits for, except its turn.
func (s *Scheduler) release(t *Ticket) {
	switch t.stage {
	case waiting:
		s.stopWaiting(t)
	case hashing:
		s.hashing--
	case released:
		return
	}
	t.stage = released
	if next := s.places.leave(t.request.Login, t); next != nil {
		s.devices.ready = append(s.devices.ready, next)
	}
}

// grantSlots hands free slots to ready requests. It runs after every change, so no slot is idle while one is ready.
func (s *Scheduler) grantSlots() {
	for s.hashing < s.options.Slots {
		devices, strangers := s.devices.ready, s.strangers.ready
		var next *Ticket
		switch {
		case len(strangers) > 0 && (len(devices) == 0 || s.passedOver >= maxPassedOver):
			next = strangers[0]
			s.passedOver = 0
		case len(devices) > 0:
			next = devices[0]
			if len(strangers) > 0 {
				s.passedOver++
			}
		default:
			return
		}
		s.stopWaiting(next)
		next.stage = hashing
		s.hashing++
		close(next.granted)
	}
}
