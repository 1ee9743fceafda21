package accountfile

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// maxColumns bounds the names that are remembered for the summary. JSON can bring new ones in every row.
const maxColumns = 2000

// A layout is what each column of a header, or each key of a JSON object, is read as.
type layout struct {
	names []string
	// hash is -1 if there is none.
	email, hash int
	states      []stateColumn
}

type stateColumn struct {
	*seenColumn
	as *reading
	at int
	// endsAt is the column that says when this one's ban ends, or -1.
	endsAt int
}

// Column is a column of the file, and what it was read as. Use is empty if it was ignored.
type Column struct{ Name, Use string }

type seenColumn struct {
	Column
	// rows is how many accounts have the column, and marked how many it put in a state.
	rows, marked, lastLine int
	// vouches says that the column must be set for an account to be in good standing.
	vouches bool
}

// A census is what has been seen of the whole file.
type census struct {
	columns   []*seenColumn
	byName    map[string]*seenColumn
	accounts  int
	hasHashes bool
}

// Columns lists the columns that have been met so far, in their order.
func (f *File) Columns() []Column {
	columns := make([]Column, 0, len(f.census.columns))
	for _, seen := range f.census.columns {
		if seen.Name != "" {
			columns = append(columns, seen.Column)
		}
	}
	return columns
}

func (c *census) note(name, use string) *seenColumn {
	seen := c.byName[name]
	if seen == nil {
		seen = &seenColumn{Column: Column{Name: name}}
		c.byName[name], c.columns = seen, append(c.columns, seen)
	}
	if use != "" {
		seen.Use = use
	}
	return seen
}

func (f *File) newLayout(names []string, email, hash int) (*layout, error) {
	l := &layout{email: email, hash: hash}
	folded := make([]string, len(names))
	for i, name := range names {
		l.names, folded[i] = append(l.names, strings.Clone(name)), fold(name)
	}
	f.census.hasHashes = f.census.hasHashes || hash >= 0
	for i, name := range l.names {
		if len(f.census.columns) == maxColumns {
			return nil, fmt.Errorf("the file has %d columns or more: export only those that matter", maxColumns)
		}
		name = fmt.Sprintf("%.200s", strings.TrimSpace(name))
		switch as := f.readingOf(folded[i], folded); {
		case i == email:
			f.census.note(name, emailColumn.holds)
		case i == hash:
			f.census.note(name, hashColumn.holds)
		case as == nil:
			f.census.note(name, "")
		default:
			column := stateColumn{f.census.note(name, as.use), as, i, -1}
			if end, has := banEnds[folded[i]]; has && f.readingOf(end, folded) == disabledUntil {
				column.endsAt = slices.Index(folded, end)
			}
			column.vouches = as == disabledUnlessSet || as == unconfirmedUnlessSet
			l.states = append(l.states, column)
		}
	}
	return l, nil
}

// readingOf returns how a column is read, or nil if it holds no state. A flag outranks the name.
func (f *File) readingOf(folded string, beside []string) *reading {
	for name, as := range f.columns.namedStates() {
		if fold(name) == folded {
			return as
		}
	}
	return recognise(folded, beside)
}

// readStates marks the row. Where columns disagree, the one that holds the account back wins.
func (l *layout) readStates(row *Row, values []string, now time.Time) error {
	for _, column := range l.states {
		state, ok := column.as.read(cell{strings.TrimSpace(values[column.at]), row.Email, now})
		if !ok {
			return fmt.Errorf("the value in column %.60q cannot be read as %s. Correct it, or say what the column means with "+
				"--active-column, --disabled-column, --status-column or --ignore-column", column.Name, column.as.expects)
		}
		if column.lastLine != row.Line {
			column.rows, column.lastLine = column.rows+1, row.Line
		}
		if state == noState || l.isOverruled(column, values, now) {
			continue
		}
		column.marked++
		if !row.Is(state) {
			row.Marks[state] = column.Name
		}
	}
	return nil
}

// isOverruled says whether a ban has run out, or a factor's secret was made but the factor is switched off.
func (l *layout) isOverruled(column stateColumn, values []string, now time.Time) bool {
	if column.endsAt >= 0 {
		ends := readTimes(strings.TrimSpace(values[column.endsAt]))
		return len(ends) > 0 && !slices.ContainsFunc(ends, func(end time.Time) bool { return isNever(end) || end.After(now) })
	}
	return column.as == factorSecret && slices.ContainsFunc(l.states, func(other stateColumn) bool {
		return other.as == factorSwitch && isFalse(strings.TrimSpace(values[other.at]))
	})
}

// checkNamed refuses a flag that names no column, since a misspelt name would leave a state unread.
func (f *File) checkNamed() error {
	for name, as := range f.columns.namedStates() {
		if as != nil && !slices.ContainsFunc(f.census.columns, func(seen *seenColumn) bool { return fold(seen.Name) == fold(name) }) {
			return fmt.Errorf("a flag names the column %.60q, which the file does not have", name)
		}
	}
	return nil
}

// checkWhole finds what only the last object of a JSON file can settle.
func (f *File) checkWhole() error {
	if f.census.accounts == 0 {
		return nil
	}
	for _, seen := range f.census.columns {
		// Some systems leave out a key that is false or null. Only if it is written for "no" alone does its absence mean yes.
		if lacking := f.census.accounts - seen.rows; seen.vouches && lacking > 0 && seen.marked < seen.rows {
			return fmt.Errorf("the key %.60q is missing from %d of %d rows, where it may mean no: give it in every row, "+
				"or pass --ignore-column if it holds no state",
				seen.Name, lacking, f.census.accounts)
		}
	}
	if !f.census.hasHashes && f.columns.Hash != NoHashColumn {
		return fmt.Errorf("the rows have %w", f.columns.missingHash())
	}
	return f.checkNamed()
}
