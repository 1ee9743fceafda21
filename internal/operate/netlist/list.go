package netlist

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/netip"
	"slices"
	"strings"

	"github.com/pglatch/pglatch/internal/operate/textfile"
)

const (
	// MaxNetworks is the most that one list may hold.
	MaxNetworks  = 1_000_000
	maxLineBytes = 64 << 10
)

// List is the networks of a block list, in order, and the number of the line that each is on.
type List struct {
	Networks []netip.Prefix
	Lines    []int
	Faults   []Fault
	// Counts is how many lines had a number after the address that no header explained, and that was ignored.
	Counts int
}

// Fault is a bad line.
type Fault struct {
	Line int
	Err  error
}

func (f Fault) String() string { return fmt.Sprintf("line %d: %v", f.Line, f.Err) }

// Refuse makes these lines bad, and drops all of their networks.
func (l *List) Refuse(lines map[int]error) {
	kept := 0
	for i, line := range l.Lines {
		if lines[line] == nil {
			l.Networks[kept], l.Lines[kept] = l.Networks[i], line
			kept++
		}
	}
	l.Networks, l.Lines = l.Networks[:kept], l.Lines[:kept]
	for line, err := range lines {
		l.Faults = append(l.Faults, Fault{line, err})
	}
	slices.SortFunc(l.Faults, func(a, b Fault) int { return cmp.Compare(a.Line, b.Line) })
}

// listError is a fault of the whole list, which skipping lines would not mend.
type listError struct{ error }

type reader struct {
	List
	ignored []string
	// header is nil until a line has named several columns.
	header *header
	// doubtful has the lines whose number could be a prefix length. They are bad unless hasCounts is true, which it
	// is once another line has a number that cannot be one.
	doubtful  map[int]error
	hasCounts bool
}

// Read returns the networks of a list's good lines, and the faults of its bad ones. The ignored columns are those that
// the operator calls harmless. Whether a network may be banned is for the database to say. An error means that the
// list could not be read to its end.
func Read(input io.Reader, ignoredColumns []string) (List, error) {
	r := reader{doubtful: map[int]error{}}
	for _, name := range ignoredColumns {
		r.ignored = append(r.ignored, textfile.Fold(name))
	}
	scanner, line := textfile.NewScanner(input, maxLineBytes), 1
	for ; scanner.Scan(); line++ {
		// Lists that were joined have a byte-order mark at each join.
		networks, err := r.read(line, strings.ReplaceAll(scanner.Text(), "\uFEFF", ""))
		if _, whole := errors.AsType[listError](err); whole {
			return List{}, fmt.Errorf("line %d: %w", line, err)
		} else if err != nil {
			r.Faults = append(r.Faults, Fault{line, err})
		}
		for _, network := range networks {
			r.Networks, r.Lines = append(r.Networks, network), append(r.Lines, line)
		}
		if len(r.Networks)+len(r.Faults) > MaxNetworks {
			return List{}, fmt.Errorf("line %d: the list has over %d networks or bad lines; split it", line, MaxNetworks)
		}
	}
	if errors.Is(scanner.Err(), bufio.ErrTooLong) {
		return List{}, fmt.Errorf("line %d is longer than 64 KiB; a list has one network a line", line)
	}
	if !r.hasCounts {
		r.Refuse(r.doubtful)
		r.Counts -= len(r.doubtful)
	}
	return r.List, scanner.Err()
}

func (r *reader) read(place int, line string) ([]netip.Prefix, error) {
	switch text := strings.TrimSpace(line); {
	case strings.Trim(text, separators+` "`) == "", text[0] == '#':
		return nil, nil
	case text[0] == ';' && (r.header == nil || r.header.separator != ';'):
		return nil, nil
	case text[0] == '{':
		return readObject(text, r.ignored)
	case strings.HasPrefix(text, "ExitNode "):
		return nil, listError{errors.New("this is Tor's list of relays. Use https://check.torproject.org/torbulkexitlist, which has one address a line")}
	}
	if names, separator := headerNames(line); names != nil {
		return nil, r.startTable(names, separator)
	} else if r.header != nil {
		return r.header.readRow(line)
	}
	networks, number, err := readPlain(line)
	if number != "" {
		r.Counts++
		if first := networks[0]; !couldBeLength(first.Addr(), number) {
			r.hasCounts = true
		} else if first.IsSingleIP() && !r.hasCounts {
			r.doubtful[place] = countOrSize(first.Addr(), number)
		}
	}
	return networks, err
}

func (r *reader) startTable(names []string, separator rune) error {
	if len(r.Networks) == 0 {
		r.Faults = slices.DeleteFunc(r.Faults, func(f Fault) bool { return errors.As(f.Err, new(proseError)) }) // A title.
	}
	columns, err := columnsOf(names, r.ignored)
	r.header = nil
	if len(names) > 1 {
		r.header = &header{columns, separator}
	}
	return err
}
