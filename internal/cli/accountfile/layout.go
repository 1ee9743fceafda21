package accountfile

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// maxColumns bounds the names that are remembered. JSON can bring new ones in every row.
const maxColumns = 2000

// A layout is what each column of a header, or each key of a JSON object, is read as.
type layout struct {
	names []string
	// hash is -1 if there is none.
	email, hash int
	// states are the columns that hold a state, or may.
	states []stateColumn
}

type stateColumn struct {
	*seenColumn
	at int
	// endsAt is the column that says when this one's ban ends, or -1.
	endsAt int
}

// Column is a column of the file, and what it was read as. Use is empty if it was ignored.
type Column struct{ Name, Use string }

type seenColumn struct {
	Column
	as *reading
	// rows is how many accounts have the column, and marked how many it put in a state.
	rows, marked, lastLine int
	// unread counts the values that were not understood, the first of which is on firstUnread.
	unread      map[string]int
	firstUnread int
}

// A census is what has been seen of the whole file.
type census struct {
	columns            []*seenColumn
	byName             map[string]*seenColumn
	met                map[Condition]bool
	accounts           int
	hasHashes, inDoubt bool
}

// Columns lists the columns that have been met so far, in their order.
func (f *File) Columns() []Column {
	columns := make([]Column, len(f.census.columns))
	for i, seen := range f.census.columns {
		columns[i] = seen.Column
	}
	return columns
}

func (f *File) newLayout(names []string, email, hash int) (*layout, error) {
	l := &layout{email: email, hash: hash}
	f.census.hasHashes = f.census.hasHashes || hash >= 0
	for i, name := range names {
		if len(f.census.columns) == maxColumns {
			return nil, fmt.Errorf("the file has %d columns or more: export only those that matter", maxColumns)
		}
		l.names = append(l.names, strings.Clone(name))
		switch seen := f.note(name, i); {
		case i == email:
			seen.Use = emailColumn.holds
		case i == hash:
			seen.Use = hashColumn.holds
		case seen.as != harmless:
			column := stateColumn{seen, i, -1}
			if end, has := banEnds[fold(name)]; has && f.readingOf(end) == disabledUntil {
				column.endsAt = slices.IndexFunc(names, func(other string) bool { return fold(other) == end })
			}
			l.states = append(l.states, column)
		}
	}
	return l, nil
}

func (f *File) note(name string, at int) *seenColumn {
	name = fmt.Sprintf("%.200s", strings.TrimSpace(name))
	isNameless := name == ""
	if isNameless {
		name = fmt.Sprint("column ", at+1)
	}
	seen := f.census.byName[name]
	if seen == nil {
		as := f.readingOf(name)
		if isNameless && as == unknown {
			as = nameless
		}
		seen = &seenColumn{Column: Column{name, as.use}, as: as, unread: map[string]int{}}
		f.census.byName[name], f.census.columns = seen, append(f.census.columns, seen)
	}
	return seen
}

// readingOf returns how a column is read. A flag that names a value adds to the plain reading.
func (f *File) readingOf(name string) *reading {
	as := f.plainReadingOf(name)
	if own := slices.DeleteFunc(slices.Clone(f.columns.Conditions), func(c Condition) bool { return fold(c.Column) != fold(name) }); len(own) > 0 {
		return byConditions(own, as, f.census.met)
	}
	return as
}

// plainReadingOf lets a flag outrank the name.
func (f *File) plainReadingOf(name string) *reading {
	folded := fold(name)
	for named, as := range f.columns.named() {
		if fold(named) == folded || as == harmless && strings.HasPrefix(name, named+".") && !f.columns.names(name) {
			return as
		}
	}
	switch as, known := knownColumns[folded]; {
	case known:
		return as
	case f.columns.IgnoreOthers, slices.Contains(emailColumn.usual, folded), slices.Contains(hashColumn.usual, folded):
		return harmless
	}
	return unknown
}

// readStates marks the row. Where columns disagree, the one that holds the account back wins.
func (f *File) readStates(l *layout, row *Row, values []string) {
	for _, column := range l.states {
		if column.at >= len(values) {
			break // Only nameless columns may be left off the end of a row.
		}
		text := strings.TrimSpace(values[column.at])
		state, ok := column.as.read(cell{text, f.now})
		if !ok {
			column.countUnread(text, row.Line)
			f.census.inDoubt = true
		}
		if column.lastLine != row.Line {
			column.rows, column.lastLine = column.rows+1, row.Line
		}
		if !ok || state == noState || column.endsAt >= 0 && hasPassed(values[column.endsAt], f.now) {
			continue
		}
		column.marked++
		if !row.Is(state) {
			row.Marks[state] = column.Name
		}
	}
}

func hasPassed(text string, now time.Time) bool {
	ends := readTimes(strings.TrimSpace(text))
	return len(ends) > 0 && !slices.ContainsFunc(ends, func(end time.Time) bool { return isNever(end) || end.After(now) })
}

// checkNamed refuses a flag that names no column, since a misspelt name would leave a state unread.
func (f *File) checkNamed() error {
	for name, as := range f.columns.named() {
		if as != harmless && !slices.ContainsFunc(f.census.columns, func(seen *seenColumn) bool { return fold(seen.Name) == fold(name) }) {
			return fmt.Errorf("a flag names the column %.60q, which the file does not have", name)
		}
	}
	return nil
}

// checkWhole finds what only the last row can settle.
func (f *File) checkWhole() error {
	if f.census.accounts == 0 {
		return nil
	}
	for _, seen := range f.census.columns {
		// Some systems leave out a key that is false or null. Only if it is written for "no" alone does its absence mean yes.
		vouches := seen.as == disabledUnlessSet || seen.as == unconfirmedUnlessSet
		if lacking := f.census.accounts - seen.rows; vouches && lacking > 0 && seen.marked < seen.rows {
			return fmt.Errorf("the key %.60q is missing from %d of %d rows, where it may mean no: give it in every row, "+
				"or pass --ignore-column if it holds no state",
				seen.Name, lacking, f.census.accounts)
		}
	}
	if !f.census.hasHashes && f.columns.Hash != NoHashColumn {
		return fmt.Errorf("the rows have %w", f.columns.missingHash())
	}
	for _, condition := range f.columns.Conditions {
		if !f.census.met[condition] {
			return fmt.Errorf("a flag names the value %.60q, which no row has in a column %.60q", condition.Value, condition.Column)
		}
	}
	return f.checkNamed()
}
