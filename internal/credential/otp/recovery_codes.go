package otp

import (
	"crypto/sha256"
	"slices"
	"strings"
)

const (
	recoveryCodes = 10
	// From 112 bits, NIST SP 800-63B lets a code be stored under a plain hash.
	recoveryCodeBytes = 15
)

// NewRecoveryCodes returns codes to show once, and the hashes to store.
func NewRecoveryCodes() (codes []string, hashes [][]byte) {
	for range recoveryCodes {
		var groups []string
		for group := range slices.Chunk([]byte(base32Text.EncodeToString(random(recoveryCodeBytes))), 4) {
			groups = append(groups, strings.ToLower(string(group)))
		}
		code := strings.Join(groups, "-")
		codes, hashes = append(codes, code), append(hashes, HashRecoveryCode(code))
	}
	return codes, hashes
}

// HashRecoveryCode hashes a code as a person types it: in any case, with or without hyphens and spaces.
func HashRecoveryCode(typed string) []byte {
	plain := strings.Join(strings.Fields(strings.ToLower(Plain(typed))), "")
	hash := sha256.Sum256([]byte(plain))
	return hash[:]
}
