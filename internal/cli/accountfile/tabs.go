package accountfile

import (
	"errors"
	"strings"
)

// The two kinds of tab-separated text, as values of Columns.Tabs.
const (
	// PlainTabs is what mysql and PostgreSQL's COPY write: a line is a row, and a quote is a character like any other.
	PlainTabs = "plain"
	// QuotedTabs is what spreadsheets write: a value in quotes may hold tabs and line breaks.
	QuotedTabs = "quoted"
)

var errQuoteInDoubt = errors.New("a value opens with a quote, which may be part of it or may run on over other values: " +
	"pass --tabs=plain if the file is from mysql or COPY, or --tabs=quoted if it is from a spreadsheet")

// tabbedFields reads a row of a file that may be of either kind. It stops at a quote that is left open: a name that
// starts with one must never join one person's email to another's hash.
func (t *table) tabbedFields() ([]string, error) {
	line, err := t.source.nextFilled()
	if err != nil {
		return nil, err
	}
	fields := strings.Split(line, "\t")
	if t.file.columns.Tabs == PlainTabs {
		return fields, nil
	}
	for i, field := range fields {
		if !strings.HasPrefix(field, `"`) {
			continue
		} else if strings.Count(field, `"`)%2 == 1 {
			return nil, atLine(t.source.rowStart, errQuoteInDoubt)
		} else if strings.HasSuffix(field, `"`) {
			fields[i] = strings.ReplaceAll(field[1:len(field)-1], `""`, `"`)
		}
	}
	return fields, nil
}
