// Package accountfile reads emails, password hashes and states from another system's export: CSV, tab-separated
// text, JSON Lines or a JSON array.
//
// The content decides the format, and only one row is in memory at a time. A
// fault that spoils one row is reported on that row. One that leaves the rest
// of the file in doubt ends the reading, so no account is passed over in
// silence. No message quotes a value that may be a secret.
//
// A column is used, or is plainly harmless, or puts the file in doubt, since it
// may hold a ban. So does a state that cannot be read. See InDoubt and Questions.
//
// The text is UTF-8, or UTF-16 with a byte-order mark. Blank rows and padding around values are ignored, and so are
// case, spaces and punctuation in the names of columns. vocabulary.go lists the names and words that are understood.
package accountfile

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"iter"
	"strings"
	"time"

	"github.com/pglatch/pglatch/internal/operate/textfile"
)

const (
	// MaxRowBytes is the longest row, as UTF-8 with its line breaks.
	MaxRowBytes = 1 << 20
	// openingBytes is how much of a file is looked at to tell its format.
	openingBytes = 4096
)

// Row is one account, or the reason why a line holds none.
type Row struct {
	// Line is where the row starts, or its place in a JSON array, counted from 1.
	Line int
	// Hash is empty if the file has none for this row, however it spells that.
	Email, Hash string
	// Marks holds, for each state that the account is in, the column that says so.
	Marks [stateCount]string
	Fault error
}

// Is says whether the account is in that state.
func (r *Row) Is(state State) bool { return r.Marks[state] != "" }

// File is an export that is read once.
type File struct {
	input   io.Reader
	columns Columns
	now     time.Time
	isArray bool
	census  census
}

var errNotUTF8 = errors.New("the text is not UTF-8: export the file again as UTF-8")

// New returns a File that has read nothing yet.
func New(input io.Reader, columns Columns) *File {
	return &File{input: input, columns: columns, now: time.Now(), census: census{byName: map[string]*seenColumn{}, met: map[Condition]bool{}}}
}

// Place names a row's Line for a person.
func (f *File) Place(line int) string {
	if f.isArray {
		return fmt.Sprint("item ", line)
	}
	return fmt.Sprint("line ", line)
}

// Rows yields each row that is not blank. An error is the last thing it yields.
func (f *File) Rows() iter.Seq2[Row, error] {
	return func(yield func(Row, error) bool) {
		next, err := f.open()
		for err == nil {
			var row Row
			if row, err = next(); err == nil && !yield(row, nil) {
				return
			}
		}
		if errors.Is(err, io.EOF) {
			err = f.checkWhole()
		}
		if err != nil {
			yield(Row{}, err)
		}
	}
}

// open returns a function that reads one row, or gives io.EOF.
func (f *File) open() (func() (Row, error), error) {
	text := bufio.NewReaderSize(textfile.NewReader(f.input), openingBytes)
	peeked, _ := text.Peek(openingBytes) // A failed read fails again when its turn comes.
	opening := strings.TrimSpace(string(peeked))
	switch {
	case arrayOpening.MatchString(opening):
		f.isArray = true
		return f.openArray(text)
	case documentOpening.MatchString(opening):
		return nil, documentError(opening)
	}
	source := newLines(text)
	first, err := source.nextFilled()
	if errors.Is(err, io.EOF) {
		return nil, errors.New("the file is empty")
	} else if errors.Is(err, errTooLong) && strings.HasPrefix(opening, "{") {
		return nil, documentError(opening)
	} else if err != nil {
		return nil, err
	}
	source.unread()
	if strings.HasPrefix(strings.TrimSpace(first), "{") {
		return f.openJSONLines(source), nil
	}
	table, err := f.findTable(source)
	if err != nil {
		return nil, err
	}
	return table.next, nil
}

// newRow copies the values, so that keeping a Row does not keep its whole line.
func (f *File) newRow(line int, l *layout, values []string) Row {
	email, hash := strings.TrimSpace(values[l.email]), ""
	if l.hash >= 0 {
		hash = strings.TrimSpace(values[l.hash])
	}
	switch {
	case strings.ContainsAny(email+hash, "\x00\uFFFD"):
		return Row{Line: line, Fault: errors.New("the email or the hash has a NUL or a damaged character")}
	case email == "":
		return Row{Line: line, Fault: errors.New("the email is empty")}
	case isNull(hash):
		hash = ""
	}
	row := Row{Line: line, Email: strings.Clone(email), Hash: strings.Clone(hash)}
	f.readStates(l, &row, values)
	if f.columns.Hash == NoHashColumn {
		row.Marks[NoPassword] = hashColumn.flag
	}
	f.census.accounts++
	return row
}

func (f *File) at(line int, err error) error { return fmt.Errorf("%s: %w", f.Place(line), err) }

func atLine(line int, err error) error { return fmt.Errorf("line %d: %w", line, err) }
