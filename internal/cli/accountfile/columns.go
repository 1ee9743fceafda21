package accountfile

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/pglatch/pglatch/internal/operate/textfile"
)

// NoHashColumn, as Columns.Hash, says that every account is to have no password.
const NoHashColumn = "none"

// Columns says how to read a file whose own names are not enough.
type Columns struct {
	// Email and Hash name the columns or JSON keys to read. An empty name stands for the usual ones.
	Email, Hash string
	// These name columns that hold a state, beside those that are recognised.
	Disabled, Active, LockedUntil, Status, Confirmed, SecondFactor []string
	// Ignored names columns that hold no state, whatever they are called.
	Ignored []string
	// IgnoreOthers ignores every column that is neither recognised nor named here.
	IgnoreOthers bool
	// Conditions are tried in order, and the first that a value meets decides.
	Conditions []Condition
	// Tabs says whether tab-separated values are in quotes: PlainTabs, QuotedTabs or, if that is not known, anything else.
	Tabs string
}

// A Condition puts an account in a state if a column has a value, or is a list that has it.
type Condition struct {
	Column, Value string
	State         State
}

type column struct {
	holds, flag string
	usual       []string
}

// ErrNoColumn is in the fault of a row, or the error of a file, that lacks the email or the hash.
var ErrNoColumn = errors.New("no column")

// locate returns where the email and the hash are. Names that lack either give ErrNoColumn, with -1 for its place.
func (c Columns) locate(names []string) (email, hash int, err error) {
	emails, hashes := emailColumn.candidates(names, c.Email), hashColumn.candidates(names, c.Hash)
	if c.Hash == NoHashColumn {
		hashes = []int{-1}
	}
	switch {
	case len(emails) == 0:
		return -1, -1, emailColumn.missing(c.Email)
	case len(emails) > 1 && len(hashes) == 0:
		return -1, -1, c.missingHash()
	case len(hashes) == 0:
		return emails[0], -1, c.missingHash()
	case len(emails) > 1:
		return -1, -1, emailColumn.ambiguous(names[emails[0]], names[emails[1]])
	case len(hashes) > 1:
		return -1, -1, hashColumn.ambiguous(names[hashes[0]], names[hashes[1]])
	case emails[0] == hashes[0]:
		return -1, -1, errors.New("the email and the password hash cannot be the same column")
	}
	return emails[0], hashes[0], nil
}

func (c Columns) missingHash() error {
	return fmt.Errorf("%w, or pass --hash-column=%s if the old system gives out no hashes", hashColumn.missing(c.Hash), NoHashColumn)
}

// candidates returns the places of the usual names, or of the chosen one. Its exact spelling outranks any other.
func (c column) candidates(names []string, chosen string) (places []int) {
	isChosen := func(name string) bool { return chosen != "" && strings.TrimSpace(name) == chosen }
	wanted, hasExact := c.usual, slices.ContainsFunc(names, isChosen)
	if chosen != "" {
		wanted = []string{fold(chosen)}
	}
	for i, name := range names {
		if isChosen(name) || !hasExact && slices.Contains(wanted, fold(name)) {
			places = append(places, i)
		}
	}
	return places
}

// named pairs the columns that flags name with how each is read.
func (c Columns) named() iter.Seq2[string, *reading] {
	return func(yield func(string, *reading) bool) {
		for _, flag := range []struct {
			names []string
			as    *reading
		}{
			{c.Ignored, harmless}, {c.Disabled, disabledIfSet}, {c.Active, disabledUnlessSet}, {c.LockedUntil, disabledUntil},
			{c.Status, statusWord}, {c.Confirmed, unconfirmedUnlessSet}, {c.SecondFactor, factorIfFilled},
		} {
			for _, name := range flag.names {
				if !yield(name, flag.as) {
					return
				}
			}
		}
	}
}

// names says whether a flag names that column.
func (c Columns) names(column string) bool {
	return c.anyName(func(name string) bool { return fold(name) == fold(column) })
}

// namesInside says whether a flag names a member of that JSON object.
func (c Columns) namesInside(object string) bool {
	return c.anyName(func(name string) bool {
		return strings.HasPrefix(fold(name), fold(object)) && fold(name) != fold(object)
	})
}

func (c Columns) anyName(matches func(string) bool) bool {
	for name := range c.named() {
		if matches(name) {
			return true
		}
	}
	return c.Email != "" && matches(c.Email) || c.Hash != "" && matches(c.Hash) ||
		slices.ContainsFunc(c.Conditions, func(condition Condition) bool { return matches(condition.Column) })
}

func (c column) missing(chosen string) error {
	return fmt.Errorf("%w such as %q for the %s: name it with %s",
		ErrNoColumn, cmp.Or(chosen, strings.ReplaceAll(c.holds, " ", "_")), c.holds, c.flag)
}

func (c column) ambiguous(one, other string) error {
	one, other = strings.TrimSpace(one), strings.TrimSpace(other)
	if one == other {
		return fmt.Errorf("two columns are named %.60q: rename one", one)
	}
	return fmt.Errorf("both %.60q and %.60q could hold the %s: choose with %s", one, other, c.holds, c.flag)
}

var fold = textfile.Fold
