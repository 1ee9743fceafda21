package accountfile

import (
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

// maxTitleLines is how many filled lines may stand above the header.
const maxTitleLines = 50

var (
	hashLike = regexp.MustCompile(`[A-Za-z0-9+/.$=]{40}`)
	// otherFormat matches a line of YAML, XML or SQL.
	otherFormat = regexp.MustCompile(`^(---\s*$|\s*- +\{?[\w"]+:|\s+\w+:\s|\s*<[?\w]|(INSERT INTO|CREATE TABLE) )`)
	cutArgon2   = regexp.MustCompile(`argon2.*\$[mtp]=\d+$`)
)

var (
	errNoHeader = errors.New("the file has no header: add a first line that names each column, such as email,password, " +
		"between commas, semicolons or tabs")
	errOtherFormat = errors.New("the file looks like YAML, XML or SQL, which Latch does not read: export it as CSV or JSON")
)

// table is the rows under a header.
type table struct {
	file   *File
	source *lines
	reader *csv.Reader
	*layout
	width int
}

func newCSV(input io.Reader, separator rune) *csv.Reader {
	reader := csv.NewReader(input)
	reader.Comma, reader.FieldsPerRecord, reader.ReuseRecord = separator, -1, true
	reader.TrimLeadingSpace = separator != '\t' // It would take tabs for padding.
	return reader
}

// findTable reads up to the header: the first line that names both columns under some separator.
func (f *File) findTable(source *lines) (*table, error) {
	columns, reason, above := f.columns, errNoHeader, ""
	for range maxTitleLines + 1 {
		line, err := source.nextFilled()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		if !utf8.ValidString(line) || strings.Contains(line, "\x00") {
			return nil, atLine(source.number, errNotUTF8)
		}
		if start := strings.TrimSpace(line); strings.HasPrefix(start, `{"`) || arrayOpening.MatchString(start) {
			return nil, fmt.Errorf("line %d is JSON, but the text above it is not: remove that text", source.number)
		}
		if otherFormat.MatchString(line) {
			reason = errOtherFormat
		}
		if strings.Contains(line, "@") && hashLike.MatchString(line) {
			return nil, fmt.Errorf("line %d looks like an account, but %w", source.number, reason)
		}
		for _, separator := range ",;\t|" {
			names, err := newCSV(strings.NewReader(line), separator).Read()
			if err != nil {
				continue
			}
			email, hash, err := columns.locate(names)
			switch {
			case err == nil:
				layout, err := f.newLayout(names, email, hash)
				if err != nil {
					return nil, err
				}
				found := &table{f, source, newCSV(source, separator), layout, len(names)}
				return found, cmp.Or(found.checkLineAbove(above), f.checkNamed())
			case !errors.Is(err, ErrNoColumn):
				return nil, atLine(source.number, err)
			case emailColumn.candidates(names, columns.Email) != nil,
				errors.Is(reason, errNoHeader) && len(names) > 1 && filled(names[1]) && !strings.Contains(line, "@"):
				reason = fmt.Errorf("the header on line %d has %w", source.number, err)
			}
		}
		above = line
	}
	return nil, reason
}

// checkLineAbove refuses a header of two rows, whose upper one can change what a column means: "enabled" under
// "Two factor" is no active account. The first cell is where a title stands, so it may hold anything.
func (t *table) checkLineAbove(line string) error {
	cells, _ := newCSV(strings.NewReader(line), t.reader.Comma).Read() // A title need not be valid CSV.
	for _, column := range t.states {
		if column.at > 0 && len(cells) == t.width && filled(cells[column.at]) {
			return fmt.Errorf("%.60q stands above the column %.60q on line %d: join the two into one name, or remove "+
				"the upper line if it is a title", cells[column.at], column.Name, t.source.number)
		}
	}
	return nil
}

func (t *table) next() (Row, error) {
	for {
		fields, err := t.fields()
		line := t.source.rowStart
		if syntax, ok := errors.AsType[*csv.ParseError](err); ok {
			if syntax.Line != syntax.StartLine {
				// Stop reading: the unclosed quote may have swallowed lines that are accounts.
				return Row{}, atLine(line, errors.New("a quote opens here and is not properly closed"))
			}
			return Row{Line: line, Fault: errors.New("a quote is out of place: quote the whole value, and double each quote inside it")}, nil
		} else if err != nil {
			return Row{}, err
		}
		if t.joinsAccounts() {
			return Row{}, atLine(line, errors.New("a quote opens here and runs on over another account: "+
				"export the file again with proper CSV quoting, or with tabs"))
		}
		if slices.ContainsFunc(fields, filled) {
			return t.row(line, fields)
		}
	}
}

// joinsAccounts says whether the row that was just read has two lines that would each be an account on its own. In a
// file that was written without quoting, two stray quotes would give one person's email another's hash or state.
func (t *table) joinsAccounts() bool {
	isAccount := func(line string) bool {
		fields := strings.Split(line, string(t.reader.Comma))
		return len(fields) >= t.width && strings.Contains(fields[t.email], "@")
	}
	sent := t.source.sent
	return len(sent) > 1 && isAccount(sent[0]) && slices.ContainsFunc(sent[1:], isAccount)
}

func (t *table) fields() ([]string, error) {
	if t.reader.Comma == '\t' && t.file.columns.Tabs != QuotedTabs {
		return t.tabbedFields()
	}
	t.source.startRow()
	return t.reader.Read()
}

func (t *table) row(line int, fields []string) (Row, error) {
	var fault error
	switch {
	case slices.ContainsFunc(fields, func(field string) bool { return !utf8.ValidString(field) }):
		fault = errNotUTF8
	case t.reader.Comma == ',' && t.hash >= 0 && t.hash+1 < len(fields) && cutArgon2.MatchString(fields[t.hash]):
		fault = errors.New("the argon2 hash is split at its commas: put it in double quotes, or export with tabs")
	case !t.fits(fields):
		fault = fmt.Errorf("the header has %d columns and this row has %d", t.width, len(fields))
	default:
		return t.file.newRow(line, t.layout, fields), nil
	}
	return Row{Line: line, Fault: fault}, nil
}

// fits says whether a row's values are under the right names. An email or a hash in the wrong column is plain to see,
// but a state is not: one column's "false" is like the next one's.
func (t *table) fits(fields []string) bool {
	if slices.ContainsFunc(t.states, func(c stateColumn) bool { return c.as != nameless }) {
		return len(fields) == t.width
	}
	return len(fields) > max(t.email, t.hash) && !slices.ContainsFunc(fields[min(t.width, len(fields)):], filled)
}

func filled(field string) bool { return strings.TrimSpace(field) != "" }
