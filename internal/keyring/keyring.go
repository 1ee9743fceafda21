// Package keyring turns LATCH_SECRET into the keys that the server uses.
//
// No secret is used directly. Each purpose has its own key, derived with
// HKDF-SHA256, so what is signed for one purpose never verifies for another.
// The first secret signs and all of them verify: to rotate, put a new secret
// in front, and drop the old one once what it signed has expired.
package keyring

import (
	"crypto/hkdf"
	"crypto/hmac"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

const (
	minSecretLength = 32
	keyBytes        = 32

	// Changing the salt changes every key, as if all secrets were dropped.
	salt = "latch keyring v1"
)

// Ring derives keys from one or more secrets. It is safe for concurrent use.
type Ring struct {
	// secrets is a closure so that printing a Ring cannot leak them: fmt reads unexported fields by reflection, but
	// cannot see what a function has captured.
	secrets func() []string
}

// Parse reads the value of LATCH_SECRET: comma-separated secrets of at least
// 32 characters, the current one first. Space around a secret is ignored.
func Parse(secrets string) (*Ring, error) {
	if strings.TrimSpace(secrets) == "" {
		return nil, errors.New("LATCH_SECRET is not set: set it to the output of `openssl rand -hex 32`")
	}
	entries := strings.Split(secrets, ",")
	var distinct []string
	for i, entry := range entries {
		secret := strings.TrimSpace(entry)
		if utf8.RuneCountInString(secret) < minSecretLength {
			return nil, fmt.Errorf(
				"LATCH_SECRET: secret %d of %d is shorter than %d characters (commas separate secrets): make one with `openssl rand -hex 32`",
				i+1, len(entries), minSecretLength)
		}
		if !slices.Contains(distinct, secret) {
			distinct = append(distinct, secret)
		}
	}
	return &Ring{secrets: func() []string { return distinct }}, nil
}

// Keys returns a 32-byte key for each secret, the current one first. They are
// derived on each call, for two HMACs a key, and belong to the caller.
func (r *Ring) Keys(purpose string) [][]byte {
	var keys [][]byte
	for _, secret := range r.secrets() {
		keys = append(keys, derive(secret, purpose))
	}
	return keys
}

// Sign returns the HMAC-SHA256 of message under the purpose's current key.
func (r *Ring) Sign(purpose string, message []byte) []byte {
	return sign(derive(r.secrets()[0], purpose), message)
}

// Verify reports whether any of the purpose's keys signed message. Its timing
// shows neither how much of the tag is right nor which key made it.
func (r *Ring) Verify(purpose string, message, tag []byte) bool {
	valid := false
	for _, key := range r.Keys(purpose) {
		valid = hmac.Equal(sign(key, message), tag) || valid
	}
	return valid
}

// String describes the ring without its secrets.
func (r *Ring) String() string {
	return fmt.Sprintf("keyring of %d", len(r.secrets()))
}

func derive(secret, purpose string) []byte {
	key, err := hkdf.Key(sha256.New, []byte(secret), []byte(salt), purpose, keyBytes)
	if err != nil {
		panic(err) // HKDF refuses only lengths that Parse and keyBytes rule out.
	}
	return key
}

func sign(key, message []byte) []byte {
	mac := hmac.New(sha256.New, key)
	mac.Write(message)
	return mac.Sum(nil)
}
