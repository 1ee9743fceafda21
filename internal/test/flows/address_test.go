package flows

import (
	"fmt"
	"strconv"
	"testing"

	"github.com/pglatch/pglatch/internal/server"
	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/servertest"
)

func retryAfter(t *testing.T, reply servertest.Reply) int {
	t.Helper()
	seconds, err := strconv.Atoi(reply.Header.Get("Retry-After"))
	if err != nil {
		t.Fatalf("Retry-After: %v", err)
	}
	return seconds
}

// from returns a new browser whose X-Forwarded-For is this text.
func (s *site) from(forwardedFor string) *servertest.Browser {
	browser := s.Browser()
	browser.Address = forwardedFor
	return browser
}

func TestTheEleventhLoginIsRateLimited(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	browser := s.Browser()
	quota := func(reply servertest.Reply) (remaining, reset int) {
		check.Equal(t, "RateLimit-Policy", reply.Header.Get("RateLimit-Policy"), `"10-in-15min"; q=10; w=900`)
		if _, err := fmt.Sscanf(reply.Header.Get("RateLimit"), `"10-in-15min"; r=%d; t=%d`, &remaining, &reset); err != nil {
			t.Fatalf("RateLimit %q: %v", reply.Header.Get("RateLimit"), err)
		}
		return remaining, reset
	}
	for i := range 10 {
		reply := browser.Login(bob, wrong).Expect(401, "INVALID_CREDENTIALS")
		remaining, _ := quota(reply)
		check.Equal(t, "remaining", remaining, 9-i)
		check.Equal(t, "Retry-After on a 401", reply.Header.Get("Retry-After"), "")
	}
	reply := browser.Login(bob, right).Expect(429, "RATE_LIMITED")
	remaining, reset := quota(reply)
	if wait := retryAfter(t, reply); remaining != 0 || wait != reset || wait < 780 || wait > 900 {
		t.Errorf("r=%d, t=%d, Retry-After %d; want 0 and the rest of the window twice", remaining, reset, wait)
	}
	guess(t, browser, "another@x.test", 1)
	guess(t, s.Browser(), bob, 1)
}

func TestForwardedForIsIgnoredWithoutATrustedProxy(t *testing.T) {
	t.Parallel()
	s := newSite(t, func(c *server.Config) { c.TrustedProxies = nil })
	s.DB.SetLoginPolicy("pair_limit = 2")
	guess(t, s.Browser(), bob, 1)
	guess(t, s.Browser(), bob, 1)
	s.Browser().Login(bob, right).Expect(429, "RATE_LIMITED")
	check.Equal(t, "address", s.Attempts()[2].Address, "127.0.0.1")
}

func TestTheAddressIsTheLastHopThatIsNotTrusted(t *testing.T) {
	t.Parallel()
	s := newSite(t, func(c *server.Config) { c.TrustedProxies = []string{"127.0.0.1", "172.16.0.0/12"} })
	s.DB.SetLoginPolicy("pair_limit = 2")
	guess(t, s.from("198.51.100.1, 192.0.2.1, 172.16.0.1"), bob, 1)
	guess(t, s.from("198.51.100.2, 192.0.2.1"), bob, 1)
	s.from("172.16.0.9, 192.0.2.1, 172.16.0.2").Login(bob, right).Expect(429, "RATE_LIMITED")
	s.from("192.0.2.1, 192.0.2.2").Login(bob, right).Expect(200, "")
}

func TestAnIPv6NetworkIsOneAddress(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.DB.SetLoginPolicy("pair_limit = 2")
	for i := range 50 {
		if browser := s.from(fmt.Sprintf("2001:db8:0:%x::%x", i, i+1)); i < 2 {
			guess(t, browser, bob, 1)
		} else {
			browser.Login(bob, right).Expect(429, "RATE_LIMITED")
		}
	}
	s.from("2001:db8:0:100::1").Login(bob, right).Expect(200, "")
}

func TestAMappedAddressIsItsIPv4(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.DB.SetLoginPolicy("pair_limit = 1")
	guess(t, s.from("::ffff:192.0.2.1"), bob, 1)
	s.from("192.0.2.1").Login(bob, right).Expect(429, "RATE_LIMITED")
	s.from("::ffff:192.0.2.2").Login(bob, right).Expect(200, "")
}
