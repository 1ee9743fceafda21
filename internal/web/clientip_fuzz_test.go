package web

import (
	"net/netip"
	"strings"
	"testing"
)

func FuzzForwardedFor(f *testing.F) {
	for _, seed := range []string{
		"", "203.0.113.9", "203.0.113.9:443, 10.0.0.2", "[2001:db8::1]:80\n10.0.0.3", "::ffff:10.0.0.1", "fe80::1%eth0",
		"unknown, ,\t[::1]", strings.Repeat("10.0.0.2,", 40) + "10.0.0.3",
	} {
		f.Add(seed)
	}
	const proxy, stranger = "10.0.0.1:5000", "198.51.100.7"
	resolver := TrustProxies([]netip.Prefix{netip.MustParsePrefix("10.0.0.0/8")})

	f.Fuzz(func(t *testing.T, text string) {
		of := func(peer, header string) netip.Addr {
			address, err := resolver.Client(request(peer, strings.Split(header, "\n")...))
			if err != nil || !address.IsValid() || address.Is4In6() || address.Zone() != "" {
				t.Fatalf("%q from %s gives %v, %v", header, peer, address, err)
			}
			return address
		}
		for how, got := range map[string]netip.Addr{
			"directly":                      of(stranger+":5000", text),
			"through a proxy that appends":  of(proxy, text+", "+stranger),
			"through one that adds a line":  of(proxy, text+"\n"+stranger),
			"through two proxies in a line": of(proxy, text+","+stranger+",10.0.0.2"),
		} {
			if got.String() != stranger {
				t.Fatalf("a stranger who sends it %s passes for %s", how, got)
			}
		}
		if lines, joined := of(proxy, text), of(proxy, strings.ReplaceAll(text, "\n", ",")); lines != joined {
			t.Fatalf("%s as several lines, and %s as one", lines, joined)
		}
	})
}
