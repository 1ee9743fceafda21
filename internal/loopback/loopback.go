// Package loopback tells whether a host is this machine, where a connection needs no encryption and no stranger can
// connect.
package loopback

import (
	"net/netip"
	"strings"
)

// IsHost reports whether host, which has no port or brackets, is localhost or a loopback address. It looks no name up.
func IsHost(host string) bool {
	address, err := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || err == nil && address.IsLoopback()
}
