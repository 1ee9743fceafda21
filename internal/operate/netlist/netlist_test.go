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
		"192.0.2.0 255.255.255.0\n192.0.2.0 - 192.0.2.9\n::1 ::2":       "[192.0.2.0/29 192.0.2.8/31] [1 3]",

		// What follows an address is understood or refused.
		"192.0.2.0,24\n192.0.2.0;24\n192.0.2.0 256\n2001:db8:: 32\n192.0.2.0 3\n192.0.2.0/24,24": "[192.0.2.0/32 192.0.2.0/24] [1 2 3 4]",
		"192.0.2.0;192.0.2.9\n::1; ::2; ::3\n192.0.2.0;ZZ;24\n192.0.2.1 ok\n192.0.2.0; /24":      "[] [1 2 3 4 5]",
		"192.0.2.0 ; 24 tries\n; 192.0.2.1\n\"192.0.2.2\";\"\"\n,,\n192.0.2.3 # 192.0.2.4":       "[192.0.2.0/32 192.0.2.2/32 192.0.2.3/32] []",
		"192.0.2.9-192.0.2.1\n192.0.2.1-9\n192.0.2.1-::1\n192.0.2.0/24-192.0.3.0\n::2 – ::3":     "[::2/127] [1 2 3 4]",
		"192.0.2.77,24\n2001:db8::1\t64\n192.0.2.9 32\n192.0.2.0/24 12":                          "[192.0.2.0/24] [1 2 3]",

		// A header or a JSON key says what each value is.
		"Our list\n\nReason;IP Address;Count\n\"a; #b\";192.0.2.0;24\n;;\n;192.0.2.1;1\nx;;1":                    "[192.0.2.0/32 192.0.2.1/32] [7]",
		"network,prefix\n192.0.2.0,24\n192.0.2.0,/25\n192.0.2.0,\n192.0.2.0,24,x\n192.0.2.0/25,24":               "[192.0.2.0/24 192.0.2.0/25] [4 5 6]",
		"ip\tnetmask\n192.0.2.0\t255.255.255.0\n192.0.2.0\t0.0.0.255":                                            "[192.0.2.0/24] [3]",
		"start_ip,end_ip\n192.0.2.0,192.0.2.255\nIP\n192.0.2.1 # x\n192.0.2.0,24":                                "[192.0.2.0/24 192.0.2.1/32] [5]",
		"192.0.2.0,24\nip,Our Tag\n192.0.2.1,x":                                                                  "[192.0.2.1/32] [1]",
		`{"rir":"x","CIDR":"192.0.2.0/24"}` + "\n" + `{"type":"metadata"}` + "\n{\n" + `{"ip":"::","prefix":64}`: "[192.0.2.0/24 ::/64] [3]",
		"192.0.2.0\t192.0.2.255\t24\n192.0.02.1\nfe80::1%eth0\n\x1b[2J":                                          "[] [1 2 3 4]",
	} {
		var bad []int
		read, err := Read(strings.NewReader(list), []string{"our_tag"})
		for _, fault := range read.Faults {
			bad = append(bad, fault.Line)
			if strings.Contains(fault.String(), "\x1b") {
				t.Errorf("%q would reach the terminal", fault)
			}
		}
		if got := fmt.Sprint(read.Networks, bad); err != nil || got != want {
			t.Errorf("%q: got %s, %v; want %s", list, got, err, want)
		}
	}
}

func TestAListThatCannotBeReadToItsEndIsAnError(t *testing.T) {
	for want, input := range map[string]io.Reader{
		"line 2 is longer":        strings.NewReader("::1\n" + strings.Repeat("x", 1<<20)),
		"over 1000000 networks":   strings.NewReader(strings.Repeat("::1/128\n", MaxNetworks+1)),
		"--ignore-column":         strings.NewReader("ip,action\n192.0.2.1,allow"),
		`"expired"`:               strings.NewReader(`{"ip":"192.0.2.1","expired":true}`),
		"do not name one network": strings.NewReader("start,count\n192.0.2.0,256"),
		"torbulkexitlist":         strings.NewReader("ExitNode AB\nExitAddress 192.0.2.1"),
		"cut off":                 io.MultiReader(strings.NewReader("192.0.2.0/2"), iotest.ErrReader(errors.New("cut off"))),
	} {
		if _, err := Read(input, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
