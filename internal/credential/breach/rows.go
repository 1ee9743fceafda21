package breach

import (
	"bytes"
	"crypto/sha1"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
)

const (
	hashDigits   = 2 * sha1.Size
	ntlmDigits   = 32
	prefixDigits = 5
	rangeCount   = 1 << (4 * prefixDigits)
	// maxRangeBytes is about twenty times a real range, which grows with every breach.
	maxRangeBytes = 2 << 20
)

var (
	errEmpty       = errors.New("it is empty, or holds only padding")
	errMalformed   = errors.New("a row is not HASH:COUNT with a SHA-1 hash in hex")
	errNTLM        = errors.New("it holds NTLM hashes, not SHA-1")
	errCutShort    = errors.New("it is cut short")
	errUnsorted    = errors.New("it is not sorted by hash (perhaps by count)")
	errContradicts = errors.New("a hash is listed both with a count and with 0")
	errHole        = errors.New("a stretch of hashes is missing")
	errUTF16       = errors.New("it is UTF-16")
	errCompressed  = errors.New("it is compressed or an archive")
	errTooLong     = fmt.Errorf("it is over %d MiB, too long for a range", maxRangeBytes>>20)
)

// withFix adds what an operator should do about a corpus that was refused.
func withFix(err error) error {
	fix := "download the SHA-1 corpus again with the official downloader"
	switch {
	case errors.Is(err, errCompressed):
		fix = "unpack it first"
	case errors.Is(err, errUTF16):
		fix = "save it as UTF-8"
	case errors.Is(err, errUnsorted):
		fix = "sort it with `LC_ALL=C sort -f`, or " + fix
	}
	return fmt.Errorf("%w: %s", err, fix)
}

// checkFormat names the wrong kinds of file that their first bytes give away.
func checkFormat(head []byte) error {
	startsWith := func(marks ...string) bool {
		return slices.ContainsFunc(marks, func(mark string) bool { return bytes.HasPrefix(head, []byte(mark)) })
	}
	switch {
	case startsWith("\x1f\x8b", "PK\x03\x04", "7z\xbc\xaf", "\xfd7zXZ", "\x28\xb5\x2f\xfd", "BZh"):
		return errCompressed
	case startsWith("\xff\xfe", "\xfe\xff"), len(head) >= 2 && (head[0] == 0) != (head[1] == 0):
		return errUTF16
	}
	return nil
}

type digest [sha1.Size]byte

// prefix numbers the hash's range.
func (d digest) prefix() uint32 { return binary.BigEndian.Uint32(d[:]) >> (32 - 4*prefixDigits) }

// position places the hash among all hashes, from 0 to 1.
func (d digest) position() float64 { return float64(binary.BigEndian.Uint64(d[:])) / math.MaxUint64 }

// tail returns the hash's last 8 bytes, which are all that a range keeps. A collision can only make a clean password
// look breached, about once in 10^16 look-ups.
func (d digest) tail() uint64 { return binary.BigEndian.Uint64(d[sha1.Size-8:]) }

func (d digest) before(other digest) bool { return bytes.Compare(d[:], other[:]) < 0 }

type row struct {
	hash digest
	// breached is false for padding, whose count is 0.
	breached bool
}

// nextLine cuts the first line from text, and drops its line ending and byte-order mark.
func nextLine(text []byte) (line, rest []byte) {
	line, rest, _ = bytes.Cut(text, []byte("\n"))
	return bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\uFEFF"))), rest
}

// parseRow reads HASH:COUNT where the hash lacks its first omitted digits, which are left as zeros.
func parseRow(line []byte, omitted int) (row, error) {
	digits, count, _ := bytes.Cut(line, []byte(":"))
	if len(count) == 0 {
		return row{}, errMalformed
	}
	var parsed row
	for _, digit := range count {
		if digit < '0' || digit > '9' {
			return row{}, errMalformed
		}
		parsed.breached = parsed.breached || digit != '0'
	}
	if omitted+len(digits) == ntlmDigits {
		return row{}, errNTLM
	}
	if omitted+len(digits) != hashDigits {
		return row{}, errMalformed
	}
	var whole [hashDigits]byte
	copy(whole[:], strings.Repeat("0", omitted))
	copy(whole[omitted:], digits)
	if _, err := hex.Decode(parsed.hash[:], whole[:]); err != nil {
		return row{}, errMalformed
	}
	return parsed, nil
}

// hashRange holds the tails of one range's breached hashes.
type hashRange []uint64

func (r hashRange) contains(hash digest) bool { return slices.Contains(r, hash.tail()) }

// parseRange reads the body of a range, in any order, and leaves out its padding.
func parseRange(body []byte) (hashRange, error) {
	if len(body) > maxRangeBytes {
		return nil, errTooLong
	}
	if err := checkFormat(body); err != nil {
		return nil, err
	}
	tails := make(hashRange, 0, len(body)/(hashDigits-prefixDigits+len(":1\n"))+1)
	for len(body) > 0 {
		var line []byte
		if line, body = nextLine(body); len(line) == 0 {
			continue
		}
		parsed, err := parseRow(line, prefixDigits)
		if err != nil {
			return nil, err
		}
		if parsed.breached {
			tails = append(tails, parsed.hash.tail())
		}
	}
	if len(tails) == 0 {
		return nil, errEmpty
	}
	return tails, nil
}
