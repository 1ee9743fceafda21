package output

import (
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/pglatch/pglatch/internal/operate/show"
)

// List prints rows a page at a time, so that its length costs no memory.
type List[Row any] struct {
	To     io.Writer
	AsJSON bool
	// Header names the columns. Put free text last, where its width moves nothing.
	Header []string
	Cells  func(Row) []string
	// Empty is what people read when there is no row.
	Empty string

	started bool
	widths  []int
}

// Add prints a page.
func (l *List[Row]) Add(rows []Row) error {
	if len(rows) == 0 {
		return nil
	}
	if l.AsJSON {
		return l.addJSON(rows)
	}
	var lines [][]string
	if !l.started {
		l.started, l.widths, lines = true, make([]int, len(l.Header)), [][]string{l.Header}
	}
	for _, row := range rows {
		lines = append(lines, l.Cells(row))
	}
	for _, cells := range lines {
		for i, cell := range cells {
			cells[i] = show.Text(cell)
			l.widths[i] = max(l.widths[i], utf8.RuneCountInString(cells[i]))
		}
	}
	var page strings.Builder
	for _, cells := range lines {
		last := len(cells) - 1
		for i, cell := range cells[:last] {
			fmt.Fprintf(&page, "%-*s  ", l.widths[i], cell)
		}
		fmt.Fprintln(&page, cells[last])
	}
	_, err := io.WriteString(l.To, page.String())
	return err
}

func (l *List[Row]) addJSON(rows []Row) error {
	var page strings.Builder
	for _, row := range rows {
		encoded, err := encode(row)
		if err != nil {
			return err
		}
		before := ",\n"
		if !l.started {
			l.started, before = true, "[\n"
		}
		page.WriteString(before + encoded)
	}
	_, err := io.WriteString(l.To, page.String())
	return err
}

// Finish prints the last page, which may be empty, and ends the list.
func (l *List[Row]) Finish(rows []Row) error {
	if err := l.Add(rows); err != nil {
		return err
	}
	var ending string
	switch {
	case l.AsJSON && l.started:
		ending = "\n]\n"
	case l.AsJSON:
		ending = "[]\n"
	case !l.started:
		ending = l.Empty + "\n"
	}
	_, err := io.WriteString(l.To, ending)
	return err
}
