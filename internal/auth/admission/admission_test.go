package admission

import (
	"context"
	"errors"
	"math/rand/v2"
	"net/netip"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

// scene stages requests one at a time, on synctest's clock.
type scene struct {
	*testing.T
	scheduler *Scheduler
	served    []string
	mu        sync.Mutex
	pending   sync.WaitGroup
}

// play runs script and then checks that the scheduler has kept nothing.
func play(t *testing.T, options Options, script func(*scene)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		s := &scene{T: t, scheduler: New(options)}
		script(s)
		s.pending.Wait()
		s.wantStats(Stats{})
		g := s.scheduler
		if kept := len(g.turns) + len(g.places) + len(g.waitingBy) + len(g.devices.ready) + len(g.strangers.ready); kept != 0 {
			t.Errorf("%d entries outlived their requests", kept)
		}
	})
}

// hold enters and keeps the ticket.
func (s *scene) hold(login, device string) *Ticket {
	s.Helper()
	ticket, err := s.scheduler.Enter(s.Context(), Request{Login: login, Device: device})
	if err != nil {
		s.Fatal(err)
	}
	return ticket
}

// send starts a request that notes its name when it is served, and leaves.
func (s *scene) send(name, login, device string) {
	s.pending.Go(func() {
		ticket, err := s.scheduler.Enter(s.Context(), Request{Login: login, Device: device})
		if err != nil {
			s.Errorf("%s: %v", name, err)
			return
		}
		defer ticket.Leave()
		s.mu.Lock()
		defer s.mu.Unlock()
		s.served = append(s.served, name)
	})
	synctest.Wait()
}

func (s *scene) wantServed(want string) {
	s.Helper()
	synctest.Wait()
	s.mu.Lock()
	defer s.mu.Unlock()
	if got := strings.Join(s.served, " "); got != want {
		s.Errorf("served %q, want %q", got, want)
	}
}

func (s *scene) wantOverloaded(login, device string, after time.Duration) {
	s.Helper()
	start := time.Now()
	_, err := s.scheduler.Enter(s.Context(), Request{Login: login, Device: device})
	if waited := time.Since(start); !errors.Is(err, ErrOverloaded) || waited != after {
		s.Errorf("got %v after %v, want overload after %v", err, waited, after)
	}
}

func (s *scene) wantStats(want Stats) {
	s.Helper()
	if got := s.scheduler.Stats(); got != want {
		s.Errorf("stats = %+v, want %+v", got, want)
	}
}

func TestDefaults(t *testing.T) {
	cores := runtime.GOMAXPROCS(0)
	for given, want := range map[Options]Options{
		{}:          {cores, max(256, 32*cores), 128, 100, 5 * time.Second},
		{Slots: 16}: {16, 512, 128, 100, 5 * time.Second},
	} {
		if got := New(given).options; got != want {
			t.Errorf("%+v became %+v, want %+v", given, got, want)
		}
	}
}

func TestTurnOutlastsTheSlotAndPassesInOrder(t *testing.T) {
	play(t, Options{Slots: 1}, func(s *scene) {
		first := s.hold("a", "")
		s.send("a2", "a", "")
		s.send("a3", "a", "")
		s.send("b", "b", "")
		s.wantStats(Stats{Hashing: 1, Waiting: 3})
		first.ReleaseSlot()
		s.wantServed("b")
		s.send("owner", "a", "laptop")
		s.wantServed("b owner")
		first.Leave()
		s.wantServed("b owner a2 a3")
	})
}

func TestGivingBackTwiceChangesNothing(t *testing.T) {
	play(t, Options{Slots: 2}, func(s *scene) {
		first := s.hold("a", "laptop")
		first.ReleaseSlot()
		first.ReleaseSlot()
		first.Leave()
		second := s.hold("a", "laptop")
		s.send("third", "a", "laptop")
		first.Leave()
		first.ReleaseSlot()
		s.wantServed("")
		s.wantStats(Stats{Hashing: 1, Waiting: 1})
		second.Leave()
	})
}

func TestFullLineRefusesOnlyItsOwn(t *testing.T) {
	play(t, Options{Slots: 1, PerLogin: 2}, func(s *scene) {
		first := s.hold("a", "")
		s.send("a2", "a", "")
		s.wantOverloaded("a", "", 0)
		s.send("b", "b", "")
		s.send("owner", "a", "laptop")
		first.Leave()
		s.wantServed("owner a2 b")
	})
}

func TestStrangersCannotFillTheDevicesQueue(t *testing.T) {
	play(t, Options{Slots: 1, Queue: 2}, func(s *scene) {
		first := s.hold("a", "")
		s.send("b", "b", "")
		s.send("c", "c", "")
		s.wantOverloaded("d", "", 0)
		s.send("E", "e", "laptop")
		s.send("F", "f", "laptop")
		s.wantOverloaded("g", "laptop", 0)
		first.Leave()
		s.wantServed("E F b c")
	})
}

