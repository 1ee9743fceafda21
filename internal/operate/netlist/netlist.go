// Package netlist reads networks as operators type them, and block lists as they are published.
package netlist

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"net/netip"
	"strings"
	"unicode"

	"github.com/pglatch/pglatch/internal/operate/textfile"
)

const (
	// MaxNetworks is the most that one list may hold.
	MaxNetworks  = 1_000_000
	maxLineBytes = 64 << 10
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

// List is the networks of a block list, in order, and the number of the line that each is on.
type List struct {
	Networks []netip.Prefix
	Lines    []int
	// BadLines counts the lines that were reported.
	BadLines int
}

// Read returns the networks of a list's good lines, and calls report for each bad one. Whether a network is too wide
// to ban is for the database to say. An error means that the list could not be read to its end.
func Read(input io.Reader, report func(line int, fault error)) (List, error) {
	var list List
	scanner, line := textfile.NewScanner(input, maxLineBytes), 1
	for ; scanner.Scan(); line++ {
		fields := fieldsOf(scanner.Text())
		if len(fields) == 0 {
			continue
		}
		switch network, err := parseEntry(fields); {
		case err != nil:
			list.BadLines++
			report(line, err)
		case len(list.Networks) == MaxNetworks:
			return List{}, fmt.Errorf("line %d: the list has over %d networks; split it", line, MaxNetworks)
		default:
			list.Networks, list.Lines = append(list.Networks, network), append(list.Lines, line)
		}
	}
	if errors.Is(scanner.Err(), bufio.ErrTooLong) {
		return List{}, fmt.Errorf("line %d is longer than 64 KiB; a list has one network a line", line)
	}
	return list, scanner.Err()
}

// fieldsOf splits what comes before a line's comment. Lists that were joined have a byte-order mark at each join.
func fieldsOf(line string) []string {
	if comment := strings.IndexAny(line, "#;"); comment >= 0 {
		line = line[:comment]
	}
	return strings.FieldsFunc(line, func(r rune) bool { return unicode.IsSpace(r) || r == ',' || r == '\uFEFF' })
}

func parseEntry(fields []string) (netip.Prefix, error) {
	network, err := Parse(fields[0])
	if err != nil {
		return network, err
	}
	// Anything but a count may be a netmask or the end of a range, and ignoring it would ban the wrong addresses.
	if rest := strings.Join(fields[1:], " "); strings.Trim(rest, "0123456789") != "" {
		return network, fmt.Errorf("%+.60q follows the network, where only a count or a comment may", rest)
	}
	return network, nil
}
