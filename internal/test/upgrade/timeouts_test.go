package upgrade

import (
	"errors"
	"sync/atomic"
	"testing"

	"github.com/jackc/pgerrcode"

	"github.com/pglatch/pglatch/internal/test/pgtest"
)

// errTimedOut marks a failure that was a lock timeout, but does not carry PostgreSQL's error.
var errTimedOut = errors.New("a wait for a lock timed out")

// timeouts counts the calls that gave up waiting for a migration's locks.
type timeouts struct{ atomic.Int64 }

// counting returns the call with its lock timeouts counted here, and not returned.
func (count *timeouts) counting(call func(n int) error) func(n int) error {
	return func(n int) error {
		err := call(n)
		if errors.Is(err, errTimedOut) || pgtest.SQLState(err) == pgerrcode.LockNotAvailable {
			count.Add(1)
			return nil
		}
		return err
	}
}

// withoutTimeouts wants a run of an upgrade in which no call timed out. A machine that stalls while the tables are
// locked spoils one run, but a migration that holds them too long spoils every run. Any other failure ends the test.
func withoutTimeouts(t *testing.T, upgrade func(*timeouts)) {
	t.Helper()
	for range 4 {
		var count timeouts
		if upgrade(&count); count.Load() == 0 || t.Failed() {
			return
		}
		t.Logf("%d calls timed out", count.Load())
	}
	t.Error("calls timed out behind the migration in every run")
}
