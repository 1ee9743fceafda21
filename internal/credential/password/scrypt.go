package password

import (
	"fmt"

	"golang.org/x/crypto/scrypt"
)

const (
	scryptBlockBytes   = 128
	maxScryptR         = 32
	maxScryptP         = 16
	maxScryptWorkBytes = 512 << 20 // memory times p
)

type scryptCost struct{ n, r, p int }

func newScryptCost(n, r, p int64) (scryptCost, error) {
	if n < 2 || n&(n-1) != 0 {
		return scryptCost{}, malformed("scrypt needs N to be a power of two")
	}
	if r > maxScryptR || p > maxScryptP || n > maxMemoryBytes/scryptBlockBytes/r || scryptBlockBytes*n*r*p > maxScryptWorkBytes {
		return scryptCost{}, tooCostly("scrypt is limited to r=%d, p=%d, %d MiB, and %d MiB for memory times p",
			maxScryptR, maxScryptP, maxMemoryBytes>>20, maxScryptWorkBytes>>20)
	}
	return scryptCost{n: int(n), r: int(r), p: int(p)}, nil
}

func (s scryptCost) kind() string       { return fmt.Sprintf("scrypt n=%d,r=%d,p=%d", s.n, s.r, s.p) }
func (s scryptCost) memoryBytes() int64 { return int64(scryptBlockBytes * s.n * s.r) }

func (s scryptCost) sample() (func(), float64) {
	return func() { _, _ = scrypt.Key(nil, make([]byte, saltBytes), s.n, s.r, 1, digestBytes) }, float64(s.p)
}

func newScrypt(n, r, p, salt string, key []byte) (parsed, error) {
	values, err := numbers(n, r, p)
	if err != nil {
		return parsed{}, err
	}
	s, err := newScryptCost(values[0], values[1], values[2])
	if err != nil {
		return parsed{}, err
	}
	return parsed{cost: s, matches: func(secret []byte) bool {
		derived, err := scrypt.Key(secret, []byte(salt), s.n, s.r, s.p, len(key))
		return err == nil && same(derived, key)
	}}, nil
}
