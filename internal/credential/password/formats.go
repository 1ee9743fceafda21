package password

import (
	"encoding/base64"
	"encoding/binary"
	"encoding/hex"
	"strings"
	"unicode"
	"unicode/utf8"
)

const maxHashBytes = 512

// parse reads any format. A stored hash chooses its own cost, so each algorithm
// has bounds: one bad row could otherwise take the memory or hold a core for hours.
//
// A hash is at most 512 bytes, and its key 16 to 128. Its kind names its cost, whatever its format:
//
//	bcrypt cost=12               at most cost 15; $2x$ is refused
//	pbkdf2-sha256 i=600000       or -sha1, -sha512; at most 3,000,000 rounds, or 2,000,000 with SHA-384 or SHA-512.
//	                             Rounds count once for each digest-sized block of the key
//	argon2id m=102400,t=2,p=8    argon2i too; at most 256 MiB, t=32, p=64, and 1 GiB for memory times t. The parameters
//	                             may come in any order. argon2d, version 16, data= and keyid= are refused
//	scrypt n=32768,r=8,p=1       at most 256 MiB, r=32, p=16, and 512 MiB for memory times p
//
// BenchmarkSlowestAccepted times the slowest of each.
func parse(stored string) (parsed, error) {
	hash, imported := strings.CutPrefix(stored, importedMark)
	switch {
	case hash == "" || hash[0] == '!':
		return parsed{}, ErrNoPassword
	case len(hash) > maxHashBytes:
		return parsed{}, malformed("it is longer than %d bytes", maxHashBytes)
	case !utf8.ValidString(hash) || strings.ContainsFunc(hash, unicode.IsControl):
		return parsed{}, malformed("it has a control character or is not UTF-8")
	}
	for _, format := range formats {
		if strings.HasPrefix(hash, format.wrapper+format.start) {
			p, err := format.parse(hash[len(format.wrapper):])
			p.own = p.own && !imported && format.wrapper == ""
			return p, err
		}
	}
	return parsed{}, unsupported("its format is none that Latch reads")
}

// formats are told apart by how they begin. The wrapper is cut off before parsing.
var formats = []struct {
	wrapper, start string
	parse          func(string) (parsed, error)
}{
	{"", "$argon2", parseArgon2},
	{"", "$2", parseBcrypt},
	// Django
	{"argon2", "$", parseArgon2},
	{"bcrypt$", "", parseBcrypt},
	{"bcrypt_sha256$", "", parseBcryptSHA256},
	{"pbkdf2_", "", parseDjangoPBKDF2},
	{"scrypt$", "", parseDjangoScrypt},
	// Werkzeug, whose PBKDF2 may use sha1, sha224, sha256, sha384 or sha512
	{"pbkdf2:", "", parseWerkzeugPBKDF2},
	{"scrypt:", "", parseWerkzeugScrypt},
	// Spring Security
	{"{bcrypt}", "", parseBcrypt},
	{"{argon2}", "", parseArgon2},
	{"{argon2@SpringSecurity_v5_8}", "", parseArgon2},
	// ASP.NET Identity: a first byte of 1 or 0, in base64
	{"", "AQ", parseIdentityV3},
	{"", "A", parseIdentityV2},
}

// parseDjangoPBKDF2 reads digest$rounds$salt$base64.
func parseDjangoPBKDF2(text string) (parsed, error) {
	fields := strings.Split(text, "$")
	if len(fields) != 4 {
		return parsed{}, malformed("Django's PBKDF2 needs rounds, a salt and a key")
	}
	return textPBKDF2(fields[0], fields[1], fields[2], fields[3], base64.StdEncoding.DecodeString)
}

// parseWerkzeugPBKDF2 reads digest:rounds$salt$hex.
func parseWerkzeugPBKDF2(text string) (parsed, error) {
	fields := strings.Split(text, "$")
	digest, rounds, found := strings.Cut(fields[0], ":")
	if len(fields) != 3 || !found {
		return parsed{}, malformed("Werkzeug's PBKDF2 needs a digest, rounds, a salt and a key")
	}
	return textPBKDF2(digest, rounds, fields[1], fields[2], hex.DecodeString)
}

