package breach

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/pglatch/pglatch/internal/test/breachtest"
)

func serve(t *testing.T, handler http.HandlerFunc) *Checker {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return open(t, server.URL)
}

func replying(body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, body) }
}

func TestOnlyThePrefixIsSentAndOnlyOnce(t *testing.T) {
	api := breachtest.Start(t, known)
	checker := open(t, api.URL+"/")
	expect(t, checker, known, true)
	expect(t, checker, known, true)
	sent := api.Requests()
	if len(sent) != 1 || sent[0].Path != "/range/21BD1" || sent[0].Header.Get("Add-Padding") != "true" || !strings.HasPrefix(sent[0].Header.Get("User-Agent"), "Latch") {
		t.Errorf("sent %v", sent)
	}
	expect(t, checker, clean, false)
}

func TestPaddingIsIgnoredAndLongRepliesAreReadToTheEnd(t *testing.T) {
	filler := strings.Repeat(strings.Repeat("F", 35)+":1\r\n", 10_000)
	expect(t, serve(t, replying(filler+knownSuffix+":0")), known, false)
	expect(t, serve(t, replying(filler+knownSuffix+":10")), known, true)
}

func TestFailuresAreUnavailableAndNotCached(t *testing.T) {
	for mode, cause := range map[breachtest.Mode]string{
		breachtest.Down: "cut short", breachtest.Slow: "no whole reply", breachtest.NotFound: "404",
		breachtest.Garbage: "not a range", breachtest.Empty: "empty",
	} {
		api := breachtest.Start(t, known)
		checker := open(t, api.URL)
		if mode == breachtest.Slow {
			checker.source.(*rangeAPI).deadline = 50 * time.Millisecond
		}
		api.SetMode(mode)
		expectUnavailable(t, checker, known, cause)
		checker.source.(*rangeAPI).deadline = time.Minute
		api.SetMode(breachtest.Up)
		expect(t, checker, known, true)
	}
}

func TestBadRepliesAreUnavailable(t *testing.T) {
	good := strings.Repeat("A", 35) + ":1\r\n"
	raw := func(reply string) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) {
			connection, _, err := http.NewResponseController(w).Hijack()
			if err != nil {
				t.Error(err)
				return
			}
			fmt.Fprint(connection, reply)
			connection.Close()
		}
	}
	for name, c := range map[string]struct {
		handler http.HandlerFunc
		cause   string
	}{
		"only padding":     {replying(knownSuffix + ":0"), "padding"},
		"cut in a hash":    {replying(good + knownSuffix[:20]), "HASH:COUNT"},
		"cut at the colon": {replying(good + knownSuffix + ":"), "HASH:COUNT"},
		"negative count":   {replying(good + knownSuffix + ":-1"), "HASH:COUNT"},
		"not hex":          {replying(good + strings.Repeat("G", 35) + ":1"), "HASH:COUNT"},
		"NTLM":             {replying(knownSuffix[:27] + ":1"), "NTLM"},
		"too long":         {replying(strings.Repeat(good, 60_000)), "too long"},
		"cut between rows": {raw("HTTP/1.1 200 OK\r\nContent-Length: 999\r\n\r\n" + good), "cut short"},
		"of no length":     {raw("HTTP/1.1 200 OK\r\n\r\n" + good), "Content-Length"},
		"an echo":          {raw("GET /range/21BD1 HTTP/1.1\r\n\r\n"), "not HTTP"},
		"a redirect":       {http.RedirectHandler("/elsewhere", http.StatusFound).ServeHTTP, "302"},
	} {
		t.Run(name, func(t *testing.T) { expectUnavailable(t, serve(t, c.handler), known, c.cause) })
	}
}

func TestConnectionErrorsNameTheCause(t *testing.T) {
	server := httptest.NewTLSServer(replying(knownSuffix + ":1"))
	checker := open(t, server.URL)
	expectUnavailable(t, checker, known, "certificate")
	server.Close()
	expectUnavailable(t, checker, known, "refused")
}

func TestAHitInOneFormWinsOverAnErrorInTheOther(t *testing.T) {
	for _, answered := range []string{composed, decomposed} {
		onlyOneRange := func(suffix string) *Checker {
			mux := http.NewServeMux()
			mux.Handle("/range/"+hashOf(answered)[:5], replying(suffix+":1"))
			return serve(t, mux.ServeHTTP)
		}
		expect(t, onlyOneRange(hashOf(answered)[5:]), decomposed, true)
		expectUnavailable(t, onlyOneRange(knownSuffix), decomposed, "404")
	}
}

func TestCallersShareARequestThatOutlivesTheFirst(t *testing.T) {
	var requests atomic.Int32
	ctx, leave := context.WithCancel(t.Context())
	release := make(chan struct{})
	checker := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		requests.Add(1)
		leave()
		<-release
		fmt.Fprint(w, knownSuffix+":1")
	})
	if _, err := checker.Breached(ctx, known); !errors.Is(err, context.Canceled) {
		t.Errorf("the caller who left got %v", err)
	}
	var callers sync.WaitGroup
	for range 20 {
		callers.Go(func() { expect(t, checker, known, true) })
	}
	time.AfterFunc(50*time.Millisecond, func() { close(release) })
	callers.Wait()
	if requests.Load() != 1 {
		t.Errorf("%d requests, want 1", requests.Load())
	}
}

func TestRequestsAtOnceAreBounded(t *testing.T) {
	var running atomic.Int32
	checker := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		if now := running.Add(1); now > maxRequests {
			t.Errorf("%d requests at once", now)
		}
		time.Sleep(50 * time.Millisecond)
		running.Add(-1)
		fmt.Fprint(w, knownSuffix+":1")
	})
	var callers sync.WaitGroup
	for n := range 3 * maxRequests {
		callers.Go(func() { expect(t, checker, fmt.Sprint(clean, n), false) })
	}
	callers.Wait()
}

func TestCacheExpiresAndIsBoundedInBytes(t *testing.T) {
	cache, err := newRangeCache()
	if err != nil {
		t.Fatal(err)
	}
	now, mebibyte := time.Now(), make(hashRange, 1<<17)
	for prefix := range uint32(40) {
		cache.add(prefix, mebibyte, now)
		cache.add(prefix, mebibyte, now)
	}
	if kept := cache.ranges.Len(); kept != 15 {
		t.Errorf("%d ranges of 1 MiB are kept, want the 15 that fit with their overhead", kept)
	}
	if _, found := cache.get(39, now.Add(cacheLifetime-time.Second)); !found {
		t.Error("the newest range is gone")
	}
	if _, found := cache.get(39, now.Add(cacheLifetime)); found {
		t.Error("an expired range was used")
	}
}
