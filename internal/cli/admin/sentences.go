package admin

import "fmt"

// sentences is an answer in words, one line each.
type sentences []string

// say adds a sentence if it holds.
func (s *sentences) say(holds bool, format string, args ...any) {
	if holds {
		*s = append(*s, fmt.Sprintf(format, args...))
	}
}
