package admission

import (
	"context"
	"errors"
	"math/rand/v2"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

const maxWait = 5 * time.Second

var onePlace = Shares{All: 1, Class: 1, Network: 1, Login: 1}

// scene stages requests one at a time, on synctest's clock.
type scene struct {
	*testing.T
	queue           *Queue
	mu              sync.Mutex
	served, refused []string
	pending         sync.WaitGroup
}

// play runs script and then checks that the queue has kept nothing.
func play(t *testing.T, shares Shares, room int, script func(*scene)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		s := &scene{T: t, queue: NewQueue(shares, room, maxWait)}
		script(s)
		s.pending.Wait()
		if kept := len(s.queue.groups) + len(s.queue.waiting); kept != 0 {
			t.Errorf("%d entries outlived their requests", kept)
		}
	})
}

func stranger(network int, login string) Client {
	return Client{Address: netip.AddrFrom4([4]byte{10, 0, byte(network >> 8), byte(network)}), Login: login}
}

func known(network int, login string) Client {
	request := stranger(network, login)
	request.Known = true
	return request
}

// hold enters and keeps the permit.
func (s *scene) hold(request Client) *Permit {
	s.Helper()
	permit, err := s.queue.Acquire(s.Context(), request)
	if err != nil {
		s.Fatal(err)
	}
	return permit
}

// send starts a request that notes its name when it is served or refused, and leaves.
func (s *scene) send(name string, request Client) {
	s.pending.Go(func() {
		permit, err := s.queue.Acquire(s.Context(), request)
		defer permit.Release()
		s.mu.Lock()
		defer s.mu.Unlock()
		if err != nil {
			s.refused = append(s.refused, name)
		} else {
			s.served = append(s.served, name)
		}
	})
	synctest.Wait()
}

func (s *scene) want(served, refused string) {
	s.Helper()
	synctest.Wait()
	s.mu.Lock()
	defer s.mu.Unlock()
	if got, want := [2]string{strings.Join(s.served, " "), strings.Join(s.refused, " ")}, [2]string{served, refused}; got != want {
		s.Errorf("served and refused %q, want %q", got, want)
	}
}

func TestRequestsForOneLoginWaitInOrderUntilItsPermitIsFullyReleased(t *testing.T) {
	play(t, onePlace, 9, func(s *scene) {
		first := s.hold(stranger(1, "a"))
		s.send("a2", stranger(2, "a"))
		s.send("a3", stranger(3, "a"))
		s.send("b", stranger(4, "b"))
		first.ReleaseAllButLogin()
		s.send("owner", known(1, "a"))
		s.want("b owner", "")
		first.Release()
		s.want("b owner a2 a3", "")
	})
}

func TestGivingBackTwiceChangesNothing(t *testing.T) {
	play(t, onePlace, 9, func(s *scene) {
		first := s.hold(known(1, "a"))
		first.ReleaseAllButLogin()
		first.ReleaseAllButLogin()
		first.Release()
		second := s.hold(known(1, "a"))
		s.send("third", known(1, "a"))
		first.Release()
		first.ReleaseAllButLogin()
		s.want("", "")
		second.Release()
		s.want("third", "")
	})
}

func TestClassesThenNetworksThenLoginsTakeTurns(t *testing.T) {
	play(t, onePlace, 99, func(s *scene) {
		first := s.hold(stranger(9, "first"))
		for _, login := range strings.Fields("a a a b") {
			s.send(login, stranger(1, login))
		}
		s.send("c", stranger(2, "c"))
		s.send("K", known(1, "k"))
		s.send("L", known(1, "l"))
		first.Release()
		s.want("K a L c b a a", "")
	})
}

