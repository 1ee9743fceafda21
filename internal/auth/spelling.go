package auth

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/net/idna"
	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// roughlyFolded drops differences of case, Unicode form and outer space. Device cookies hold signatures of its result,
// so it must never change. SQL's folding alone decides which spellings share a budget.
func roughlyFolded(email string) string {
	return cases.Fold().String(strings.TrimSpace(norm.NFKC.String(email)))
}

// likelyStored returns the rough foldings that the stored form of a typed email is likely to have.
func likelyStored(email string) []string {
	visible := roughlyFolded(strings.Map(func(r rune) rune {
		if r > unicode.MaxASCII && unicode.In(r, unicode.Cf, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point) {
			return -1
		}
		return r
	}, email))
	return slices.Compact([]string{
		roughlyFolded(email), visible, withLabels(visible, idna.Punycode.ToUnicode), withLabels(visible, idna.Punycode.ToASCII),
	})
}

// queueKey is the login under which strangers queue for an email. Spellings that share a budget must share a key, or they
// would hash side by side, and their timing would show whether the account exists. Go cannot repeat PostgreSQL's folding
// exactly, so this key is coarser: it keeps only what folds to ASCII. Sharing a key with another email costs only time.
func queueKey(email string) string {
	return asciiSkeleton(withLabels(asciiSkeleton(email), idna.Punycode.ToUnicode))
}

func asciiSkeleton(text string) string {
	var kept strings.Builder
	for _, r := range norm.NFKD.String(text) {
		switch {
		case r > ' ' && r <= unicode.MaxASCII:
			kept.WriteRune(unicode.ToLower(r))
		case r == 'ß' || r == 'ẞ':
			kept.WriteString("ss")
		case r == 'ı':
			kept.WriteRune('i')
		case r == '。':
			kept.WriteRune('.')
		// Unicode 16 added outlined letters and digits, which a database may know before Go does.
		case r >= 0x1CCD6 && r <= 0x1CCEF:
			kept.WriteRune('a' + r - 0x1CCD6)
		case r >= 0x1CCF0 && r <= 0x1CCF9:
			kept.WriteRune('0' + r - 0x1CCF0)
		}
	}
	return kept.String()
}

// withLabels converts each label of an email's domain that can be converted.
func withLabels(email string, convert func(string) (string, error)) string {
	const longestDomain = 4 * 253 // in bytes of UTF-8. Conversion takes quadratic time.
	start := strings.LastIndexByte(email, '@') + 1
	if len(email)-start > longestDomain {
		return email
	}
	labels := strings.Split(email[start:], ".")
	for i, label := range labels {
		if converted, err := convert(label); err == nil {
			labels[i] = converted
		}
	}
	return email[:start] + strings.Join(labels, ".")
}

// loggable cuts typed text short, so that a log line stays small even once its characters are escaped.
func loggable(text string) string {
	const longestEscape = len(`\U000e0001`)
	room := 320
	for i, r := range text {
		if unicode.IsPrint(r) {
			room--
		} else {
			room -= longestEscape
		}
		if room < 0 {
			return text[:i] + "…"
		}
	}
	return text
}
