package accountfile

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

func isOneOf(text string, words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return len(word) == len(text) && strings.EqualFold(word, text) })
}

func isNull(text string) bool {
	return isOneOf(text, "", "null", `\N`, "none", "nil", "(null)", "<null>")
}

// The last four spellings of each boolean are MySQL's BIT(1), as its clients write it.

func isTrue(text string) bool {
	return isOneOf(text, "true", "t", "yes", "y", "on", "1", "1.0", "\x01", `\1`, "0x01", "b'1'")
}

func isFalse(text string) bool {
	return isOneOf(text, "false", "f", "no", "n", "off", "0", "0.0", "\x00", `\0`, "0x00", "b'0'")
}

// isNever says whether a time is one that stands for none where a column cannot be null.
func isNever(t time.Time) bool { return t.Unix() <= 0 }

var (
	farYear  = regexp.MustCompile(`^\+?0*[1-9]\d{4,}-\d\d-\d\d`)
	unixTime = regexp.MustCompile(`^(\d{9,16})(\.\d+)?$`)
	// shortYear leaves out 00, 01 and 70, which may be a "never" of the year 1900, 1 or 1970.
	shortYear = regexp.MustCompile(`^(\d\d?[/.-]\w{1,3}[/.-])(0[2-9]|[1-6]\d)( .*)?$`)
	forever   = time.Date(9999, time.December, 31, 0, 0, 0, 0, time.UTC)

	// dateAndClock splits off the time of day, so that each half is tried against a few layouts only.
	dateAndClock = regexp.MustCompile(`^(.+?)(?:(?:T|,? )(\d\d?:.*))?$`)
	dateLayouts  = []string{
		"2006-1-2", "2006/1/2", "1/2/2006", "2/1/2006", "1-2-2006", "2-1-2006", "2.1.2006",
		"Jan 2, 2006", "January 2, 2006", "2 Jan 2006", "2 January 2006", "2-Jan-2006", "Mon, 2 Jan 2006",
	}
	clockLayouts = []string{
		"15:04:05", "15:04:05Z07:00", "15:04:05Z07", "15:04:05 UTC", "15:04:05 Z07:00", "15:04:05Z0700", "15:04:05 Z0700",
		"15:04:05 GMT", "15:04", "15:04Z07:00", "3:04:05 PM", "3:04:05 PM Z07:00", "3:04 PM",
	}
)

// readTimes returns each time that text can mean: none, one, or two for a date such as 1/2/2030. A time without a zone
// is in UTC. A number counts seconds, milliseconds or microseconds from 1970, as its length shows.
func readTimes(text string) []time.Time {
	if len(text) > 64 {
		return nil
	}
	switch number := unixTime.FindStringSubmatch(text); {
	case number != nil:
		count, _ := strconv.ParseInt(number[1], 10, 64) // Sixteen digits always fit.
		// Twelve digits are seconds, in which the year 9999 is a common "for ever".
		if len(number[1]) <= 12 {
			return []time.Time{time.Unix(count, 0)}
		} else if len(number[1]) <= 15 {
			return []time.Time{time.UnixMilli(count)}
		}
		return []time.Time{time.UnixMicro(count)}
	case isOneOf(text, "infinity", "forever", "permanent"), farYear.MatchString(text):
		return []time.Time{forever}
	case text == "-infinity", strings.HasPrefix(text, "0000-00-00"):
		return []time.Time{{}}
	}
	halves := dateAndClock.FindStringSubmatch(text)
	if halves == nil {
		return nil
	}
	clock, ok := sinceMidnight(halves[2])
	var times []time.Time
	for _, layout := range dateLayouts {
		if day, err := time.Parse(layout, halves[1]); ok && err == nil {
			if times = append(times, day.Add(clock)); strings.HasPrefix(layout, "2006") {
				break
			}
		}
	}
	return times
}

// withCentury completes a date such as 3/4/25, as spreadsheets save it. The century is a guess, so this serves only
// where any date means the same.
func withCentury(text string) string { return shortYear.ReplaceAllString(text, "${1}20${2}${3}") }

// sinceMidnight reads a time of day, as its distance from that day's start in UTC.
func sinceMidnight(clock string) (time.Duration, bool) {
	if clock == "" {
		return 0, true
	}
	for _, layout := range clockLayouts {
		if t, err := time.Parse(layout, clock); err == nil {
			return t.Sub(time.Date(0, time.January, 1, 0, 0, 0, 0, time.UTC)), true
		}
	}
	return 0, false
}