func TestIdleSlotIsUsedWhileOneLineFillsTheQueue(t *testing.T) {
	play(t, Options{Slots: 2, Queue: 1}, func(s *scene) {
		first := s.hold("a", "")
		s.send("a2", "a", "")
		s.wantOverloaded("a", "", 0)
		s.send("b", "b", "")
		s.wantServed("b")
		first.Leave()
	})
}

func TestOneLoginsDevicesShareAPlaceAndAQuarterOfTheQueue(t *testing.T) {
	play(t, Options{Slots: 2, Queue: 8}, func(s *scene) {
		first := s.hold("a", "1")
		s.send("A2", "a", "2")
		s.send("A3", "a", "3")
		s.wantOverloaded("a", "4", 0)
		s.wantServed("")
		other := s.hold("b", "")
		s.send("C", "c", "1")
		first.ReleaseSlot()
		s.wantServed("C A2 A3")
		first.Leave()
		other.Leave()
	})
}

func TestStrangersGetOneSlotInFour(t *testing.T) {
	play(t, Options{Slots: 1}, func(s *scene) {
		first := s.hold("first", "")
		s.send("x", "x", "")
		s.send("y", "y", "")
		for _, name := range strings.Fields("A B C D E F G") {
			s.send(name, name, "laptop")
		}
		first.Leave()
		s.wantServed("A B C x D E F y G")
	})
}

func TestWaitEndsAtEveryStage(t *testing.T) {
	play(t, Options{Slots: 1, MaxWait: time.Second}, func(s *scene) {
		first := s.hold("a", "laptop")
		for _, request := range []Request{{Login: "a", Device: "laptop"}, {Login: "a", Device: "phone"}, {Login: "b", Device: "laptop"}, {Login: "b"}} {
			s.wantOverloaded(request.Login, request.Device, time.Second)
			ctx, cancel := context.WithTimeout(s.Context(), time.Millisecond)
			if _, err := s.scheduler.Enter(ctx, request); !errors.Is(err, context.DeadlineExceeded) {
				s.Errorf("%v: %v", request, err)
			}
			cancel()
			s.wantStats(Stats{Hashing: 1})
		}
		first.Leave()
	})
}

// Whole milliseconds make grants, time-outs and cancellations coincide.
func TestStormKeepsEveryLimit(t *testing.T) {
	const slots = 3
	play(t, Options{Slots: slots, Queue: 20, PerLogin: 5, MaxWait: 10 * time.Millisecond}, func(s *scene) {
		random := rand.New(rand.NewPCG(1, 2))
		upTo := func(n int) time.Duration { return time.Duration(random.IntN(n)) * time.Millisecond }
		var inSlots, served, overloaded, cancelled atomic.Int32
		var held sync.Map
		take := func(key any) {
			if _, taken := held.LoadOrStore(key, true); taken {
				s.Errorf("%v is held twice", key)
			}
		}
		for range 3000 {
			request := Request{Login: strconv.Itoa(random.IntN(6)), Device: []string{"", "", "laptop", "phone"}[random.IntN(4)]}
			arrival, patience, work := upTo(500), upTo(20), upTo(3)
			s.pending.Go(func() {
				time.Sleep(arrival)
				ctx, cancel := context.WithTimeout(s.Context(), patience)
				defer cancel()
				ticket, err := s.scheduler.Enter(ctx, request)
				if errors.Is(err, ErrOverloaded) {
					overloaded.Add(1)
					return
				} else if err != nil {
					cancelled.Add(1)
					return
				}
				served.Add(1)
				take(request)
				if request.known() {
					take(request.Login)
				}
				if n := inSlots.Add(1); n > slots {
					s.Errorf("%d are hashing", n)
				}
				time.Sleep(work)
				inSlots.Add(-1)
				if request.known() {
					held.Delete(request.Login)
				}
				ticket.ReleaseSlot()
				time.Sleep(work)
				held.Delete(request)
				ticket.Leave()
			})
		}
		s.pending.Wait()
		if served.Load() == 0 || overloaded.Load() == 0 || cancelled.Load() == 0 {
			s.Errorf("an outcome never happened: %d served, %d overloaded, %d cancelled", served.Load(), overloaded.Load(), cancelled.Load())
		}
	})
}

func TestOneAddressCannotFillALineOrTheQueue(t *testing.T) {
	for _, from := range [][3]string{{"192.0.2.1", "192.0.2.1", "192.0.2.2"}, {"2001:db8:0:1::1", "2001:db8:0:2::1", "2001:db8:0:100::1"}} {
		play(t, Options{Slots: 1, PerAddress: 1}, func(s *scene) {
			held := s.hold("ada", "")
			var results [len(from)]error
			for i, address := range from {
				s.pending.Go(func() {
					var ticket *Ticket
					ticket, results[i] = s.scheduler.Enter(s.Context(), Request{Login: "ada", Address: netip.MustParseAddr(address)})
					ticket.Leave()
				})
				synctest.Wait()
			}
			held.Leave()
			s.pending.Wait()
			if want := [...]error{nil, ErrOverloaded, nil}; results != want {
				s.Errorf("from %v: got %v, want %v", from, results, want)
			}
		})
	}
}
