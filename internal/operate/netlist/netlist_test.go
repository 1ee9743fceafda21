package netlist

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"
)

func TestRead(t *testing.T) {
	for list, want := range map[string]string{
		"; A list\n192.0.2.0/24 ; SBL1\n\n#\n  198.51.100.7 # one host": "[192.0.2.0/24 198.51.100.7/32] []",
		"\uFEFF192.0.2.1\r\n\uFEFF192.0.2.2 ; x\r192.0.2.3\r":           "[192.0.2.1/32 192.0.2.2/32 192.0.2.3/32] []",
		"\xff\xfe:\x00:\x001\x00\r\x00\n\x00":                           "[::1/128] []",
		"192.0.2.77/24\n2001:DB8::1/32":                                 "[192.0.2.0/24 2001:db8::/32] []",
		"192.0.2.1\t12\n192.0.2.2,3":                                    "[192.0.2.1/32 192.0.2.2/32] []",
		"::ffff:192.0.2.9/120\n64:ff9b::c000:201":                       "[192.0.2.0/24 192.0.2.1/32] []",
		"224.0.0.0/33\n# x\r\n2000::/129\n::ffff:0:0/96\n10.0.0.0/8":    "[0.0.0.0/0 10.0.0.0/8] [1 3]",
		"192.0.2.0 255.255.255.0\n192.0.2.0 - 192.0.2.9\n::1 ::2":       "[] [1 2 3]",
		"192.0.2.0\t192.0.2.255\t24\n192.0.02.1\nfe80::1%eth0\n\x1b[2J": "[] [1 2 3 4]",
	} {
		var bad []int
		read, err := Read(strings.NewReader(list), func(line int, fault error) {
			bad = append(bad, line)
			if strings.Contains(fault.Error(), "\x1b") {
				t.Errorf("%q would reach the terminal", fault)
			}
		})
		if got := fmt.Sprint(read.Networks, bad); err != nil || got != want {
			t.Errorf("%q: got %s, %v; want %s", list, got, err, want)
		}
	}
}

func TestAListThatCannotBeReadToItsEndIsAnError(t *testing.T) {
	for want, input := range map[string]io.Reader{
		"line 2 is longer":      strings.NewReader("::1\n" + strings.Repeat("x", 1<<20)),
		"over 1000000 networks": strings.NewReader(strings.Repeat("::1/128\n", MaxNetworks+1)),
		"cut off":               io.MultiReader(strings.NewReader("192.0.2.0/2"), iotest.ErrReader(errors.New("cut off"))),
	} {
		if _, err := Read(input, func(int, error) {}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
