package web

import (
	"log/slog"
	"net/http"
	"net/netip"
	"sync"
	"time"
)

const (
	// suspectRun is how many requests in a row must point to a proxy. One proves nothing: any client can send the header.
	suspectRun           = 20
	proxyWarningInterval = 24 * time.Hour
)

// proxyWatch notices that the address which requests are counted under is a proxy's. It only ever writes to the log.
type proxyWatch struct {
	proxies Proxies
	log     *slog.Logger
	// local is a server that browsers reach as localhost, where every request rightly has the same address.
	local bool

	mutex    sync.Mutex
	run      int
	last     netip.Addr
	warnedAt time.Time
}

// WarnOfProxy wraps a handler, to log once a day that every request seems to come from one proxy.
func (e *Edge) WarnOfProxy(next http.Handler) http.Handler {
	watch := &proxyWatch{proxies: e.addresses, log: e.log, local: e.isLocal()}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		watch.see(r)
		next.ServeHTTP(w, r)
	})
}

func (w *proxyWatch) see(r *http.Request) {
	headerless := len(r.Header.Values("X-Forwarded-For")) == 0
	if headerless && (w.local || r.Method != http.MethodPost) {
		return // Health checks, and services that fetch the keys, rightly come with no header.
	}
	client, hopsLeft, err := w.proxies.trace(r)
	if err != nil {
		return
	}
	trusted := w.proxies.trusts(client)
	silentProxy := headerless && (trusted || client.IsLoopback() || client.IsPrivate())
	if !w.due(client, hopsLeft, silentProxy) {
		return
	}
	fix := "if that address is your proxy's, add it or its network to --trusted-proxies"
	switch {
	case trusted:
		fix = "have that proxy append the client's address to X-Forwarded-For"
	case headerless:
		fix += ", and have it append the client's address to X-Forwarded-For"
	}
	w.log.Warn("every request seems to come from one proxy, so all clients share its rate limits", "proxy", client.String(), "fix", fix)
}

// due counts a request, and reports whether it is time to warn. A load balancer has several addresses, so requests with
// hops that were not believed make a run wherever they come from. Without the header, it takes one and the same address.
func (w *proxyWatch) due(client netip.Addr, hopsLeft, silentProxy bool) bool {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	switch {
	case hopsLeft, silentProxy && client == w.last:
		w.run++
	case silentProxy:
		w.run = 1
	default:
		w.run = 0
	}
	w.last = client
	if w.run < suspectRun || time.Since(w.warnedAt) < proxyWarningInterval {
		return false
	}
	w.run, w.warnedAt = 0, time.Now()
	return true
}