func TestACrowdThatFillsTheQueueCannotKeepANewcomerOut(t *testing.T) {
	for name, crowd := range map[string]func(i int) Client{
		"8 accounts on one network":     func(i int) Client { return known(1, strconv.Itoa(i%8)) },
		"500 accounts on one network":   func(i int) Client { return known(1, strconv.Itoa(i%500)) },
		"one account on many networks":  func(i int) Client { return known(1+i, "mallory") },
		"strangers on many networks":    func(i int) Client { return stranger(1+i, strconv.Itoa(i)) },
		"strangers at the owner's door": func(int) Client { return stranger(0, "owner") },
		"one IPv6 customer": func(i int) Client {
			return Client{Known: true, Login: strconv.Itoa(i), Address: netip.AddrFrom16([16]byte{0x20, 1, 0xd, 0xb8, 6: byte(i), 7: byte(i >> 8)})}
		},
	} {
		play(t, Shares{All: 2, Class: 2, Network: 2, Login: 1}, 256, func(s *scene) {
			first, second := s.hold(crowd(0)), s.hold(stranger(999, "other"))
			for i := range 1000 {
				if i == 528 {
					s.send("owner", known(0, "owner"))
				}
				s.send("crowd", crowd(i))
			}
			if _, waiting := s.queue.Load(); waiting != 256 {
				s.Errorf("%s: %d wait", name, waiting)
			}
			second.Release()
			synctest.Wait()
			first.Release()
			s.pending.Wait()
			if place := slices.Index(s.served, "owner"); place < 0 || place > 1 {
				s.Errorf("%s: the owner's place was %d", name, place)
			}
		})
	}
}

func TestTheHeaviestLosesItsRoomAndAmongEqualsTheNewest(t *testing.T) {
	play(t, onePlace, 2, func(s *scene) {
		first := s.hold(stranger(1, "a"))
		s.send("a2", stranger(1, "a"))
		s.send("a3", stranger(1, "a"))
		s.send("owner", stranger(2, "a"))
		s.want("", "a3")
		s.send("a4", stranger(3, "a"))
		first.Release()
		s.want("owner a2", "a3 a4")
	})
}

func TestAFreePermitIsUsedWhileOneLoginFillsTheQueue(t *testing.T) {
	play(t, Shares{All: 2, Class: 2, Network: 2, Login: 1}, 1, func(s *scene) {
		first := s.hold(stranger(1, "a"))
		s.send("a2", stranger(1, "a"))
		s.send("b", stranger(1, "b"))
		s.want("b", "")
		first.Release()
	})
}

func TestAWaitEndsUnlessItsAttemptIsCounted(t *testing.T) {
	play(t, onePlace, 1, func(s *scene) {
		first, start := s.hold(known(1, "a")), time.Now()
		if _, err := s.queue.Acquire(s.Context(), known(2, "b")); !errors.Is(err, ErrOverloaded) || time.Since(start) != maxWait {
			s.Errorf("got %v after %v", err, time.Since(start))
		}
		for range 3 {
			s.pending.Go(func() {
				permit, err := s.queue.AcquireCounted(s.Context(), known(1, "a"))
				if permit.Release(); err != nil {
					s.Error(err)
				}
			})
		}
		time.Sleep(time.Hour)
		first.Release()
	})
}

// Whole milliseconds make grants, refusals and cancellations coincide.
func TestAStormKeepsEveryShare(t *testing.T) {
	play(t, Shares{All: 4, Class: 3, Network: 2, Login: 1}, 20, func(s *scene) {
		random := rand.New(rand.NewPCG(1, 2))
		upTo := func(n int) time.Duration { return time.Duration(random.IntN(n)) * time.Millisecond }
		held, outcomes := map[groupKey]int{}, map[error]int{}
		count := func(keys []groupKey, change int) {
			s.mu.Lock()
			defer s.mu.Unlock()
			for _, key := range keys {
				if held[key] += change; held[key] > s.queue.shares[key.level] {
					s.Errorf("%+v holds %d", key, held[key])
				}
			}
		}
		for range 3000 {
			request := stranger(random.IntN(3), strconv.Itoa(random.IntN(6)))
			request.Known = random.IntN(2) == 0
			arrival, patience, work := upTo(500), upTo(20), upTo(3)
			s.pending.Go(func() {
				time.Sleep(arrival)
				ctx, cancel := context.WithTimeout(s.Context(), patience)
				defer cancel()
				permit, err := s.queue.Acquire(ctx, request)
				s.mu.Lock()
				outcomes[err]++
				s.mu.Unlock()
				if err != nil {
					return
				}
				keys := request.groups()
				count(keys[:], 1)
				time.Sleep(work)
				count(keys[:byLogin], -1)
				permit.ReleaseAllButLogin()
				time.Sleep(work)
				count(keys[byLogin:], -1)
				permit.Release()
			})
		}
		s.pending.Wait()
		if outcomes[nil] == 0 || outcomes[ErrOverloaded] == 0 || outcomes[context.DeadlineExceeded] == 0 {
			s.Errorf("an outcome never happened: %v", outcomes)
		}
	})
}
