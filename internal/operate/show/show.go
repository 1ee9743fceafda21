// Package show writes values for an operator to read, in a terminal or a page.
//
// A login is whatever a stranger typed. So every character that a screen would act on or hide (controls, escapes,
// bidi marks) is written as an escape.
package show

import (
	"strconv"
	"strings"
	"time"
	"unicode"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

// Hidden reports whether a screen would act on r, or not show it.
func Hidden(r rune) bool {
	return !strconv.IsPrint(r) || unicode.In(r, unicode.Other_Default_Ignorable_Code_Point, unicode.Variation_Selector)
}

// Text returns s unchanged if a terminal would show it faithfully, and otherwise quoted, with escapes.
func Text(s string) string {
	if strings.ContainsFunc(s, Hidden) || strings.HasPrefix(s, `"`) || s != strings.TrimSpace(s) {
		return strconv.QuoteToASCII(s)
	}
	return s
}

// Time returns t in UTC, or "-" for nil.
func Time(t *time.Time) string {
	if t == nil {
		return "-"
	}
	return t.UTC().Format(time.RFC3339)
}

// Number writes a count with commas between its thousands.
func Number(n int64) string { return message.NewPrinter(language.English).Sprintf("%d", n) }

// Count writes a number with its noun, which takes an s in the plural.
func Count(n int64, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return Number(n) + " " + noun
}
