package accountfile

import (
	"bufio"
	"errors"
	"io"
	"strings"

	"github.com/pglatch/pglatch/internal/operate/textfile"
)

var errTooLong = errors.New("the row is longer than 1 MiB, or opens a quote that is never closed")

// lines numbers the lines of a file, and keeps each row within MaxRowBytes.
type lines struct {
	scanner *bufio.Scanner
	number  int
	again   bool

	rowStart, rowBytes int
	unsent             string
	// sent is the lines of this row that Read has given out.
	sent []string
}

func newLines(input io.Reader) *lines {
	return &lines{scanner: textfile.NewScanner(input, MaxRowBytes)}
}

func (l *lines) startRow() { l.rowStart, l.rowBytes, l.sent = l.number+1, 0, l.sent[:0] }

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
		if l.number >= l.rowStart {
			l.sent = append(l.sent, line)
		}
		l.unsent = line + "\n"
	}
	n := copy(into, l.unsent)
	l.unsent = l.unsent[n:]
	return n, nil
}
