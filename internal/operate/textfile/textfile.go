// Package textfile splits a file into lines and compares the names of its columns, whichever system saved it.
package textfile

import (
	"bufio"
	"bytes"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// NewReader returns the text as UTF-8, obeying a byte-order mark.
func NewReader(input io.Reader) io.Reader {
	return transform.NewReader(input, unicode.BOMOverride(transform.Nop))
}

// NewScanner returns a scanner of lines that obeys a byte-order mark. A longer line ends it with bufio.ErrTooLong.
func NewScanner(input io.Reader, maxLineBytes int) *bufio.Scanner {
	scanner := bufio.NewScanner(NewReader(input))
	scanner.Buffer(nil, maxLineBytes+len("\r\n"))
	scanner.Split(splitLines)
	return scanner
}

// splitLines also ends a line at a lone CR, which spreadsheets on a Mac write.
func splitLines(data []byte, atEOF bool) (int, []byte, error) {
	end := bytes.IndexAny(data, "\r\n")
	if end >= 0 && end+1 < len(data) && data[end] == '\r' && data[end+1] != '\n' {
		return end + 1, data[:end], nil
	}
	return bufio.ScanLines(data, atEOF)
}
