package netlist

import (
	"fmt"
	"net/netip"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

var dash = regexp.MustCompile(`\s*[-–]\s*`)

// proseError is a line with no address in it. Above a header, that is a title.
type proseError struct{ error }

// readPlain reads a line that no header explains: a network, then perhaps a number, then perhaps a comment.
// The number is "" if there is none.
func readPlain(line string) (networks []netip.Prefix, number string, err error) {
	words := wordsOf(withoutComment(line))
	if len(words) == 0 {
		return nil, "", nil
	}
	networks, err = parseEntry(words[0])
	if err != nil && !slices.ContainsFunc(words, beginsWithAddress) {
		return nil, "", proseError{err}
	} else if err != nil || len(words) == 1 {
		return networks, "", err
	}
	rest := strings.Join(words[1:], " ")
	switch {
	case beginsWithAddress(words[1]):
		return nil, "", fmt.Errorf("%+.60q follows the address, and could be another one, a netmask or the end of a range. "+
			"Write one a line, or FIRST-LAST, or add a header such as start,end or ip,netmask", words[1])
	case !isNumber(rest):
		return nil, "", fmt.Errorf("%+.60q follows the network. Put # before a comment, or add a header that names the columns", rest)
	case !strings.ContainsAny(words[0], "/-") && fitsAsSize(networks[0].Addr(), rest):
		return nil, "", countOrSize(networks[0].Addr(), rest)
	}
	return networks, rest, nil
}

func countOrSize(address netip.Addr, number string) error {
	return fmt.Errorf("%.20s after %s could be a count or the network's size. "+
		"Write ADDRESS/LENGTH, or add the header ip,prefix or ip,count, with the separator that the lines have", number, address)
}

// withoutComment cuts a line at # or a semicolon. Spreadsheets also put semicolons between cells, so they start no
// comment if a later cell is a number or begins with an address.
func withoutComment(line string) string {
	line, _, _ = strings.Cut(line, "#")
	before, after, _ := strings.Cut(line, ";")
	for cell := range strings.SplitSeq(after, ";") {
		words := wordsOf(cell)
		if len(words) > 0 && beginsWithAddress(words[0]) || len(words) == 1 && isNumber(strings.TrimPrefix(words[0], "/")) {
			return line
		}
	}
	return before
}

// wordsOf splits at spaces, separators and quotes. A range is one word.
func wordsOf(text string) []string {
	if strings.ContainsAny(text, "-–") {
		text = dash.ReplaceAllString(text, "-")
	}
	return strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(separators+`"`, r) })
}

func beginsWithAddress(word string) bool {
	first, _, _ := strings.Cut(word, "-")
	_, err := Parse(first)
	return err == nil
}

func isNumber(word string) bool { return word != "" && strings.Trim(word, "0123456789") == "" }

// fitsAsSize reports whether a network that starts at this address could have this prefix length, or this many
// addresses in whole blocks of 256.
func fitsAsSize(address netip.Addr, number string) bool {
	starts := func(bits int) bool { return netip.PrefixFrom(address, bits).Masked().Addr() == address }
	n, err := strconv.Atoi(number)
	return err == nil && (n < address.BitLen() && starts(n) || n > 0 && n%256 == 0 && starts(address.BitLen()-8))
}

// couldBeLength reports whether a number could be the prefix length of a ban that holds this address.
func couldBeLength(address netip.Addr, number string) bool {
	n, err := strconv.Atoi(number)
	return err == nil && n >= 8 && n <= address.BitLen()
}
