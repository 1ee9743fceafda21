package admission

import (
	"cmp"
	"context"
	"net/netip"
	"slices"
	"sync"
	"time"
)

// A request belongs to one party at each of these levels.
const (
	byAll     = iota
	byClass   // strangers, or the known
	byNetwork // within its class
	byLogin   // within its class, from any network
	levels
)

// Shares is how many places one party may hold at once, at each level.
type Shares struct{ All, Class, Network, Login int }

// Queue hands out places by three rules. It starts no goroutine.
//
//   - No party holds more than its share.
//   - The two classes take turns, as do the networks in a class and the logins on a network. So a newcomer waits for
//     one turn of each other party, however many requests that party has sent.
//   - When too many wait, the request whose parties have the most waiting is refused.
type Queue struct {
	shares  [levels]int
	room    int
	maxWait time.Duration

	mu      sync.Mutex // guards what follows, and every party and Ticket
	parties map[partyKey]*party
	waiting []*Ticket // oldest first
	clock   uint64
}

type partyKey struct {
	level   int
	known   bool
	network netip.Prefix
	login   string
}

// A party exists only while it holds a place or waits for one.
type party struct {
	key              partyKey
	holding, waiting int
	// lastTurn is when it arrived, or last took or gave back a place. The earliest goes next.
	lastTurn uint64
}

// Ticket is a place in a Queue. Its holder must call Leave. A nil Ticket holds nothing.
type Ticket struct {
	queue   *Queue
	parties [levels]*party
	holds   [levels]bool
	patient bool
	answer  chan error
}

// NewQueue returns a queue in which room requests may wait, each for up to maxWait.
func NewQueue(shares Shares, room int, maxWait time.Duration) *Queue {
	return &Queue{
		shares: [levels]int{shares.All, shares.Class, shares.Network, shares.Login},
		room:   room, maxWait: maxWait, parties: map[partyKey]*party{},
	}
}

// Enter waits for a place. It returns ErrOverloaded if the request loses its room or waits too long, and ctx's error if
// that ends first. After an error nothing is held.
func (q *Queue) Enter(ctx context.Context, request Request) (*Ticket, error) {
	timeout := time.NewTimer(q.maxWait)
	defer timeout.Stop()
	return q.wait(ctx, request, timeout.C)
}

// Await is Enter for a request whose attempt is already counted. It is never refused for overload.
func (q *Queue) Await(ctx context.Context, request Request) (*Ticket, error) {
	return q.wait(ctx, request, nil)
}

func (q *Queue) wait(ctx context.Context, request Request, timeout <-chan time.Time) (*Ticket, error) {
	err := ctx.Err()
	if err != nil {
		return nil, err
	}
	t := &Ticket{queue: q, patient: timeout == nil, answer: make(chan error, 1)}
	q.join(t, request)
	select {
	case err = <-t.answer:
	case <-timeout:
		err = ErrOverloaded
	case <-ctx.Done():
		err = ctx.Err()
	}
	if err != nil {
		t.Leave() // This also hands on a place that was granted just as the wait ended.
		return nil, err
	}
	return t, nil
}

// Load returns how many requests hold a place, and how many wait.
func (q *Queue) Load() (holding, waiting int) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if all := q.parties[partyKey{level: byAll}]; all != nil {
		return all.holding, all.waiting
	}
	return 0, 0
}

// StepAside gives back the place, but still counts against its login's share. It is idempotent.
func (t *Ticket) StepAside() { t.giveBack(byLogin) }

// Leave gives back everything. It is idempotent.
func (t *Ticket) Leave() { t.giveBack(levels) }

func (t *Ticket) giveBack(below int) {
	if t == nil {
		return
	}
	q := t.queue
	q.mu.Lock()
	defer q.mu.Unlock()
	q.stopWaiting(t)
	for level, p := range t.parties[:below] {
		if t.holds[level] {
			t.holds[level] = false
			p.holding--
			p.lastTurn = q.tick()
			q.forgetIfIdle(p)
		}
	}
	q.grant()
}

func (q *Queue) join(t *Ticket, request Request) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for level, key := range request.parties() {
		if q.parties[key] == nil {
			q.parties[key] = &party{key: key, lastTurn: q.tick()}
		}
		t.parties[level] = q.parties[key]
		t.parties[level].waiting++
	}
	q.waiting = append(q.waiting, t)
	q.grant()
	if len(q.waiting) > q.room {
		q.refuseHeaviest()
	}
}

func (r Request) parties() [levels]partyKey {
	// An IPv6 network is a /48, which one customer can hold. The length is always in range.
	network, _ := r.Address.Prefix(min(r.Address.BitLen(), 48))
	login := partyKey{level: byLogin, known: r.Known, login: r.Login}
	if r.Login == "" {
		login.network = network // Requests that name nobody have nothing in common across networks.
	}
	return [levels]partyKey{{level: byAll}, {level: byClass, known: r.Known}, {level: byNetwork, known: r.Known, network: network}, login}
}

// The methods below are called with q.mu held.

// grant runs after every change, so no place is idle while someone may take it.
func (q *Queue) grant() {
	for {
		var next *Ticket
		for _, t := range q.waiting {
			if q.withinShares(t) && (next == nil || slices.CompareFunc(t.parties[:], next.parties[:], byLastTurn) < 0) {
				next = t
			}
		}
		if next == nil {
			return
		}
		for level, p := range next.parties {
			next.holds[level] = true
			p.holding++
			p.lastTurn = q.tick()
		}
		q.stopWaiting(next)
		next.answer <- nil
	}
}

func byLastTurn(a, b *party) int { return cmp.Compare(a.lastTurn, b.lastTurn) }

func (q *Queue) withinShares(t *Ticket) bool {
	for level, p := range t.parties {
		if p.holding >= q.shares[level] {
			return false
		}
	}
	return true
}

// refuseHeaviest picks the newest among equals, so that a plain excess is refused at once.
func (q *Queue) refuseHeaviest() {
	var heaviest *Ticket
	most := 0
	for _, t := range q.waiting {
		weight := t.parties[byClass].waiting + t.parties[byNetwork].waiting + t.parties[byLogin].waiting
		if !t.patient && weight >= most {
			heaviest, most = t, weight
		}
	}
	if heaviest != nil {
		q.stopWaiting(heaviest)
		heaviest.answer <- ErrOverloaded
	}
}

func (q *Queue) stopWaiting(t *Ticket) {
	i := slices.Index(q.waiting, t)
	if i < 0 {
		return
	}
	q.waiting = slices.Delete(q.waiting, i, i+1)
	for _, p := range t.parties {
		p.waiting--
		q.forgetIfIdle(p)
	}
}

func (q *Queue) forgetIfIdle(p *party) {
	if p.holding == 0 && p.waiting == 0 {
		delete(q.parties, p.key)
	}
}

func (q *Queue) tick() uint64 {
	q.clock++
	return q.clock
}
