package auth

import (
	"encoding/hex"
	"regexp"
)

// People type their password into the email field. So text that is no account's and is not shaped like an email is
// neither logged nor stored.

// emailShape is that of SQL's _looks_like_email: a name, an @ and a domain that ends in a dot and letters.
var emailShape = regexp.MustCompile(`^[^@]+@([a-z0-9\x{A1}-\x{10FFFF}-]+\.)+([a-z\x{A1}-\x{10FFFF}]{2,}|xn--[a-z0-9-]+)$`)

// LooksLikeEmail reports whether typed text is safe to repeat. An @ is not enough, since many passwords have one.
func LooksLikeEmail(typed string) bool {
	return EmailFault(typed) == "" && emailShape.MatchString(roughlyFolded(typed))
}

// ifEmail returns what the log may say of typed text.
func ifEmail(typed string) string {
	if LooksLikeEmail(typed) {
		return typed
	}
	return "not an email"
}

// loginSalt is the secret with which SQL digests such text, to count it without keeping it.
func (s *Service) loginSalt() string {
	return hex.EncodeToString(s.Keys.Sign("login salt", nil))
}
