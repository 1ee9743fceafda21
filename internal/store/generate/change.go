package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// removedFile names the granted functions and views that are removed on purpose.
const removedFile = "sql/removed.txt"

// readRemovals returns the first word of each line that is not a comment.
func readRemovals() ([]string, error) {
	list, err := readFile(removedFile)
	var names []string
	for line := range strings.Lines(list.text) {
		if words := strings.Fields(line); len(words) > 0 && !strings.HasPrefix(line, "#") {
			names = append(names, words[0])
		}
	}
	return names, err
}

// change is the step from the released schema to the one that the source files describe.
type change struct {
	released, described catalog
	tables              []file
}

// keepsPromises refuses what would break a program written against the released schema, unless it is in removals.
func (c change) keepsPromises(removals []string) error {
	var broken []error
	for _, name := range removals {
		if c.described[name].Public {
			broken = append(broken, fmt.Errorf("%s lists %s, which is still granted", removedFile, name))
		}
	}
	for _, old := range c.released.sorted() {
		switch next := c.described[old.Name]; {
		case !old.Public || slices.Contains(removals, old.Name):
		case !next.Public:
			broken = append(broken, fmt.Errorf("%s is released, so it must stay and be granted, or be listed in %s",
				old.Signature, removedFile))
		case !old.canBecome(next) && !old.gainsDefaultedArguments(next):
			broken = append(broken, fmt.Errorf("%s is released, so it cannot change from %q to %q: "+
				"append a column, or an argument with a default", old.Signature, old.Shape, next.Shape))
		}
	}
	return errors.Join(broken...)
}

// drops returns the released functions and views to drop. Those in first go before the tables change, since they may
// use a type or column that is going, and are made anew if they still have a source. Those in last go at the end.
func (c change) drops() (first, last catalog) {
	first, last = catalog{}, catalog{}
	for _, name := range differences(c.released, c.described) {
		old, existed := c.released[name]
		next, exists := c.described[name]
		switch {
		case !existed || old.Kind == "TABLE":
		case !exists && (old.Kind == "VIEW" || old.isTrigger()):
			last[name] = old
		case !exists || !old.canBecome(next):
			first[name] = old
		case len(c.tables) > 0 && !old.Public && old.Language == "sql":
			first[name] = old // PostgreSQL will not drop a column that such a body reads.
		}
	}
	// PostgreSQL will not drop what an SQL body or a view uses, so those go too. A granted view must stay.
	for found := true; found; {
		found = false
		for name, o := range c.released {
			if !first.has(name) && slices.ContainsFunc(o.Uses, first.has) && (o.Kind == "FUNCTION" || !o.Public) {
				first[name], found = o, true
				delete(last, name)
			}
		}
	}
	return first, last
}

// needsLocks reports whether the migration does more than add objects and replace functions in place.
func (c change) needsLocks() bool {
	first, last := c.drops()
	isView := func(name string) bool { return c.released[name].Kind == "VIEW" }
	return len(c.tables)+len(first)+len(last) > 0 || slices.ContainsFunc(differences(c.released, c.described), isView)
}
