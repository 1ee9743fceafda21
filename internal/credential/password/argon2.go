package password

import (
	"encoding/base64"
	"fmt"
	"strings"

	"golang.org/x/crypto/argon2"
)

const (
	maxArgon2Passes    = 32
	maxArgon2Lanes     = 64
	maxArgon2WorkKiB   = 1 << 20 // memory times passes
	minArgon2SaltBytes = 8
)

var phcBase64 = base64.RawStdEncoding

// argon2Cost is the cost of argon2id or argon2i, which take the same time for the same parameters.
type argon2Cost struct {
	memoryKiB uint32
	passes    uint32
	lanes     uint8
}

func (a argon2Cost) kind() string       { return "argon2id " + a.parameters() }
func (a argon2Cost) memoryBytes() int64 { return int64(a.memoryKiB) << 10 }

func (a argon2Cost) sample() (func(), float64) {
	return func() { a.digest(nil, make([]byte, saltBytes), digestBytes) }, 1
}

func (a argon2Cost) digest(secret, salt []byte, length int) []byte {
	return argon2.IDKey(secret, salt, a.passes, a.memoryKiB, a.lanes, uint32(length))
}

func (a argon2Cost) parameters() string {
	return fmt.Sprintf("m=%d,t=%d,p=%d", a.memoryKiB, a.passes, a.lanes)
}

func (a argon2Cost) encode(salt, digest []byte) string {
	return "$argon2id$v=19$" + a.parameters() + "$" + phcBase64.EncodeToString(salt) + "$" + phcBase64.EncodeToString(digest)
}

// parseArgon2 reads $variant$v=19$parameters$salt$digest.
func parseArgon2(hash string) (parsed, error) {
	fields := strings.Split(hash, "$")
	if len(fields) < 5 || len(fields) > 6 || fields[0] != "" {
		return parsed{}, malformed("argon2 needs a variant, a version, parameters, a salt and a digest")
	}
	derive := argon2.IDKey
	switch fields[1] {
	case "argon2id":
	case "argon2i":
		derive = argon2.Key
	default:
		return parsed{}, unsupported("argon2 must be argon2id or argon2i")
	}
	if fields[2] != "v=19" {
		return parsed{}, unsupported("argon2 must be version 19")
	}
	if len(fields) != 6 {
		return parsed{}, malformed("argon2 needs parameters, a salt and a digest")
	}
	if strings.Contains(fields[3], "data=") || strings.Contains(fields[3], "keyid=") {
		return parsed{}, unsupported("argon2 with associated data or a secret key")
	}
	a, err := parseArgon2Cost(fields[3])
	if err != nil {
		return parsed{}, err
	}
	salt, err := phcBase64.DecodeString(fields[4])
	if err != nil || len(salt) < minArgon2SaltBytes {
		return parsed{}, malformed("an argon2 salt must be at least %d bytes in unpadded base64", minArgon2SaltBytes)
	}
	key, err := decodeKey(phcBase64.DecodeString, fields[5])
	if err != nil {
		return parsed{}, err
	}
	return parsed{
		cost: a,
		own:  len(salt) == saltBytes && len(key) == digestBytes && hash == live.encode(salt, key),
		matches: func(secret []byte) bool {
			return same(derive(secret, salt, a.passes, a.memoryKiB, a.lanes, uint32(len(key))), key)
		},
	}, nil
}

func parseArgon2Cost(parameters string) (argon2Cost, error) {
	values, err := namedNumbers(parameters, "m", "t", "p")
	if err != nil {
		return argon2Cost{}, err
	}
	memory, passes, lanes := values[0], values[1], values[2]
	if memory > maxMemoryBytes>>10 || passes > maxArgon2Passes || lanes > maxArgon2Lanes || memory*passes > maxArgon2WorkKiB {
		return argon2Cost{}, tooCostly("argon2 is limited to m=%d, t=%d, p=%d and m*t=%d",
			maxMemoryBytes>>10, maxArgon2Passes, maxArgon2Lanes, maxArgon2WorkKiB)
	}
	if memory < 8*lanes {
		return argon2Cost{}, malformed("argon2 needs m to be at least 8 times p")
	}
	return argon2Cost{memoryKiB: uint32(memory), passes: uint32(passes), lanes: uint8(lanes)}, nil
}
