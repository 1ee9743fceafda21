package textfile

import (
	"cmp"
	"strings"
	"unicode"
)

// Fold drops the case, spacing and punctuation of a name, so that "IP Address" and "ip_address" are the same.
// A name that is all symbols, such as #, is kept.
func Fold(name string) string {
	return cmp.Or(strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, name), strings.TrimSpace(name))
}
