package netlist

import (
	"encoding/csv"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/pglatch/pglatch/internal/operate/textfile"
)

const separators = ",;\t|"

// A role is what a column of a CSV file, or a key of a JSON object, says about the network to ban.
type role int

const (
	unknown role = iota
	harmless
	address
	size
	start
	end
)

var roles = func() map[string]role {
	byName := map[string]role{}
	for r, names := range map[role]string{
		address: "ip ips ipaddress ipaddresses address network cidr subnet range iprange",
		size:    "prefix prefixlength prefixlen netmask mask subnetmask",
		start:   "start startip ipstart firstip ipfrom",
		end:     "end endip ipend lastip ipto",
		harmless: "id sblid rir asn isp country countrycode countryname count hits reports score abuseconfidencescore " +
			"date added createdat firstseen lastseen lastreportedat reason comment note notes description",
	} {
		for name := range strings.FieldsSeq(names) {
			byName[name] = r
		}
	}
	return byName
}()

// columns is the role of each column, in order.
type columns []role

// columnsOf refuses a column that it does not know, since that could change which addresses a row means.
func columnsOf(names, ignored []string) (columns, error) {
	var all, used columns
	var strange []string
	for _, name := range names {
		plain := textfile.Fold(name)
		r := roles[plain]
		switch {
		case slices.Contains(ignored, plain):
			r = harmless
		case r == unknown && plain != "": // A column with no name must be empty, which each row checks.
			strange = append(strange, plain)
		case r > harmless:
			used = append(used, r)
		}
		all = append(all, r)
	}
	slices.Sort(used)
	if len(strange) > 0 {
		return nil, listError{fmt.Errorf("the list has columns that Latch does not know. "+
			"If every row is to be banned whatever they say, add --ignore-column %.500q", strings.Join(strange, ","))}
	} else if !slices.Equal(used, columns{address}) && !slices.Equal(used, columns{address, size}) && !slices.Equal(used, columns{start, end}) {
		return nil, listError{fmt.Errorf("the columns %+.200q do not name one network. "+
			"Keep ip, or ip and prefix, or start and end, and pass the others to --ignore-column", strings.Join(names, ","))}
	}
	return all, nil
}

func (c columns) read(cells []string) ([]netip.Prefix, error) {
	var value [end + 1]string
	for i, cell := range cells {
		cell = strings.TrimSpace(cell)
		if i < len(c) && c[i] != unknown {
			value[c[i]] = cell
		} else if cell != "" {
			return nil, fmt.Errorf("%+.60q is in a column that the header does not name", cell)
		}
	}
	switch {
	case slices.Contains(c, start):
		return parseEntry(value[start] + "-" + value[end])
	case slices.Contains(c, size):
		return parseEntry(value[address] + "/" + prefixLength(value[size]))
	}
	return parseEntry(value[address])
}

// prefixLength turns /24 and 255.255.255.0 into 24, and leaves anything else for Parse to judge.
func prefixLength(text string) string {
	if mask, err := netip.ParseAddr(text); err == nil {
		if ones, bits := net.IPMask(mask.AsSlice()).Size(); bits > 0 {
			return strconv.Itoa(ones)
		}
	}
	return strings.TrimPrefix(text, "/")
}

// readObject reads a line of JSON. Spamhaus ends its lists with an object about the list itself.
func readObject(line string, ignored []string) ([]netip.Prefix, error) {
	if !gjson.Valid(line) {
		return nil, errors.New("a list in JSON needs one whole object on each line")
	}
	object := gjson.Parse(line)
	if object.Get("type").String() == "metadata" {
		return nil, nil
	}
	var names, cells []string
	for name, value := range object.ForEach {
		names, cells = append(names, name.String()), append(cells, value.String())
	}
	columns, err := columnsOf(names, ignored)
	if err != nil {
		return nil, err
	}
	return columns.read(cells)
}

type header struct {
	columns
	separator rune
}

// headerNames returns a line's cells if it holds no address and one of them names a column of addresses.
func headerNames(line string) ([]string, rune) {
	separator := ','
	if i := strings.IndexAny(line, separators); i >= 0 {
		separator = rune(line[i])
	}
	names, err := cellsOf(line, separator)
	namesAddresses := func(name string) bool { r := roles[textfile.Fold(name)]; return r == address || r == start }
	if err != nil || !slices.ContainsFunc(names, namesAddresses) || slices.ContainsFunc(wordsOf(line), beginsWithAddress) {
		return nil, 0
	}
	return names, separator
}

func (h *header) readRow(line string) ([]netip.Prefix, error) {
	cells, err := cellsOf(line, h.separator)
	if err != nil {
		return nil, errors.New("a quote is out of place, or a cell goes on to the next line")
	}
	return h.read(cells)
}

func cellsOf(line string, separator rune) ([]string, error) {
	if !strings.Contains(line, `"`) {
		return strings.Split(line, string(separator)), nil // A csv.Reader would allocate 4 KiB for each line.
	}
	cells := csv.NewReader(strings.NewReader(strings.TrimRight(line, " ")))
	cells.Comma, cells.TrimLeadingSpace = separator, separator != '\t'
	return cells.Read()
}
