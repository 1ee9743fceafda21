package accountfile

import (
	"bytes"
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
	// documentOpening matches an object that goes on past its first line, or that starts with a list of people.
	documentOpening = regexp.MustCompile(`^\{(([^\r\n]*[{\[,])?[ \t]*[\r\n]|\s*"(?i:users|identities|accounts|data)"\s*:\s*\[)`)
	listKey         = regexp.MustCompile(`"((?i:users|identities|accounts|data))"\s*:\s*\[`)

	phpMyAdminOpening = regexp.MustCompile(`^\[\s*\{\s*"type"\s*:\s*"header"`)

	errPHPMyAdmin = errors.New("the file is from phpMyAdmin, which wraps the rows: pick them out, as with jq '.[].data // empty'")
	errNotObject  = errors.New("the row is not one whole JSON object")
)

// documentError is the one message for JSON that is neither an array nor an object a line.
func documentError(opening []byte) error {
	what, key := "one JSON document", "users"
	if found := listKey.FindSubmatch(opening); found != nil {
		key = string(found[1])
	}
	if bytes.Contains(opening, []byte(`"realm"`)) {
		what = "a Keycloak realm"
	} else if bytes.Contains(opening, []byte(`"localId"`)) {
		what = "a Firebase export"
	}
	return fmt.Errorf("the file is %s, not a JSON array or one object a line: pick out the accounts, as with jq .%s", what, key)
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
	switch {
	case errors.Is(err, ErrNoColumn) && o.census.accounts == 0 && listKey.MatchString(text):
		return Row{}, documentError([]byte(text))
	case errors.Is(err, ErrNoColumn):
		return bad(err)
	case err != nil:
		return Row{}, o.at(line, err)
	case !r.isText[l.email] || l.hash >= 0 && !r.isText[l.hash]:
		return bad(errors.New("the email or the hash is not a JSON string"))
	}
	row, err := o.newRow(line, l, r.values)
	if r.foreign != "" && o.columns.Hash == "" && (row.Hash == "" || r.foreign == firebase) {
		row.Foreign, o.census.hasHashes = r.foreign, true
	}
	return row, err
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
	for _, name := range containers {
		if slices.Contains(names, name) {
			o.census.note(name, "nested values")
		}
	}
	o.layouts[key] = l
	return l, nil
}
