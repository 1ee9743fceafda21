package otp

import (
	"testing"
	"unicode"
)

func TestPlainUndoesKeyboardsAndClipboards(t *testing.T) {
	for typed, want := range map[string]string{
		"０１２３４５６７８９":                  "0123456789",
		"٠١٢٣٤٥٦٧٨٩":                  "0123456789",
		"۰۱۲۳۴۵۶۷۸۹":                  "0123456789",
		"०१२३४५६७८९":                  "0123456789",
		"123\u00a0456":                "123456",
		"123\u202f456\u3000":          "123456",
		"\u202a123 456\u202c":         "123456",
		"12\u200b34\ufeff56":          "123456",
		"ａｂ－cd\u2011ef\u2212g\u30fch": "abcdefgh",
		"12.3é四":                      "12.3é四",
	} {
		if got := Plain(typed); got != want {
			t.Errorf("Plain(%+q) = %+q, want %+q", typed, got, want)
		}
	}
}

func TestEveryScriptsDigitsCountFromZeroToNine(t *testing.T) {
	seen := 0
	for r := range rune(unicode.MaxRune) {
		if !unicode.IsDigit(r) {
			continue
		}
		if got, want := Plain(string(r)), string(rune('0'+seen%10)); got != want {
			t.Errorf("%U is %q, want %q", r, got, want)
		}
		seen++
	}
}
