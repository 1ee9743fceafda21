package otp

import (
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// longVowelMark is what the hyphen key types in Japanese.
const longVowelMark = '\u30fc'

// Plain returns a code or PIN as it was meant, whatever the keyboard or the clipboard made of it. Digits of any script
// and full-width letters become ASCII. Spaces, dashes and invisible formatting are dropped.
func Plain(typed string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case unicode.IsDigit(r):
			return '0' + digitValue(r)
		case unicode.In(r, unicode.Zs, unicode.Dash, unicode.Cf), r == longVowelMark:
			return -1
		}
		return r
	}, norm.NFKC.String(typed))
}

// digitValue relies on Unicode's rule that decimal digits come in unbroken runs from 0 to 9. Runs can be adjacent.
func digitValue(digit rune) rune {
	first := digit
	for unicode.IsDigit(first - 1) {
		first--
	}
	return (digit - first) % 10
}
