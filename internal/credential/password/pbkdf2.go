package password

import (
	"crypto/pbkdf2"
	"crypto/sha1" //nolint:gosec // Only to read the hashes of other systems.
	"crypto/sha256"
	"crypto/sha512"
	"fmt"
	"hash"
)

const samplePBKDF2Rounds = 100_000

// prf is a digest for PBKDF2. Those of one family do the same work in a round.
type prf struct {
	family    string
	new       func() hash.Hash
	maxRounds int64
}

var prfs = map[string]prf{
	"sha1":   {"sha1", sha1.New, 3_000_000},
	"sha224": {"sha256", sha256.New224, 3_000_000},
	"sha256": {"sha256", sha256.New, 3_000_000},
	"sha384": {"sha512", sha512.New384, 2_000_000},
	"sha512": {"sha512", sha512.New, 2_000_000},
}

// pbkdf2Cost counts the rounds of all blocks: a key longer than the digest repeats them.
type pbkdf2Cost struct {
	prf    prf
	rounds int64
}

func newPBKDF2Cost(digest string, rounds int64, keyBytes int) (pbkdf2Cost, error) {
	f, known := prfs[digest]
	if !known {
		return pbkdf2Cost{}, unsupported("PBKDF2 must use SHA-1 or SHA-2")
	}
	if rounds < 1 {
		return pbkdf2Cost{}, malformed("PBKDF2 needs at least one round")
	}
	size := f.new().Size()
	blocks := int64((keyBytes + size - 1) / size)
	if rounds > f.maxRounds/blocks {
		return pbkdf2Cost{}, tooCostly("PBKDF2 with %s is limited to %d rounds over all blocks of the key", f.family, f.maxRounds)
	}
	return pbkdf2Cost{prf: f, rounds: rounds * blocks}, nil
}

func (c pbkdf2Cost) kind() string     { return fmt.Sprintf("pbkdf2-%s i=%d", c.prf.family, c.rounds) }
func (pbkdf2Cost) memoryBytes() int64 { return 0 }

func (c pbkdf2Cost) sample() (func(), float64) {
	part := min(c.rounds, samplePBKDF2Rounds)
	work := func() { _, _ = pbkdf2.Key(c.prf.new, "", make([]byte, saltBytes), int(part), minKeyBytes) }
	return work, float64(c.rounds) / float64(part)
}

func newPBKDF2(digest string, rounds int64, salt, key []byte) (parsed, error) {
	c, err := newPBKDF2Cost(digest, rounds, len(key))
	if err != nil {
		return parsed{}, err
	}
	return parsed{cost: c, matches: func(secret []byte) bool {
		derived, err := pbkdf2.Key(c.prf.new, string(secret), salt, int(rounds), len(key))
		return err == nil && same(derived, key)
	}}, nil
}
