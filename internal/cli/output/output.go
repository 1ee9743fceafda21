// Package output prints tables for people and JSON for scripts.
//
// A login is whatever a stranger typed. So every character that a terminal
// would act on or hide (controls, escapes, bidi marks) is written as an escape,
// in tables and in JSON alike.
package output

import (
	"encoding/json"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf16"
)

func hidden(r rune) bool {
	return !strconv.IsPrint(r) || unicode.In(r, unicode.Other_Default_Ignorable_Code_Point, unicode.Variation_Selector)
}

// Text returns s unchanged if a terminal would show it faithfully, and otherwise quoted, with escapes.
func Text(s string) string {
	if strings.ContainsFunc(s, hidden) || strings.HasPrefix(s, `"`) || s != strings.TrimSpace(s) {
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

// JSON writes value on one line.
func JSON(w io.Writer, value any) error {
	encoded, err := encode(value)
	if err == nil {
		_, err = fmt.Fprintln(w, encoded)
	}
	return err
}

func encode(value any) (string, error) {
	encoded, err := json.Marshal(value)
	var safe strings.Builder
	for _, r := range string(encoded) {
		if !hidden(r) {
			safe.WriteRune(r)
			continue
		}
		for _, unit := range utf16.Encode([]rune{r}) {
			fmt.Fprintf(&safe, `\u%04x`, unit)
		}
	}
	return safe.String(), err
}
