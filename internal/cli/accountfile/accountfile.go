// Package accountfile reads emails and password hashes from a CSV or JSON Lines export.
//
// The content decides the format, and only one row is in memory at a time. A
// fault that spoils one row is reported on that row. One that leaves the rest
// of the file in doubt ends the reading, so no account is passed over in
// silence. No message quotes a value, since any of them may be a secret.
package accountfile

import (
	"errors"
	"fmt"
	"io"
	"iter"
	"regexp"
	"strings"
)

// MaxRowBytes is the longest row, as UTF-8 with its line breaks.
const MaxRowBytes = 1 << 20

// Row is one account, or the reason why a line holds none.
type Row struct {
	// Line is where the row starts, counted from 1.
	Line        int
	Email, Hash string
	Fault       error
}

var (
	errNotUTF8 = errors.New("the text is not UTF-8: export the file again as UTF-8")
	jsonArray  = regexp.MustCompile(`^\[\s*($|[{\[\]])`)
)

// Rows yields each row that is not blank. An error is the last thing it yields.
func Rows(input io.Reader, columns Columns) iter.Seq2[Row, error] {
	return func(yield func(Row, error) bool) {
		next, err := open(newLines(input), columns)
		for err == nil {
			var row Row
			if row, err = next(); err == nil && !yield(row, nil) {
				return
			}
		}
		if !errors.Is(err, io.EOF) {
			yield(Row{}, err)
		}
	}
}

// open returns a function that reads one row, or gives io.EOF.
func open(source *lines, columns Columns) (func() (Row, error), error) {
	first, err := source.nextFilled()
	switch start := strings.TrimSpace(first); {
	case errors.Is(err, io.EOF):
		return nil, errors.New("the file is empty")
	case err != nil:
		return nil, err
	case jsonArray.MatchString(start):
		return nil, errors.New("the file is a JSON array, not one object a line: convert it with jq -c '.[]'")
	}
	source.unread()
	if strings.HasPrefix(strings.TrimSpace(first), "{") {
		return (&jsonLines{source: source, columns: columns}).next, nil
	}
	table, err := findTable(source, columns)
	if err != nil {
		return nil, err
	}
	return table.next, nil
}

// newRow copies the values, so that keeping a Row does not keep its whole line.
func newRow(line int, email, hash string) Row {
	email, hash = strings.TrimSpace(email), strings.TrimSpace(hash)
	switch {
	case strings.ContainsAny(email+hash, "\x00\uFFFD"):
		return Row{Line: line, Fault: errors.New("the email or the hash has a NUL or a damaged character")}
	case email == "":
		return Row{Line: line, Fault: errors.New("the email is empty")}
	}
	return Row{Line: line, Email: strings.Clone(email), Hash: strings.Clone(hash)}
}

func atLine(line int, err error) error { return fmt.Errorf("line %d: %w", line, err) }
