package admission

import (
	"cmp"
	"context"
	"net/netip"
	"slices"
	"sync"
	"time"
)

// A request belongs to one group at each of these levels.
const (
	byAll     = iota
	byClass   // strangers, or known clients
	byNetwork // within its class
	byLogin   // within its class, from any network
	levels
)

// Shares is how many permits one group may hold at once, at each level.
type Shares struct{ All, Class, Network, Login int }

// Queue is a semaphore that hands out its permits fairly, by three rules. It starts no goroutine.
//
//   - No group holds more than its share.
//   - The two classes are served round robin, as are the networks in a class and the logins on a network. So a newcomer
//     waits for one request of each other group, however many that group has sent.
//   - When too many wait, the request whose groups have the most waiting is refused.
type Queue struct {
	shares     [levels]int
	maxWaiting int
	maxWait    time.Duration

	mu      sync.Mutex // guards what follows, and every group and Permit
	groups  map[groupKey]*group
	waiting []*Permit // oldest first
	clock   uint64
}

type groupKey struct {
	level   int
	known   bool
	network netip.Prefix
	login   string
}

// A group exists only while it holds a permit or waits for one.
type group struct {
	key              groupKey
	holding, waiting int
	// lastServed is when it arrived, or last acquired or released a permit. The earliest goes next.
	lastServed uint64
}

// Permit lets one request go on. Its holder must call Release. A nil Permit holds nothing.
type Permit struct {
	queue   *Queue
	groups  [levels]*group
	holds   [levels]bool
	counted bool
	answer  chan error
}

// NewQueue returns a queue in which maxWaiting requests may wait, each for up to maxWait.
func NewQueue(shares Shares, maxWaiting int, maxWait time.Duration) *Queue {
	return &Queue{
		shares:     [levels]int{shares.All, shares.Class, shares.Network, shares.Login},
		maxWaiting: maxWaiting, maxWait: maxWait, groups: map[groupKey]*group{},
	}
}

// Acquire waits for a permit. It returns ErrOverloaded if the queue is too full or the wait too long, and ctx's error if
// that ends first. After an error nothing is held.
func (q *Queue) Acquire(ctx context.Context, client Client) (*Permit, error) {
	timeout := time.NewTimer(q.maxWait)
	defer timeout.Stop()
	return q.wait(ctx, client, timeout.C)
}

// AcquireCounted is Acquire for a request whose attempt is already counted. It is never refused for overload.
func (q *Queue) AcquireCounted(ctx context.Context, client Client) (*Permit, error) {
	return q.wait(ctx, client, nil)
}

func (q *Queue) wait(ctx context.Context, client Client, timeout <-chan time.Time) (*Permit, error) {
	err := ctx.Err()
	if err != nil {
		return nil, err
	}
	permit := &Permit{queue: q, counted: timeout == nil, answer: make(chan error, 1)}
	q.join(permit, client)
	select {
	case err = <-permit.answer:
	case <-timeout:
		err = ErrOverloaded
	case <-ctx.Done():
		err = ctx.Err()
	}
	if err != nil {
		permit.Release() // This also hands on a permit that was granted just as the wait ended.
		return nil, err
	}
	return permit, nil
}

// Load returns how many requests hold a permit, and how many wait.
func (q *Queue) Load() (holding, waiting int) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if all := q.groups[groupKey{level: byAll}]; all != nil {
		return all.holding, all.waiting
	}
	return 0, 0
}

// ReleaseAllButLogin lets requests for other logins go on. Those for this login still wait for Release. It is idempotent.
func (permit *Permit) ReleaseAllButLogin() { permit.release(byLogin) }

// Release gives back everything. It is idempotent.
func (permit *Permit) Release() { permit.release(levels) }

func (permit *Permit) release(below int) {
	if permit == nil {
		return
	}
	q := permit.queue
	q.mu.Lock()
	defer q.mu.Unlock()
	q.stopWaiting(permit)
	for level, g := range permit.groups[:below] {
		if permit.holds[level] {
			permit.holds[level] = false
			g.holding--
			g.lastServed = q.tick()
			q.forgetIfIdle(g)
		}
	}
	q.grant()
}

func (q *Queue) join(permit *Permit, client Client) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for level, key := range client.groups() {
		if q.groups[key] == nil {
			q.groups[key] = &group{key: key, lastServed: q.tick()}
		}
		permit.groups[level] = q.groups[key]
		permit.groups[level].waiting++
	}
	q.waiting = append(q.waiting, permit)
	q.grant()
	if len(q.waiting) > q.maxWaiting {
		q.refuseHeaviest()
	}
}

func (c Client) groups() [levels]groupKey {
	// An IPv6 network is a /48, which one customer can hold. The length is always in range.
	network, _ := c.Address.Prefix(min(c.Address.BitLen(), 48))
	login := groupKey{level: byLogin, known: c.Known, login: c.Login}
	if c.Login == "" {
		login.network = network // Requests that name nobody have nothing in common across networks.
	}
	return [levels]groupKey{{level: byAll}, {level: byClass, known: c.Known}, {level: byNetwork, known: c.Known, network: network}, login}
}

// The methods below are called with q.mu held.

// grant runs after every change, so no request waits while its groups are within their shares.
func (q *Queue) grant() {
	for {
		var next *Permit
		for _, permit := range q.waiting {
			if q.withinShares(permit) && (next == nil || slices.CompareFunc(permit.groups[:], next.groups[:], byLastServed) < 0) {
				next = permit
			}
		}
		if next == nil {
			return
		}
		for level, g := range next.groups {
			next.holds[level] = true
			g.holding++
			g.lastServed = q.tick()
		}
		q.stopWaiting(next)
		next.answer <- nil
	}
}

func byLastServed(a, b *group) int { return cmp.Compare(a.lastServed, b.lastServed) }

func (q *Queue) withinShares(permit *Permit) bool {
	for level, g := range permit.groups {
		if g.holding >= q.shares[level] {
			return false
		}
	}
	return true
}

// refuseHeaviest picks the newest among equals, so that a plain excess is refused at once.
func (q *Queue) refuseHeaviest() {
	var heaviest *Permit
	most := 0
	for _, permit := range q.waiting {
		weight := permit.groups[byClass].waiting + permit.groups[byNetwork].waiting + permit.groups[byLogin].waiting
		if !permit.counted && weight >= most {
			heaviest, most = permit, weight
		}
	}
	if heaviest != nil {
		q.stopWaiting(heaviest)
		heaviest.answer <- ErrOverloaded
	}
}

func (q *Queue) stopWaiting(permit *Permit) {
	i := slices.Index(q.waiting, permit)
	if i < 0 {
		return
	}
	q.waiting = slices.Delete(q.waiting, i, i+1)
	for _, g := range permit.groups {
		g.waiting--
		q.forgetIfIdle(g)
	}
}

func (q *Queue) forgetIfIdle(g *group) {
	if g.holding == 0 && g.waiting == 0 {
		delete(q.groups, g.key)
	}
}

func (q *Queue) tick() uint64 {
	q.clock++
	return q.clock
}
