package accountfile

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

var errTooLong = errors.New("the row is longer than 1 MiB, or opens a quote that is never closed")

// lines numbers the lines of a file, and keeps each row within MaxRowBytes.
type lines struct {
	scanner *bufio.Scanner
	number  int
	again   bool

	rowStart, rowBytes int
	unsent             string
}

func newLines(input io.Reader) *lines {
	scanner := bufio.NewScanner(transform.NewReader(input, unicode.BOMOverride(transform.Nop)))
	scanner.Buffer(nil, MaxRowBytes+len("\r\n"))
	scanner.Split(splitLines)
	return &lines{scanner: scanner}
}

// splitLines also ends a line at a lone CR, which spreadsheets on a Mac write.
func splitLines(data []byte, atEOF bool) (int, []byte, error) {
	end := bytes.IndexAny(data, "\r\n")
	if end >= 0 && end+1 < len(data) && data[end] == '\r' && data[end+1] != '\n' {
		return end + 1, data[:end], nil
	}
	return bufio.ScanLines(data, atEOF)
}

func (l *lines) startRow() { l.rowStart, l.rowBytes = l.number+1, 0 }

// unread makes the last line the next one too.
func (l *lines) unread() { l.again, l.number = true, l.number-1 }

func (l *lines) next() (string, error) {
	found := l.again || l.scanner.Scan()
	l.again = false
	l.number++
	l.rowBytes += len(l.scanner.Bytes()) + 1
	switch err := l.scanner.Err(); {
	case errors.Is(err, bufio.ErrTooLong), found && l.rowBytes > MaxRowBytes:
		return "", atLine(l.rowStart, errTooLong)
	case err != nil:
		return "", err
	case !found:
		return "", io.EOF
	}
	return l.scanner.Text(), nil
}

// nextFilled starts a row at the next line that is not blank.
func (l *lines) nextFilled() (string, error) {
	for {
		l.startRow()
		if line, err := l.next(); err != nil || strings.TrimSpace(line) != "" {
			return line, err
		}
	}
}

// Read gives at most one line, so a CSV reader never runs ahead of its row.
func (l *lines) Read(into []byte) (int, error) {
	if l.unsent == "" {
		line, err := l.next()
		if err != nil {
			return 0, err
		}
		if line == "" && l.number == l.rowStart {
			l.startRow()
		}
		l.unsent = line + "\n"
	}
	sent := copy(into, l.unsent)
	l.unsent = l.unsent[sent:]
	return sent, nil
}
