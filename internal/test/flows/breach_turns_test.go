package flows

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/servertest"
)

// Sign-ins need the breach API's few turns too, so one account must not be able to take them all.
func TestOneAccountHasOneNewPasswordLookedUpAtATime(t *testing.T) {
	t.Parallel()
	var running, overlaps, asked atomic.Int32
	api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		asked.Add(1)
		if running.Add(1) > 1 {
			overlaps.Add(1)
		}
		time.Sleep(100 * time.Millisecond)
		running.Add(-1)
		w.WriteHeader(http.StatusNotFound)
	}))
	defer api.Close()
	s := newSite(t)
	owner, token := s.signedIn(), s.resetToken()
	s.Start(servertest.WithBreachSource(api.URL))

	servertest.Together(6, func(i int) {
		if chosen := fmt.Sprint(fresh, i); i%2 == 0 {
			set(s.Browser(), token, chosen).Expect(503, "UNAVAILABLE")
		} else {
			change(owner.At(s.Server), right, chosen).Expect(503, "UNAVAILABLE")
		}
	})
	check.Equal(t, "several were looked up", asked.Load() > 1, true)
	check.Equal(t, "look-ups beside another", overlaps.Load(), 0)
}
