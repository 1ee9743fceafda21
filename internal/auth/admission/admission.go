// Package admission decides who may hash now. It runs before the claim, so a
// request refused for overload costs nobody an attempt.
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
// Strangers and known devices wait in separate bounded queues. One address
// cannot fill the strangers' queue or a login's line, so it cannot keep out an
// owner who has no cookie. All of this is
// one process's scheduling: the limits on guessing are the database's.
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

// Options sizes a Gate. A field that is not positive takes its default.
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

// party is whose share of its queue a request takes: its login's for a known
// device, and its address's for a stranger. One IPv6 customer can hold a /56.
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

// Stats is a Gate's load at one moment.
type Stats struct {
	Hashing int // requests that hold a slot
	Waiting int // requests inside Enter
}

// Gate hands out turns and hash slots. It starts no goroutine.
type Gate struct {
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
	gate    *Gate
	request Request
	stage   stage
	arrival uint64
	granted chan struct{}
}

// New returns an empty Gate.
func New(options Options) *Gate {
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
	return &Gate{
		options:   options,
		turns:     lines[line]{},
		places:    lines[string]{},
		waitingBy: map[party]int{},
	}
}

// Enter waits for the request's turn and then for a hash slot. It returns
// ErrOverloaded at once if there is no room to wait, and after MaxWait; if ctx
// ends first, it returns that error. After an error nothing is held.
func (g *Gate) Enter(ctx context.Context, request Request) (*Ticket, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	t := &Ticket{gate: g, request: request, granted: make(chan struct{})}
	if !g.join(t) {
		return nil, ErrOverloaded
	}
	timeout := time.NewTimer(g.options.MaxWait)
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
func (g *Gate) Stats() Stats {
	g.mu.Lock()
	defer g.mu.Unlock()
	return Stats{Hashing: g.hashing, Waiting: g.strangers.waiting + g.devices.waiting}
}

// ReleaseSlot gives back the hash slot and keeps the turn. It is idempotent.
func (t *Ticket) ReleaseSlot() {
	if t == nil {
		return
	}
	g := t.gate
	g.mu.Lock()
	defer g.mu.Unlock()
	g.release(t)
	g.grantSlots()
}

// Leave gives back the slot, if it is still held, and the turn. It is idempotent.
func (t *Ticket) Leave() {
	if t == nil {
		return
	}
	g := t.gate
	g.mu.Lock()
	defer g.mu.Unlock()
	g.release(t)
	if next := g.turns.leave(t.request.line(), t); next != nil {
		g.beginTurn(next)
	}
	g.grantSlots()
}

func (g *Gate) join(t *Ticket) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.mustWait(t.request) && !g.hasRoom(t.request) {
		return false
	}
	g.arrivals++
	t.arrival = g.arrivals
	g.countWaiting(t.request, 1)
	if g.turns.join(t.request.line(), t) {
		g.beginTurn(t)
	}
	g.grantSlots()
	return true
}

// The methods below are called with g.mu held.

// mustWait lets a request use an idle slot even while a few long lines fill the queue.
func (g *Gate) mustWait(r Request) bool {
	return g.hashing == g.options.Slots || len(g.turns[r.line()]) > 0 || (r.known() && len(g.places[r.Login]) > 0)
}

func (g *Gate) hasRoom(r Request) bool {
	share := g.options.Queue
	if r.known() {
		share = max(1, g.options.Queue/deviceShares)
	} else if r.Address.IsValid() {
		share = g.options.PerAddress
	}
	return g.waitingBy[r.party()] < share && g.queueOf(r).waiting < g.options.Queue && len(g.turns[r.line()]) < g.options.PerLogin
}

func (g *Gate) queueOf(r Request) *queue {
	if r.known() {
		return &g.devices
	}
	return &g.strangers
}

func (g *Gate) countWaiting(r Request, change int) {
	g.queueOf(r).waiting += change
	g.waitingBy[r.party()] += change
	if g.waitingBy[r.party()] == 0 {
		delete(g.waitingBy, r.party())
	}
}

func (g *Gate) beginTurn(t *Ticket) {
	if t.request.known() && !g.places.join(t.request.Login, t) {
		return
	}
	if t.request.known() {
		g.devices.ready = append(g.devices.ready, t)
		return
	}
	// By arrival, or each request of a long line would wait out the whole queue again, only to be refused late.
	ready := g.strangers.ready
	i, _ := slices.BinarySearchFunc(ready, t.arrival, func(other *Ticket, arrival uint64) int { return cmp.Compare(other.arrival, arrival) })
	g.strangers.ready = slices.Insert(ready, i, t)
}

func (g *Gate) stopWaiting(t *Ticket) {
	q := g.queueOf(t.request)
	q.ready = slices.DeleteFunc(q.ready, func(other *Ticket) bool { return other == t })
	g.countWaiting(t.request, -1)
}

// release gives up everything that t holds or waits for, except its turn.
func (g *Gate) release(t *Ticket) {
	switch t.stage {
	case waiting:
		g.stopWaiting(t)
	case hashing:
		g.hashing--
	case released:
		return
	}
	t.stage = released
	if next := g.places.leave(t.request.Login, t); next != nil {
		g.devices.ready = append(g.devices.ready, next)
	}
}

// grantSlots ends every change, so no slot is idle while a request is ready.
func (g *Gate) grantSlots() {
	for g.hashing < g.options.Slots {
		devices, strangers := g.devices.ready, g.strangers.ready
		var next *Ticket
		switch {
		case len(strangers) > 0 && (len(devices) == 0 || g.passedOver >= maxPassedOver):
			next = strangers[0]
			g.passedOver = 0
		case len(devices) > 0:
			next = devices[0]
			if len(strangers) > 0 {
				g.passedOver++
			}
		default:
			return
		}
		g.stopWaiting(next)
		next.stage = hashing
		g.hashing++
		close(next.granted)
	}
}
