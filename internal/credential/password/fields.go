package password

import (
	"crypto/subtle"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

const (
	minKeyBytes = 16
	maxKeyBytes = 128
)

func unsupported(why string) error { return fmt.Errorf("%w: %s", ErrUnsupported, why) }

func malformed(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrMalformed, fmt.Sprintf(format, args...))
}

func tooCostly(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrTooCostly, fmt.Sprintf(format, args...))
}

// numbers reads positive whole numbers.
func numbers(texts ...string) ([]int64, error) {
	values := make([]int64, len(texts))
	for i, text := range texts {
		value, err := strconv.ParseUint(text, 10, 63)
		if err != nil || value == 0 {
			return nil, malformed("its parameters must be positive whole numbers")
		}
		values[i] = int64(value)
	}
	return values, nil
}

// namedNumbers reads a list such as m=1,t=2 by name, because libraries differ on the order.
func namedNumbers(list string, names ...string) ([]int64, error) {
	texts := make([]string, len(names))
	fields := strings.Split(list, ",")
	for _, field := range fields {
		name, text, _ := strings.Cut(field, "=")
		at := slices.Index(names, name)
		if at < 0 || len(fields) != len(names) {
			return nil, malformed("its parameters must be %s, once each", strings.Join(names, ", "))
		}
		texts[at] = text
	}
	return numbers(texts...)
}

func decodeKey(decode func(string) ([]byte, error), text string) ([]byte, error) {
	key, err := decode(text)
	if err != nil {
		return nil, malformed("its key is not in the format's encoding")
	}
	return key, checkKey(key)
}

func checkKey(key []byte) error {
	if len(key) < minKeyBytes || len(key) > maxKeyBytes {
		return malformed("its key must be %d to %d bytes", minKeyBytes, maxKeyBytes)
	}
	return nil
}

func same(derived, key []byte) bool { return subtle.ConstantTimeCompare(derived, key) == 1 }
