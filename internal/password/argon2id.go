package password

import (
	"encoding/base64"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"golang.org/x/crypto/argon2"
)

// A stored hash chooses its own cost, so one bad row could otherwise take the
// server's memory or hold a core for hours.
const (
	maxMemoryKiB = 256 << 10
	maxPasses    = 32
	maxWorkKiB   = 1 << 20 // memory times passes
	maxLanes     = 64

	maxHashBytes   = 512
	minSaltBytes   = 8
	minDigestBytes = 16
)

var (
	phcBase64 = base64.RawStdEncoding

	errParameters = errors.New("argon2id parameters must be m, t and p, once each, as positive whole numbers")
)

// argon2id is a scheme whose parameters are within the bounds above.
type argon2id struct {
	memoryKiB uint32
	passes    uint32
	lanes     uint8
}

func (a argon2id) kind() string {
	return "argon2id " + a.parameters()
}

func (a argon2id) digest(secret, salt []byte, length int) []byte {
	return argon2.IDKey(secret, salt, a.passes, a.memoryKiB, a.lanes, uint32(length))
}

func (a argon2id) parameters() string {
	return fmt.Sprintf("m=%d,t=%d,p=%d", a.memoryKiB, a.passes, a.lanes)
}

func (a argon2id) encode(salt, digest []byte) string {
	return "$argon2id$v=19$" + a.parameters() + "$" + phcBase64.EncodeToString(salt) + "$" + phcBase64.EncodeToString(digest)
}

// parseArgon2id reads $argon2id$v=19$parameters$salt$digest.
func parseArgon2id(hash string) (stored, error) {
	if len(hash) > maxHashBytes {
		return stored{}, fmt.Errorf("password hash is longer than %d bytes", maxHashBytes)
	}
	rest, ok := strings.CutPrefix(hash, "$argon2id$v=19$")
	if !ok {
		return stored{}, errors.New("password hash is not argon2id, version 19")
	}
	fields := strings.Split(rest, "$")
	if len(fields) != 3 {
		return stored{}, errors.New("argon2id hash must have parameters, a salt and a digest")
	}
	cost, err := parseArgon2idParameters(fields[0])
	if err != nil {
		return stored{}, err
	}
	salt, err := phcBase64.DecodeString(fields[1])
	if err != nil || len(salt) < minSaltBytes {
		return stored{}, fmt.Errorf("argon2id salt must be at least %d bytes in unpadded base64", minSaltBytes)
	}
	digest, err := phcBase64.DecodeString(fields[2])
	if err != nil || len(digest) < minDigestBytes {
		return stored{}, fmt.Errorf("argon2id digest must be at least %d bytes in unpadded base64", minDigestBytes)
	}
	return stored{scheme: cost, salt: salt, digest: digest}, nil
}

func parseArgon2idKind(kind string) (argon2id, error) {
	parameters, ok := strings.CutPrefix(kind, "argon2id ")
	if !ok {
		return argon2id{}, errors.New("kind of password hash is not argon2id")
	}
	return parseArgon2idParameters(parameters)
}

// parseArgon2idParameters goes by name, because libraries differ on the order.
func parseArgon2idParameters(text string) (argon2id, error) {
	values := map[string]uint64{}
	for field := range strings.SplitSeq(text, ",") {
		name, digits, _ := strings.Cut(field, "=")
		value, err := strconv.ParseUint(digits, 10, 32)
		if _, repeated := values[name]; err != nil || repeated {
			return argon2id{}, errParameters
		}
		values[name] = value
	}
	memory, passes, lanes := values["m"], values["t"], values["p"]
	if len(values) != 3 || memory == 0 || passes == 0 || lanes == 0 {
		return argon2id{}, errParameters
	}
	if memory > maxMemoryKiB || passes > maxPasses || lanes > maxLanes || memory*passes > maxWorkKiB {
		return argon2id{}, fmt.Errorf("argon2id cost is over the limit of m=%d, t=%d, p=%d or m*t=%d",
			maxMemoryKiB, maxPasses, maxLanes, maxWorkKiB)
	}
	if memory < 8*lanes {
		return argon2id{}, errors.New("argon2id needs m to be at least 8 times p")
	}
	return argon2id{memoryKiB: uint32(memory), passes: uint32(passes), lanes: uint8(lanes)}, nil
}
