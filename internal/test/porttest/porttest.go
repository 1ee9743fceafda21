// Package porttest reserves loopback ports, for a test that must name one before it listens, or that stops listening
// and starts again. Any other test should listen on port 0.
package porttest

import (
	"math/rand/v2"
	"net"
	"strconv"
	"testing"
)

// These ports lie below those that the kernel hands out for port 0 and for outgoing connections.
const firstPort, ports = 20_000, 10_000

// Reserve returns a free TCP address on 127.0.0.1 that no other test is given until this one ends.
func Reserve(t testing.TB) string {
	t.Helper()
	for range 100 {
		address := net.JoinHostPort("127.0.0.1", strconv.Itoa(firstPort+rand.IntN(ports)))
		// Holding the UDP port of the same number keeps the tests of other processes away.
		reservation, err := net.ListenPacket("udp", address)
		if err != nil {
			continue
		}
		t.Cleanup(func() { _ = reservation.Close() })
		if listener, err := net.Listen("tcp", address); err == nil && listener.Close() == nil {
			return address
		}
	}
	t.Fatal("porttest: found no free port")
	return ""
}
