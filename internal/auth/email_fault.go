package auth

import (
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// EmailFault says why typed text can be no account's email, or returns "" if it sees no reason. It only supplies the
// words: SQL's _is_email decides what is stored.
func EmailFault(typed string) string {
	const longest = 320
	email := strings.TrimSpace(typed)
	name, domain, _ := strings.Cut(norm.NFKC.String(email), "@")
	stray := strings.IndexAny(email, `<>(),;:"\[]`)
	switch {
	case utf8.RuneCountInString(norm.NFC.String(email)) > longest:
		return "Enter an email address of at most 320 characters."
	case name == "" || domain == "":
		return "Enter an email address with a part before the @ and a part after it, such as name@example.com."
	case strings.Count(email, "@") > 1:
		return "Enter an email address with only one @."
	case strings.ContainsAny(email, " \t\r\n"):
		return "Enter an email address without spaces."
	case stray < 0:
		return ""
	case email[stray] == ',':
		return "Enter an email address without a comma. Did you mean a dot?"
	}
	return "Enter an email address without “" + email[stray:stray+1] + "”."
}
