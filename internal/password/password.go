// Package password hashes and compares passwords.
//
// New hashes are argon2id PHC strings of the password's NFC form. A hash's
// kind is its algorithm and cost, without the salt: hashes of one kind take
// equally long to compare. A comparison does the same hashing whatever the
// password, and Dummy stands in where there is no hash to read, so the work
// done says nothing about the account.
//
// Nothing here limits concurrency. A live hash holds 19 MiB and a core.
package password

import (
	"crypto/rand"
	"crypto/subtle"
	"slices"
	"time"

	"golang.org/x/text/unicode/norm"
)

// MaxLength is the longest password, in code points. Callers refuse longer
// ones before counting an attempt; Hash and Verify never truncate.
const MaxLength = 1024

// LiveKind is the kind of every hash that Hash and Dummy return.
const LiveKind = "argon2id m=19456,t=2,p=1"

const (
	saltBytes   = 16
	digestBytes = 32
)

var live = argon2id{memoryKiB: 19456, passes: 2, lanes: 1}

// scheme is an algorithm at one cost.
type scheme interface {
	kind() string
	digest(secret, salt []byte, length int) []byte
}

// stored is a parsed hash.
type stored struct {
	scheme scheme
	salt   []byte
	digest []byte
}

// Result is the outcome of a comparison.
type Result struct {
	// Match says that the password is right.
	Match bool
	// Rehash says that the stored hash is not of LiveKind. Replace it only
	// after a Match.
	Rehash bool
}

// Hash returns a hash of secret, of LiveKind, under a fresh salt.
func Hash(secret string) string {
	salt := make([]byte, saltBytes)
	_, _ = rand.Read(salt) // It never returns an error.
	return live.encode(salt, live.digest(normalize(secret), salt, digestBytes))
}

// Verify compares secret with hash. An error means that the hash is malformed,
// unsupported or too costly, and that nothing was computed. It never quotes
// the hash.
func Verify(hash, secret string) (Result, error) {
	parsed, err := parseArgon2id(hash)
	if err != nil {
		return Result{}, err
	}
	digest := parsed.scheme.digest(normalize(secret), parsed.salt, len(parsed.digest))
	return Result{
		Match:  subtle.ConstantTimeCompare(digest, parsed.digest) == 1,
		Rehash: parsed.scheme.kind() != LiveKind,
	}, nil
}

// Dummy returns a hash of LiveKind that nothing matches: finding a password
// for its digest of zeros would be a preimage attack on argon2.
func Dummy() string {
	return live.encode(make([]byte, saltBytes), make([]byte, digestBytes))
}

// Kind returns the cost class of hash, such as "argon2id m=19456,t=2,p=1". It
// refuses exactly the hashes that Verify refuses.
func Kind(hash string) (string, error) {
	parsed, err := parseArgon2id(hash)
	if err != nil {
		return "", err
	}
	return parsed.scheme.kind(), nil
}

// Measure returns what one comparison of that kind costs on this machine. It
// is the median of three, since the first also pays for fresh memory.
func Measure(kind string) (time.Duration, error) {
	measured, err := parseArgon2idKind(kind)
	if err != nil {
		return 0, err
	}
	var runs [3]time.Duration
	for i := range runs {
		start := time.Now()
		measured.digest([]byte("a password to time"), make([]byte, saltBytes), digestBytes)
		runs[i] = time.Since(start)
	}
	slices.Sort(runs[:])
	return runs[1], nil
}

func normalize(secret string) []byte {
	return norm.NFC.Bytes([]byte(secret))
}