func textPBKDF2(digest, rounds, salt, encodedKey string, decode func(string) ([]byte, error)) (parsed, error) {
	values, err := numbers(rounds)
	if err != nil {
		return parsed{}, err
	}
	key, err := decodeKey(decode, encodedKey)
	if err != nil {
		return parsed{}, err
	}
	return newPBKDF2(digest, values[0], []byte(salt), key)
}

// parseDjangoScrypt reads N$salt$r$p$base64.
func parseDjangoScrypt(text string) (parsed, error) {
	fields := strings.Split(text, "$")
	if len(fields) != 5 {
		return parsed{}, malformed("Django's scrypt needs N, a salt, r, p and a key")
	}
	key, err := decodeKey(base64.StdEncoding.DecodeString, fields[4])
	if err != nil {
		return parsed{}, err
	}
	return newScrypt(fields[0], fields[2], fields[3], fields[1], key)
}

// parseWerkzeugScrypt reads N:r:p$salt$hex.
func parseWerkzeugScrypt(text string) (parsed, error) {
	fields := strings.Split(text, "$")
	parameters := strings.Split(fields[0], ":")
	if len(fields) != 3 || len(parameters) != 3 {
		return parsed{}, malformed("Werkzeug's scrypt needs N, r, p, a salt and a key")
	}
	key, err := decodeKey(hex.DecodeString, fields[2])
	if err != nil {
		return parsed{}, err
	}
	return newScrypt(parameters[0], parameters[1], parameters[2], fields[1], key)
}

// parseIdentityV2 reads 0, a salt of 16 bytes and a key of 32.
func parseIdentityV2(text string) (parsed, error) {
	raw, err := base64.StdEncoding.DecodeString(text)
	if err != nil || len(raw) != 49 || raw[0] != 0 {
		return parsed{}, malformed("ASP.NET Identity v2 is 49 bytes in base64")
	}
	return newPBKDF2("sha1", 1000, raw[1:17], raw[17:])
}

// parseIdentityV3 reads 1, three numbers (digest, rounds, length of the salt), the salt and the key.
func parseIdentityV3(text string) (parsed, error) {
	const headerBytes, minSaltBytes = 13, 16
	raw, err := base64.StdEncoding.DecodeString(text)
	if err != nil || len(raw) < headerBytes || raw[0] != 1 {
		return parsed{}, malformed("ASP.NET Identity v3 needs a header, a salt and a key, in base64")
	}
	number := func(at int) int64 { return int64(binary.BigEndian.Uint32(raw[at:])) }
	digest := map[int64]string{0: "sha1", 1: "sha256", 2: "sha512"}[number(1)]
	rounds, saltLength, rest := number(5), number(9), raw[headerBytes:]
	if saltLength < minSaltBytes || saltLength > int64(len(rest)) {
		return parsed{}, malformed("an ASP.NET Identity v3 salt must be whole and at least %d bytes", minSaltBytes)
	}
	if err := checkKey(rest[saltLength:]); err != nil {
		return parsed{}, err
	}
	return newPBKDF2(digest, rounds, rest[:saltLength], rest[saltLength:])
}

// parseKind is the inverse of cost.kind.
func parseKind(kind string) (cost, error) {
	algorithm, parameters, _ := strings.Cut(kind, " ")
	switch algorithm {
	case "argon2id":
		return parseArgon2Cost(parameters)
	case "bcrypt":
		values, err := namedNumbers(parameters, "cost")
		if err != nil {
			return nil, err
		}
		return newBcryptCost(values[0])
	case "scrypt":
		values, err := namedNumbers(parameters, "n", "r", "p")
		if err != nil {
			return nil, err
		}
		return newScryptCost(values[0], values[1], values[2])
	case "pbkdf2-sha1", "pbkdf2-sha256", "pbkdf2-sha512":
		values, err := namedNumbers(parameters, "i")
		if err != nil {
			return nil, err
		}
		return newPBKDF2Cost(strings.TrimPrefix(algorithm, "pbkdf2-"), values[0], minKeyBytes)
	}
	return nil, unsupported("its kind is none that Latch knows")
}
