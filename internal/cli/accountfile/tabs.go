package accountfile

import (
	"encoding/csv"
	"errors"
	"slices"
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

// tabbedFields reads a row of a file that may be of either kind. Where both kinds could give a row, but not the same
// one, it stops: a name that opens with a quote must never join one person's email to another's hash.
func (t *table) tabbedFields() ([]string, error) {
	line, err := t.source.nextFilled()
	if err != nil {
		return nil, err
	}
	fields := strings.Split(line, "\t")
	if t.file.columns.Tabs == PlainTabs {
		return fields, nil
	}
	if !slices.ContainsFunc(fields, leavesQuoteOpen) {
		for i, field := range fields {
			fields[i] = unquote(field)
		}
		return fields, nil
	}

	t.source.unread()
	t.source.startRow()
	fields, err = t.reader.Read()
	if _, broken := errors.AsType[*csv.ParseError](err); err != nil && !broken {
		return nil, err
	}
	isWholeRow := func(line string) bool { return strings.Count(line, "\t")+1 >= t.width }
	if err != nil || len(fields) != t.width || slices.ContainsFunc(t.source.sent[1:], isWholeRow) {
		return nil, atLine(t.source.rowStart, errQuoteInDoubt)
	}
	return fields, nil
}

func leavesQuoteOpen(field string) bool {
	return strings.HasPrefix(field, `"`) && strings.Count(field, `"`)%2 == 1
}

func unquote(field string) string {
	if len(field) < 2 || field[0] != '"' || field[len(field)-1] != '"' {
		return field
	}
	return strings.ReplaceAll(field[1:len(field)-1], `""`, `"`)
}
