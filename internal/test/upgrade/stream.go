package upgrade

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/pglatch/pglatch/internal/test/pgtest"
	"github.com/pglatch/pglatch/internal/test/servertest"
)

// Stream repeats a call on several goroutines, and fails the test if any call fails.
type Stream struct {
	t       testing.TB
	stop    func()
	mutex   sync.Mutex
	calls   int
	longest time.Duration
}

// StartStream returns once the calls are flowing. Each call is given a number that no other has.
func StartStream(t testing.TB, workers int, call func(n int) error) *Stream {
	t.Helper()
	var running sync.WaitGroup
	var stopped atomic.Bool
	var numbers atomic.Int64
	s := &Stream{t: t, stop: func() { stopped.Store(true); running.Wait() }}
	t.Cleanup(s.stop)
	for range workers {
		running.Go(func() {
			for !stopped.Load() {
				started := time.Now()
				if err := call(int(numbers.Add(1))); err != nil {
					t.Errorf("a call of the stream failed after %s: %v", time.Since(started), err)
					return
				}
				s.mutex.Lock()
				s.calls, s.longest = s.calls+1, max(s.longest, time.Since(started))
				s.mutex.Unlock()
			}
		})
	}
	s.Await(2 * workers)
	return s
}

// Await waits for n more calls to succeed.
func (s *Stream) Await(n int) {
	s.t.Helper()
	count := func() int {
		s.mutex.Lock()
		defer s.mutex.Unlock()
		return s.calls
	}
	want := count() + n
	servertest.Eventually(s.t, "the stream's calls", func() bool { return s.t.Failed() || count() >= want })
}

// Stop ends the stream, and returns how many calls succeeded and how long the slowest took.
func (s *Stream) Stop() (calls int, longest time.Duration) {
	s.stop()
	return s.calls, s.longest
}

// Claims returns a call that claims an attempt as an app would, for a new login and address.
// If clears is set, the call clears the attempt too.
func Claims(db *pgtest.DB, prefix string, clears bool) func(n int) error {
	ctx, pool := context.Background(), db.Pool(pgtest.App)
	return func(n int) error {
		login, address := fmt.Sprint(prefix, n, "@example.com"), netip.AddrFrom4([4]byte{100, byte(n >> 16), byte(n >> 8), byte(n)})
		var attempt *uuid.UUID
		if err := pool.QueryRow(ctx, "SELECT attempt FROM latch.claim_login_attempt($1, $2)", login, address).Scan(&attempt); err != nil {
			return fmt.Errorf("claim: %w", err)
		}
		if attempt == nil {
			return errors.New("a first attempt was refused")
		}
		if !clears {
			return nil
		}
		var cleared bool
		if err := pool.QueryRow(ctx, "SELECT latch.clear_login_attempt($1)", attempt).Scan(&cleared); err != nil {
			return fmt.Errorf("clear: %w", err)
		}
		if !cleared {
			return errors.New("an open attempt was not cleared")
		}
		return nil
	}
}
