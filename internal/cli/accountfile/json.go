package accountfile

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"
)

// maxLayouts bounds how many sets of keys are remembered.
const maxLayouts = 64

var (
	arrayOpening = regexp.MustCompile(`^\[\s*($|[{\[\]])`)
	// documentOpening matches an object that goes on past its first line.
	documentOpening = regexp.MustCompile(`^\{([^\r\n]*[{\[,])?[ \t]*[\r\n]`)
	plainKey        = regexp.MustCompile(`^[A-Za-z_]\w*$`)
	// accountKey tells a list of people from one person's list of addresses.
	accountKey = regexp.MustCompile(`(?i)(mail|passw|hash)\w*"`)

	errNotObject = errors.New("the row is not one whole JSON object")
)

// documentError is the message for JSON that is neither an array nor an object a line. The text may be cut short.
func documentError(text string) error {
	if path, found := findPeople(gjson.Parse(text), maxDepth); found {
		return nestedError(path)
	}
	return errors.New("the file is JSON, but neither an array of accounts nor one account a line: " +
		"pick them out with jq -c, as in jq -c '.users[]', or jq -c . if each is an object of its own")
}

func nestedError(path string) error {
	return fmt.Errorf("the accounts are nested inside the JSON: pick them out first, with jq -c %s", shellWord("."+strings.TrimPrefix(path, ".")+"[]?"))
}

// findPeople returns jq's path to the first list or map of objects that hold emails, unless value is a person itself.
func findPeople(value gjson.Result, depth int) (path string, found bool) {
	if depth == 0 || value.Type != gjson.JSON {
		return "", false
	}
	var keys []string
	people := 0
	for key, member := range value.ForEach {
		if member.IsObject() && strings.Contains(member.Raw, "@") && accountKey.MatchString(member.Raw) {
			people++
		} else if member.Type != gjson.JSON {
			keys = append(keys, key.Str)
		}
	}
	if hashColumn.candidates(keys, "") != nil {
		return "", false
	} else if people > 1 && keys == nil || people > 0 && value.IsArray() {
		return "", true
	}
	for key, member := range value.ForEach {
		if path, found := findPeople(member, depth-1); found && plainKey.MatchString(key.Str) {
			return "." + key.Str + path, true
		} else if found {
			return fmt.Sprintf(".%+q%s", key.Str, path), true
		}
	}
	return "", false
}

// objects turns JSON objects into rows. Each may have keys of its own.
type objects struct {
	*File
	layouts map[string]*layout
	record  record
}

func (f *File) openJSONLines(source *lines) func() (Row, error) {
	o := objects{File: f, layouts: map[string]*layout{}}
	return func() (Row, error) {
		text, err := source.nextFilled()
		if err != nil {
			return Row{}, err
		}
		if !json.Valid([]byte(text)) {
			return Row{Line: source.number, Fault: errNotObject}, nil
		}
		return o.row(source.number, text)
	}
}

func (f *File) openArray(text io.Reader) (func() (Row, error), error) {
	o := objects{File: f, layouts: map[string]*layout{}}
	input := &boundedReader{Reader: text, limit: MaxRowBytes}
	decoder, item := json.NewDecoder(input), 0
	if _, err := decoder.Token(); err != nil {
		return nil, err
	}
	return func() (Row, error) {
		item++
		input.limit = decoder.InputOffset() + MaxRowBytes
		if !decoder.More() {
			if _, err := decoder.Token(); err != nil {
				return Row{}, f.at(item, arrayError(err))
			}
			if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
				return Row{}, errors.New("the file goes on after the end of the JSON array")
			}
			return Row{}, io.EOF
		}
		var object json.RawMessage
		if err := decoder.Decode(&object); err != nil {
			return Row{}, f.at(item, arrayError(err))
		}
		return o.row(item, string(object))
	}, nil
}

// arrayError rewords the decoder's errors, which quote the text and may pass for the file's proper end.
func arrayError(err error) error {
	if _, broken := errors.AsType[*json.SyntaxError](err); broken || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return errors.New("the JSON array is broken or cut short here")
	}
	return err
}

// boundedReader fails at an offset, which its owner moves on after each row.
type boundedReader struct {
	io.Reader
	offset, limit int64
}

func (b *boundedReader) Read(into []byte) (int, error) {
	if b.offset >= b.limit {
		return 0, errTooLong
	}
	n, err := b.Reader.Read(into[:min(int64(len(into)), b.limit-b.offset)])
	b.offset += int64(n)
	return n, err
}

// row reads text, which is valid JSON.
func (o *objects) row(line int, text string) (Row, error) {
	bad := func(fault error) (Row, error) { return Row{Line: line, Fault: fault}, nil }
	object := gjson.Parse(text)
	if !utf8.ValidString(text) {
		return bad(errNotUTF8)
	} else if !object.IsObject() {
		return bad(errNotObject)
	}
	r := &o.record
	if err := r.flatten(object, o.columns); err != nil {
		return Row{}, o.at(line, err)
	}
	l, err := o.layoutOf(r.names)
	if errors.Is(err, ErrNoColumn) && o.census.accounts == 0 {
		if path, found := findPeople(object, maxDepth); found && o.isArray {
			return Row{}, nestedError(".[]" + path)
		} else if found {
			return Row{}, nestedError(path)
		}
	}
	switch {
	case errors.Is(err, ErrNoColumn):
		return bad(err)
	case err != nil:
		return Row{}, o.at(line, err)
	case !r.isText[l.email] || l.hash >= 0 && !r.isText[l.hash]:
		return bad(errors.New("the email or the hash is not a JSON string"))
	}
	return o.newRow(line, l, r.values), nil
}

func (o *objects) layoutOf(names []string) (*layout, error) {
	key := strings.Join(names, ",")
	if l, known := o.layouts[key]; known && slices.Equal(l.names, names) {
		return l, nil
	}
	// Many systems leave the hash's key out for someone who has no password.
	email, hash, err := o.columns.locate(names)
	if email < 0 {
		return nil, err
	}
	if len(o.layouts) == maxLayouts {
		clear(o.layouts)
	}
	l, err := o.newLayout(names, email, hash)
	if err != nil {
		return nil, err
	}
	o.layouts[key] = l
	return l, nil
}
