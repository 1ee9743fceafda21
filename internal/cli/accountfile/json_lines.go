package accountfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"slices"
	"unicode/utf8"
)

var errNotObject = errors.New("the line is not one whole JSON object")

type jsonLines struct {
	source  *lines
	columns Columns
}

func (j *jsonLines) next() (Row, error) {
	text, err := j.source.nextFilled()
	if err != nil {
		return Row{}, err
	}
	line := j.source.number
	bad := func(fault error) (Row, error) { return Row{Line: line, Fault: fault}, nil }
	if !utf8.ValidString(text) {
		return bad(errNotUTF8)
	}
	names, values, err := members([]byte(text))
	// Django's dumpdata wraps each row.
	if fields := slices.Index(names, "fields"); fields >= 0 && slices.Contains(names, "model") {
		names, values, err = members(values[fields])
	}
	if err != nil {
		return bad(err)
	}
	emailAt, hashAt, err := j.columns.locate(names)
	if errors.Is(err, errNoColumn) {
		return bad(err)
	} else if err != nil {
		return Row{}, atLine(line, err)
	}
	var email, hash string
	if json.Unmarshal(values[emailAt], &email) != nil || json.Unmarshal(values[hashAt], &hash) != nil {
		return bad(errors.New("the email or the hash is not a JSON string"))
	}
	return newRow(line, email, hash), nil
}

// members lists an object's keys and values. A map would hide a key that is given twice.
func members(object []byte) (names []string, values []json.RawMessage, err error) {
	decoder := json.NewDecoder(bytes.NewReader(object))
	if opening, err := decoder.Token(); err != nil || opening != json.Delim('{') || !json.Valid(object) {
		return nil, nil, errNotObject
	}
	for decoder.More() {
		var value json.RawMessage
		key, err := decoder.Token()
		name, isName := key.(string)
		if err != nil || !isName || decoder.Decode(&value) != nil {
			return nil, nil, errNotObject
		}
		names, values = append(names, name), append(values, value)
	}
	return names, values, nil
}
