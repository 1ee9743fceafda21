package web

import (
	"strings"
	"unicode/utf8"

	"github.com/pglatch/pglatch/internal/auth"
	"github.com/pglatch/pglatch/internal/credential/password"
)

// CheckText refuses malformed or oversized text before it reaches a flow, so that it is not counted as an attempt.
func CheckText(field, value string) error {
	var fault string
	switch {
	case utf8.RuneCountInString(value) > password.MaxLength:
		fault = "is over 1,024 characters"
	case strings.ContainsRune(value, 0):
		fault = "contains a NUL"
	case strings.ContainsRune(value, utf8.RuneError):
		// Decoders turn every broken sequence into U+FFFD, which would make different passwords equal.
		fault = "is not valid Unicode text"
	default:
		return nil
	}
	return &auth.Refusal{
		Code: auth.InvalidRequest, Field: field,
		Detail: "The field " + field + " " + fault + ".", OnPage: "What you entered " + fault + ".",
	}
}
