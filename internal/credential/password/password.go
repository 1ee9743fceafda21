// Package password hashes and compares passwords.
//
// New hashes are argon2id PHC strings of the password's NFC form. Hashes from
// other systems are compared with the bytes as typed, since none of those
// normalises. A hash's kind is its cost class, whatever its format: hashes of
// one kind take equally long to compare. A comparison does the same hashing
// whatever the password, and Dummy stands in where there is no hash to read,
// so the work done says nothing about the account.
//
// Callers limit how many hashes run at once: a live one holds 19 MiB and a
// core. Those that need more memory also share a budget here.
package password

import (
	"crypto/rand"
	"errors"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/unicode/norm"
)

// MaxLength is the longest password, in code points. Callers refuse longer
// ones before counting an attempt; Hash never truncates.
const MaxLength = 1024

// LiveKind is the kind of every hash that Hash and Dummy return.
const LiveKind = "argon2id m=19456,t=2,p=1"

const (
	saltBytes   = 16
	digestBytes = 32

	// importedMark tells another system's hash from Latch's own when both have the live parameters.
	importedMark = "imported:"
	// longRun is long enough for one timing to be steady.
	longRun = 200 * time.Millisecond
)

var live = argon2Cost{memoryKiB: 19456, passes: 2, lanes: 1}

// The reasons why a hash is refused. Every error of this package wraps one, and none quotes the hash.
var (
	ErrNoPassword  = errors.New("no usable password")
	ErrUnsupported = errors.New("unsupported password hash")
	ErrMalformed   = errors.New("malformed password hash")
	ErrTooCostly   = errors.New("password hash is too costly")
)

// cost is an algorithm with parameters that are within its bounds.
type cost interface {
	kind() string
	memoryBytes() int64
	// sample returns some of the work of a comparison, and how many times more the whole is.
	sample() (work func(), scale float64)
}

// parsed is a hash that is ready to be compared.
type parsed struct {
	cost
	matches func(secret []byte) bool
	// own is true for a hash in Latch's own format and parameters, and false for an imported one.
	own bool
	// readsOnly, if not zero, is how many bytes of a password count.
	readsOnly int
}

// Result is the outcome of a comparison.
type Result struct {
	// Match says that the password is right.
	Match bool
	// Rehash says that the stored hash is imported and may be replaced after a Match. It is false if the old algorithm
	// could have ignored part of what was typed.
	Rehash bool
}

// Hash returns a hash of secret, of LiveKind, under a fresh salt.
func Hash(secret string) string {
	salt := make([]byte, saltBytes)
	_, _ = rand.Read(salt) // It never returns an error.
	return live.encode(salt, live.digest(normalize(secret), salt, digestBytes))
}

// Import checks another system's hash, without hashing, and returns what to
// store and its kind. An empty hash and Django's unusable one are ErrNoPassword.
func Import(hash string) (stored, kind string, err error) {
	if kind, err = Kind(hash); err != nil {
		return "", "", err
	}
	return importedMark + strings.TrimPrefix(hash, importedMark), kind, nil
}

// Export returns a stored hash as other systems write it, and whether it is of the password's NFC form.
func Export(stored string) (hash string, normalised bool) {
	p, err := parse(stored)
	return strings.TrimPrefix(stored, importedMark), err == nil && p.own
}

// ImportNormalised is Import for a hash that Export called normalised.
func ImportNormalised(hash string) (stored, kind string, err error) {
	p, err := parse(hash)
	if err != nil {
		return "", "", err
	}
	if !p.own {
		return "", "", malformed("only Latch's own hashes are of a password's NFC form")
	}
	return hash, p.kind(), nil
}

// Verify compares secret with hash. An error means that nothing was computed.
func Verify(hash, secret string) (Result, error) {
	p, err := parse(hash)
	if err != nil {
		return Result{}, err
	}
	defer reserveMemory(p.cost)()
	if p.own {
		return Result{Match: p.matches(normalize(secret))}, nil
	}
	// Do not rehash a password that could match without being the real one: bcrypt ignores what is past its length
	// limit, and bcrypt and HMAC both confuse some passwords that hold a NUL.
	ambiguous := (p.readsOnly > 0 && len(secret) >= p.readsOnly) || strings.Contains(secret, "\x00")
	return Result{Match: p.matches([]byte(secret)), Rehash: !ambiguous}, nil
}

// Dummy returns a hash of LiveKind that nothing matches: finding a password
// for its digest of zeros would be a preimage attack on argon2.
func Dummy() string {
	return live.encode(make([]byte, saltBytes), make([]byte, digestBytes))
}

// Kind returns the cost class of hash, such as "argon2id m=19456,t=2,p=1". It
// refuses exactly the hashes that Verify refuses.
func Kind(hash string) (string, error) {
	p, err := parse(hash)
	if err != nil {
		return "", err
	}
	return p.kind(), nil
}

// Measure returns what one comparison of that kind costs on this machine. It
// is the median of three samples, since the first also pays for fresh memory,
// or one long sample.
func Measure(kind string) (time.Duration, error) {
	c, err := parseKind(kind)
	if err != nil {
		return 0, err
	}
	defer reserveMemory(c)()
	work, scale := c.sample()
	var runs []time.Duration
	for range 3 {
		start := time.Now()
		work()
		runs = append(runs, time.Since(start))
		// Time a large or slow kind once, to bound memory and time. The live kind always gets three runs, so that one
		// stall cannot set the floor.
		if kind != LiveKind && (hungry(c) || runs[0] > longRun) {
			break
		}
	}
	slices.Sort(runs)
	return time.Duration(scale * float64(runs[len(runs)/2])), nil
}

func normalize(secret string) []byte {
	return norm.NFC.Bytes([]byte(secret))
}
