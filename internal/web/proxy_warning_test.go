package web

import (
	"fmt"
	"log/slog"
	"net/http"
	"net/netip"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/pglatch/pglatch/internal/test/check"
)

func newProxyWatch() (*proxyWatch, *strings.Builder) {
	log := new(strings.Builder)
	proxies := TrustProxies([]netip.Prefix{netip.MustParsePrefix("10.0.0.1/32")})
	return &proxyWatch{proxies: proxies, log: slog.New(slog.NewTextHandler(log, nil))}, log
}

func TestAProxyThatHidesItsClientsIsWarnedOf(t *testing.T) {
	const trust, send = "--trusted-proxies", "have that proxy append"
	// In a peer or a header, # stands for a number that differs with each request.
	for name, test := range map[string]struct{ method, peer, header, proxy, fix string }{
		"not trusted":           {"GET", "10.0.0.2", "192.0.2.#", "10.0.0.2", trust},
		"with many addresses":   {"POST", "10.0.1.#", "192.0.2.#", "10.0.1.", trust},
		"behind a trusted one":  {"POST", "10.0.0.1", "192.0.2.#, 203.0.113.9", "203.0.113.9", trust},
		"trusted and silent":    {"POST", "10.0.0.1", "", "10.0.0.1", send},
		"trusted and garbled":   {"POST", "10.0.0.1", "unknown", "10.0.0.1", send},
		"unnamed and silent":    {"POST", "127.0.0.1", "", "127.0.0.1", trust + ", and have it append"},
		"set up rightly":        {"POST", "10.0.0.1", "192.0.2.#", "", ""},
		"one busy client":       {"POST", "10.0.0.1", "192.168.0.7", "", ""},
		"health checks":         {"GET", "10.0.0.1", "", "", ""},
		"clients with no proxy": {"POST", "192.168.0.#", "", "", ""},
	} {
		watch, log := newProxyWatch()
		for i := range 3 * suspectRun {
			numbered := strings.NewReplacer("#", fmt.Sprint(i)).Replace
			r := &http.Request{Method: test.method, RemoteAddr: numbered(test.peer) + ":9", Header: http.Header{}}
			if test.header != "" {
				r.Header.Set("X-Forwarded-For", numbered(test.header))
			}
			watch.see(r)
		}
		if test.fix == "" {
			check.Equal(t, name, log.String(), "")
			continue
		}
		check.Equal(t, name+": warnings", strings.Count(log.String(), "\n"), 1)
		check.Contains(t, name, log.String(), "proxy="+test.proxy)
		check.Contains(t, name, log.String(), test.fix)
	}
}

func TestTheProxyWarningTakesAnUnbrokenRunAndComesDaily(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		watch, log := newProxyWatch()
		warningsAfter := func(requests int) int {
			for range requests {
				watch.see(request("10.0.0.2:9", "192.0.2.1"))
			}
			return strings.Count(log.String(), "\n")
		}
		warningsAfter(suspectRun - 1)
		watch.see(request("10.0.0.1:9", "192.0.2.1"))
		check.Equal(t, "after a broken run", warningsAfter(suspectRun-1), 0)
		check.Equal(t, "after a whole one", warningsAfter(1), 1)
		time.Sleep(proxyWarningInterval - time.Second)
		check.Equal(t, "within the day", warningsAfter(suspectRun), 1)
		time.Sleep(time.Second)
		check.Equal(t, "the next day", warningsAfter(suspectRun), 2)
	})
}
