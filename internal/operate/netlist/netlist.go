// Package netlist reads networks as operators type them, and block lists as they are published.
package netlist

import (
	"fmt"
	"net/netip"
	"strings"

	"go4.org/netipx"
)

var nat64 = netip.MustParsePrefix("64:ff9b::/96")

// Parse reads a network or a bare address, and returns it as a ban stores it: with no host bits, and as IPv4 if it is
// IPv4-mapped or NAT64.
func Parse(text string) (netip.Prefix, error) {
	network, err := netip.ParsePrefix(text)
	if err != nil {
		address, err := netip.ParseAddr(text)
		if err != nil || address.Zone() != "" {
			return network, fmt.Errorf("%+.60q is not an address, or a network such as 203.0.113.0/24", text)
		}
		network = netip.PrefixFrom(address, address.BitLen())
	}
	if address := network.Addr(); network.Bits() >= 96 && (address.Is4In6() || nat64.Contains(address)) {
		network = netip.PrefixFrom(netip.AddrFrom4([4]byte(address.AsSlice()[12:])), network.Bits()-96)
	}
	return network.Masked(), nil
}

// parseEntry reads an address, a network, or a range such as 192.0.2.0-192.0.2.99, as the fewest networks that cover it.
func parseEntry(text string) ([]netip.Prefix, error) {
	from, to, isRange := strings.Cut(text, "-")
	first, err := Parse(strings.TrimSpace(from))
	if err != nil {
		_, err = Parse(text) // So that the error quotes all of it.
		return nil, err
	} else if !isRange {
		return []netip.Prefix{first}, nil
	}
	last, err := Parse(strings.TrimSpace(to))
	addresses := netipx.IPRangeFrom(first.Addr(), last.Addr())
	if err != nil || !first.IsSingleIP() || !last.IsSingleIP() || !addresses.IsValid() {
		return nil, fmt.Errorf("%+.90q is not a range from one address up to another, such as 192.0.2.0-192.0.2.99", text)
	}
	return addresses.Prefixes(), nil
}
