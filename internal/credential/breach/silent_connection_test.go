package breach

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

// firewall is a listener that can forget its open connections: they stay open, and deliver nothing more.
type firewall struct {
	net.Listener
	era atomic.Int32
}

func (f *firewall) Accept() (net.Conn, error) {
	conn, err := f.Listener.Accept()
	return forgettable{conn, f, f.era.Load()}, err
}

type forgettable struct {
	net.Conn
	firewall *firewall
	era      int32
}

func (c forgettable) Write(data []byte) (int, error) {
	if c.era != c.firewall.era.Load() {
		return len(data), nil
	}
	return c.Conn.Write(data)
}

func behindFirewall(t *testing.T, http2 bool, handler http.HandlerFunc) (*Checker, *rangeAPI, *firewall) {
	t.Helper()
	server := httptest.NewUnstartedServer(handler)
	wall := &firewall{Listener: server.Listener}
	server.Listener, server.EnableHTTP2 = wall, http2
	server.StartTLS()
	t.Cleanup(server.Close)
	checker := open(t, server.URL)
	api := checker.source.(*rangeAPI)
	api.client.Transport.(*http.Transport).TLSClientConfig = server.Client().Transport.(*http.Transport).TLSClientConfig
	return checker, api, wall
}

func TestASilentHTTP2ConnectionIsReplaced(t *testing.T) {
	t.Parallel()
	checker, _, wall := behindFirewall(t, true, func(w http.ResponseWriter, r *http.Request) {
		if r.ProtoMajor != 2 {
			t.Errorf("the request came over %s", r.Proto)
		}
		fmt.Fprint(w, knownSuffix+":1")
	})
	expect(t, checker, clean, false)

	wall.era.Add(1)
	if _, err := checker.Breached(t.Context(), known); errors.Is(err, context.DeadlineExceeded) {
		t.Fatalf("the connection was kept for the whole of a long request: %v", err)
	}
	expect(t, checker, known, true)
}

func TestOneTimeOutDropsEverySilentHTTP1Connection(t *testing.T) {
	t.Parallel()
	const connections = 4
	var arrived atomic.Int32
	allOpen := make(chan struct{})
	checker, api, wall := behindFirewall(t, false, func(w http.ResponseWriter, _ *http.Request) {
		if arrived.Add(1) == connections {
			close(allOpen)
		}
		<-allOpen
		fmt.Fprint(w, knownSuffix+":1")
	})
	var lookups sync.WaitGroup
	for i := range connections {
		lookups.Go(func() { expect(t, checker, fmt.Sprint(clean, i), false) })
	}
	lookups.Wait()

	wall.era.Add(1)
	api.deadline = 100 * time.Millisecond
	expectUnavailable(t, checker, known, "no whole reply")
	api.deadline = 20 * time.Second
	expect(t, checker, known, true)
}
