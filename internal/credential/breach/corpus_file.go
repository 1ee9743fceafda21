package breach

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
)

const (
	// A file of up to smallFileBytes is checked whole, and a bigger one at sampledWindows places.
	smallFileBytes = 4 << 20
	sampledWindows = 256
	windowBytes    = 4096
	probeBytes     = 512

	typicalRowBytes = 45
	// A file with fewer rows is taken for a hand-made list, which need not span all hashes.
	spanningRows = 1000
	// Hashes are spread evenly, so a gap this many times the mean has odds of e^-40: rows were lost there.
	holeInMeanGaps = 40
)

// corpusFile is the downloader's layout of one file sorted by hash. It is bisected by byte offset, with no index.
type corpusFile struct {
	file *os.File
	size int64
}

func openFile(path string, size int64) (*corpusFile, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, withoutPath(err)
	}
	corpus := &corpusFile{file: file, size: size}
	if err := corpus.check(); err != nil {
		file.Close()
		return nil, withFix(err)
	}
	return corpus, nil
}

// scan follows rows that must be in order.
type scan struct {
	rows        int
	first, last digest
	breached    bool // whether any row was more than padding
	lastPadding bool
}

// read visits each row of text, which holds whole lines. On an error it returns the offset of the line at fault.
func (s *scan) read(text []byte, visit func(row)) (int, error) {
	for rest := text; len(rest) > 0; {
		offset := len(text) - len(rest)
		var line []byte
		if line, rest = nextLine(rest); len(line) == 0 {
			continue
		}
		parsed, err := parseRow(line, 0)
		if err != nil {
			return offset, err
		}
		if parsed.hash.before(s.last) {
			return offset, errUnsorted
		}
		// Refuse a hash listed both as breached and as padding: a binary search could land on either row.
		if s.rows > 0 && parsed.hash == s.last && parsed.breached == s.lastPadding {
			return offset, errContradicts
		}
		s.lastPadding = !parsed.breached
		if s.rows++; s.rows == 1 {
			s.first = parsed.hash
		}
		s.last, s.breached = parsed.hash, s.breached || parsed.breached
		visit(parsed)
	}
	return 0, nil
}

func (c *corpusFile) readAt(buffer []byte, offset int64) error {
	_, err := c.file.ReadAt(buffer, offset)
	if errors.Is(err, io.EOF) {
		return errCutShort
	}
	return withoutPath(err)
}

// linesAt fills the buffer from any offset, and returns the whole lines in it and the offset of the first.
func (c *corpusFile) linesAt(buffer []byte, offset int64) ([]byte, int64, error) {
	if err := c.readAt(buffer, offset); err != nil {
		return nil, 0, err
	}
	start, end := 0, len(buffer)
	if offset == 0 {
		if err := checkFormat(buffer); err != nil {
			return nil, 0, err
		}
	} else {
		start = bytes.IndexByte(buffer, '\n') + 1
	}
	if offset+int64(end) < c.size {
		end = bytes.LastIndexByte(buffer, '\n') + 1
	}
	if start >= end {
		return nil, 0, errMalformed
	}
	return buffer[start:end], offset + int64(start), nil
}

func (c *corpusFile) check() error {
	if c.size == 0 {
		return errEmpty
	}
	windows, length := int64(1), c.size
	if c.size > smallFileBytes {
		windows, length = sampledWindows, windowBytes
	}
	var seen scan
	buffer := make([]byte, length)
	for window := range windows {
		text, start, err := c.linesAt(buffer, window*(c.size-length)/max(windows-1, 1))
		if err != nil {
			return err
		}
		offset, err := seen.read(text, func(row) {})
		if err == nil {
			continue
		}
		if errors.Is(err, errMalformed) && seen.rows > 0 && !bytes.Contains(text[offset:], []byte("\n")) {
			err = errCutShort
		}
		if start == 0 {
			return fmt.Errorf("line %d: %w", 1+bytes.Count(text[:offset], []byte("\n")), err)
		}
		return fmt.Errorf("byte %d: %w", start+int64(offset), err)
	}
	switch {
	case !seen.breached:
		return errEmpty
	case c.isHole(seen.last.position(), 1):
		return fmt.Errorf("%w, stopping at %05X instead of FFFFF", errCutShort, seen.last.prefix())
	case c.isHole(0, seen.first.position()):
		return fmt.Errorf("%w, as it starts at %05X instead of 00000", errHole, seen.first.prefix())
	}
	return nil
}

// isHole reports whether two positions are too far apart to be neighbours in a file of this size.
func (c *corpusFile) isHole(from, to float64) bool {
	rows := float64(c.size / typicalRowBytes)
	return rows >= spanningRows && to-from > max(holeInMeanGaps/rows, 1.0/rangeCount)
}

func (c *corpusFile) contains(_ context.Context, hash digest) (bool, error) {
	found, err := c.search(hash)
	if err != nil {
		return false, fmt.Errorf("the corpus file: %w", err)
	}
	return found, nil
}

func (c *corpusFile) search(hash digest) (bool, error) {
	// The hash can only be in the lines from start to end. below and above are its nearest neighbours so far.
	start, end := int64(0), c.size
	below, above := digest{}, digest(bytes.Repeat([]byte{0xFF}, len(hash)))
	found := false
	narrow := func(text []byte) (scan, error) {
		seen, ceiling := scan{last: below}, above
		_, err := seen.read(text, func(r row) {
			found = found || r.hash == hash && r.breached
			if !hash.before(r.hash) {
				below = r.hash
			} else if r.hash.before(above) {
				above = r.hash
			}
		})
		if err == nil && ceiling.before(seen.last) {
			err = errUnsorted
		}
		return seen, err
	}

	buffer := make([]byte, windowBytes)
	for end-start > windowBytes {
		text, offset, err := c.linesAt(buffer[:probeBytes], start+(end-start)/2)
		if err != nil {
			return false, err
		}
		seen, err := narrow(text)
		switch {
		case err != nil:
			return false, err
		case seen.rows == 0:
			return false, errMalformed
		case hash.before(seen.first):
			end = offset
		case hash.before(seen.last):
			start, end = offset, offset // The probe itself spanned the hash.
		default:
			start = offset + int64(len(text))
		}
	}
	text := buffer[:end-start]
	if err := c.readAt(text, start); err != nil {
		return false, err
	}
	if _, err := narrow(text); err != nil {
		return false, err
	}
	if !found && c.isHole(below.position(), above.position()) {
		return false, errHole
	}
	return found, nil
}

func (c *corpusFile) Close() error { return c.file.Close() }
