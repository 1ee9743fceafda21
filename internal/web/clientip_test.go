package web

import (
	"net/http"
	"net/netip"
	"strings"
	"testing"
)

func request(peer string, forwardedFor ...string) *http.Request {
	return &http.Request{RemoteAddr: peer, Header: http.Header{"X-Forwarded-For": forwardedFor}}
}

func TestClient(t *testing.T) {
	resolver := TrustProxies([]netip.Prefix{
		netip.MustParsePrefix("10.0.0.0/8"),
		netip.MustParsePrefix("fe80::/10"),
		netip.MustParsePrefix("::ffff:172.16.0.0/108"),
	})
	const proxy, client = "10.0.0.1:443", "192.0.2.1"
	for name, test := range map[string]struct {
		request *http.Request
		want    string
	}{
		"untrusted peer":      {request("192.0.2.1:9", "198.51.100.1"), client},
		"no header":           {request(proxy), "10.0.0.1"},
		"client's own hops":   {request(proxy, "198.51.100.1, 10.0.0.9, 192.0.2.1"), client},
		"two proxies":         {request(proxy, "192.0.2.1,\t10.0.0.2"), client},
		"several lines":       {request(proxy, "198.51.100.1", "198.51.100.2, 192.0.2.1", "10.0.0.2"), client},
		"all trusted":         {request(proxy, "10.0.0.3, 10.0.0.2"), "10.0.0.3"},
		"port":                {request(proxy, "192.0.2.1:4711"), client},
		"IPv6":                {request(proxy, "2001:db8::1:80"), "2001:db8::1:80"},
		"brackets":            {request(proxy, "[2001:db8::1]"), "2001:db8::1"},
		"brackets and port":   {request(proxy, "[2001:db8::1]:80"), "2001:db8::1"},
		"zones":               {request("[fe80::1%eth0]:443", "2001:db8::1%eth0, fe80::2%eth0"), "2001:db8::1"},
		"mapped addresses":    {request("[::ffff:10.0.0.1]:443", "::ffff:192.0.2.1"), client},
		"mapped network":      {request("172.16.0.1:443", client), client},
		"unparsable hop":      {request(proxy, "198.51.100.1, unknown, 10.0.0.2"), "10.0.0.2"},
		"empty hop":           {request(proxy, "198.51.100.1,"), "10.0.0.1"},
		"empty line":          {request(proxy, "198.51.100.1", ""), "10.0.0.1"},
		"unclosed bracket":    {request(proxy, "[2001:db8::1"), "10.0.0.1"},
		"overlong hop":        {request(proxy, "2001:db8::1%"+strings.Repeat("z", maxHopBytes)), "10.0.0.1"},
		"padding on the left": {request(proxy, strings.Repeat("x,", 100_000)+client), client},
		"as many as allowed":  {request(proxy, client+strings.Repeat(",10.0.0.2", maxHops-1)), client},
		"too many hops":       {request(proxy, client+strings.Repeat(",10.0.0.2", maxHops)), "10.0.0.2"},
	} {
		if got, err := resolver.Client(test.request); err != nil || got != netip.MustParseAddr(test.want) {
			t.Errorf("%s: got %v, %v; want %s", name, got, err, test.want)
		}
	}
}

func TestNobodyIsTrustedByDefault(t *testing.T) {
	if got, err := TrustProxies(nil).Client(request("127.0.0.1:9", "192.0.2.1")); err != nil || got.String() != "127.0.0.1" {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestPeerWithoutAnAddressIsAnError(t *testing.T) {
	for _, peer := range []string{"", "@", "localhost:80"} {
		if got, err := TrustProxies(nil).Client(request(peer, "192.0.2.1")); err == nil {
			t.Errorf("peer %q gave %v", peer, got)
		}
	}
}

func TestAnAddressThatMayBeAProxysIsNotTheClientsOwn(t *testing.T) {
	proxies := TrustProxies([]netip.Prefix{netip.MustParsePrefix("10.0.0.0/8")})
	const proxy, direct = "10.0.0.1:443", "192.0.2.1:9"
	withRealIP := func(r *http.Request) *http.Request {
		r.Header.Set("X-Real-IP", "198.51.100.1")
		return r
	}
	for name, test := range map[string]struct {
		request     *http.Request
		local, want bool
	}{
		"direct":                     {request(direct), false, true},
		"through a trusted proxy":    {withRealIP(request(proxy, "192.0.2.1")), false, true},
		"an unlisted proxy":          {request(direct, "198.51.100.1"), false, false},
		"one with another header":    {withRealIP(request(direct)), false, false},
		"one before a trusted proxy": {request(proxy, "198.51.100.1, 192.0.2.1"), false, false},
		"a silent trusted proxy":     {request(proxy), false, false},
		"the user of a local server": {request(proxy), true, true},
	} {
		if got := proxies.isOwn(test.request, test.local); got != test.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}
