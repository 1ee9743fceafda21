package web

import (
	"fmt"
	"iter"
	"net/http"
	"net/netip"
	"slices"
	"strings"
)

// Anyone can send X-Forwarded-For, and each proxy appends the peer it saw. So
// the header is read from the right, and a hop is believed only if a trusted
// proxy wrote it. Everything left of the first untrusted hop is the client's
// own text and is never used.

const (
	maxHops     = 32
	maxHopBytes = 128
)

var otherForwardingHeaders = []string{"Forwarded", "X-Real-IP", "X-Forwarded-Host", "X-Forwarded-Proto", "CF-Connecting-IP", "True-Client-IP"}

// Proxies knows which proxies to believe. The zero value believes none.
type Proxies struct {
	trusted []netip.Prefix
}

// ParseProxies reads --trusted-proxies.
func ParseProxies(listed []string) ([]netip.Prefix, error) {
	var prefixes []netip.Prefix
	for _, text := range listed {
		text = strings.TrimSpace(text)
		prefix, err := netip.ParsePrefix(text)
		if address, notAddress := netip.ParseAddr(text); notAddress == nil {
			prefix, err = address.Prefix(address.BitLen())
		}
		if err != nil {
			return nil, fmt.Errorf("--trusted-proxies: %q is not an address or a CIDR such as 10.0.0.0/8", text)
		}
		if prefix.Bits() == 0 {
			return nil, fmt.Errorf("--trusted-proxies: %s would let any client choose its address; list only your proxies", text)
		}
		prefixes = append(prefixes, prefix)
	}
	return prefixes, nil
}

// TrustProxies believes the proxies in these networks.
func TrustProxies(trusted []netip.Prefix) Proxies {
	networks := slices.Clone(trusted)
	for i, network := range networks {
		// Addresses are unmapped before they are matched, so networks must be.
		if network.Addr().Is4In6() && network.Bits() >= 96 {
			networks[i] = netip.PrefixFrom(network.Addr().Unmap(), network.Bits()-96)
		}
	}
	return Proxies{trusted: networks}
}

// Client returns the client's address, unmapped and without a zone: the peer,
// unless that is a trusted proxy, and then the last hop that is not. Where the
// hops run out, cannot be parsed or number over 32, it is the last trusted one
// reached. It fails only if the peer has no IP address.
func (p Proxies) Client(r *http.Request) (netip.Addr, error) {
	client, _, err := p.trace(r)
	return client, err
}

// trace is Client, and also reports whether the header has hops that were not believed.
func (p Proxies) trace(r *http.Request) (client netip.Addr, hopsLeft bool, err error) {
	client, ok := parseHop(r.RemoteAddr)
	if !ok {
		return netip.Addr{}, false, fmt.Errorf("peer %q is not an IP address", r.RemoteAddr)
	}
	followed := 0
	for hop := range fromTheRight(r.Header.Values("X-Forwarded-For")) {
		if followed == maxHops || !p.trusts(client) {
			return client, true, nil
		}
		next, ok := parseHop(hop)
		if !ok {
			return client, true, nil
		}
		client = next
		followed++
	}
	return client, false, nil
}

// isOwn reports whether Client's address can be taken for the client's own. It cannot if the request has a forwarding
// header that was not believed, or if it is a trusted proxy's. The exception is a local server, one that browsers reach
// as localhost, whose user has the same address as its proxies.
func (p Proxies) isOwn(r *http.Request, local bool) bool {
	client, hopsLeft, err := p.trace(r)
	if err != nil || hopsLeft || p.trusts(client) && !local {
		return false
	}
	// A trusted proxy may send these beside X-Forwarded-For. From any other peer they suggest a proxy that is not listed.
	return p.Sent(r) || !slices.ContainsFunc(otherForwardingHeaders, func(name string) bool { return r.Header.Get(name) != "" })
}

// Sent reports whether the request's own peer is a trusted proxy. No header has a say in that.
func (p Proxies) Sent(r *http.Request) bool {
	peer, ok := parseHop(r.RemoteAddr)
	return ok && p.trusts(peer)
}

func (p Proxies) trusts(addr netip.Addr) bool {
	return slices.ContainsFunc(p.trusted, func(network netip.Prefix) bool { return network.Contains(addr) })
}

// fromTheRight yields the comma-separated hops of all lines, last first,
// without splitting those that nobody asks for.
func fromTheRight(lines []string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, line := range slices.Backward(lines) {
			for {
				comma := strings.LastIndexByte(line, ',')
				if !yield(line[comma+1:]) {
					return
				}
				if comma < 0 {
					break
				}
				line = line[:comma]
			}
		}
	}
}

// parseHop reads an address with or without a port, brackets or a zone.
func parseHop(hop string) (netip.Addr, bool) {
	if len(hop) > maxHopBytes {
		return netip.Addr{}, false
	}
	hop = strings.Trim(hop, " \t")
	if withPort, err := netip.ParseAddrPort(hop); err == nil {
		return withPort.Addr().WithZone("").Unmap(), true
	}
	if strings.HasPrefix(hop, "[") && strings.HasSuffix(hop, "]") {
		hop = hop[1 : len(hop)-1]
	}
	addr, err := netip.ParseAddr(hop)
	return addr.WithZone("").Unmap(), err == nil
}
