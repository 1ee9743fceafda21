package password

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/crypto/bcrypt"
)

const (
	maxBcryptCost    = 15
	sampleBcryptCost = 9
	bcryptReadsBytes = 72
)

var bcryptLayout = regexp.MustCompile(`^\$2[aby]\$(\d\d)\$[./A-Za-z0-9]{53}$`)

// bcryptCost is the logarithm of the rounds.
type bcryptCost int

func newBcryptCost(n int64) (bcryptCost, error) {
	if n < int64(bcrypt.MinCost) {
		return 0, malformed("a bcrypt cost is at least %d", bcrypt.MinCost)
	}
	if n > maxBcryptCost {
		return 0, tooCostly("bcrypt is limited to cost %d", maxBcryptCost)
	}
	return bcryptCost(n), nil
}

func (b bcryptCost) kind() string     { return fmt.Sprintf("bcrypt cost=%d", int(b)) }
func (bcryptCost) memoryBytes() int64 { return 0 }

func (b bcryptCost) sample() (func(), float64) {
	part := min(b, sampleBcryptCost)
	return func() { _, _ = bcrypt.GenerateFromPassword(nil, int(part)) }, float64(int(1) << (b - part))
}

// parseBcrypt reads $2b$cost$ and then the salt and digest, unseparated.
func parseBcrypt(hash string) (parsed, error) {
	if strings.HasPrefix(hash, "$2x$") || strings.HasPrefix(hash, "$2$") {
		return parsed{}, unsupported("bcrypt must be version 2a, 2b or 2y")
	}
	fields := bcryptLayout.FindStringSubmatch(hash)
	if fields == nil {
		return parsed{}, malformed("bcrypt needs a version, a two-digit cost and 53 characters")
	}
	n, _ := strconv.ParseInt(fields[1], 10, 64) // Two digits.
	b, err := newBcryptCost(n)
	if err != nil {
		return parsed{}, err
	}
	return parsed{cost: b, readsOnly: bcryptReadsBytes, matches: func(secret []byte) bool {
		return bcrypt.CompareHashAndPassword([]byte(hash), secret[:min(len(secret), bcryptReadsBytes)]) == nil
	}}, nil
}

// parseBcryptSHA256 reads a bcrypt of the password's SHA-256 in hex, in which every byte counts.
func parseBcryptSHA256(hash string) (parsed, error) {
	inner, err := parseBcrypt(hash)
	if err != nil {
		return parsed{}, err
	}
	return parsed{cost: inner.cost, matches: func(secret []byte) bool {
		sum := sha256.Sum256(secret)
		return inner.matches(hex.AppendEncode(nil, sum[:]))
	}}, nil
}
