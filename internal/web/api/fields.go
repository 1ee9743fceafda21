package api

import (
	"encoding/json"
	"unicode/utf8"

	"github.com/pglatch/pglatch/internal/auth"
	"github.com/pglatch/pglatch/internal/web"
)

// fields reads a JSON object, and keeps the first fault in err.
type fields struct {
	values map[string]any
	err    error
}

func fieldsOf(r *web.Request) *fields {
	in := &fields{}
	if !utf8.Valid(r.Content) || json.Unmarshal(r.Content, &in.values) != nil || in.values == nil {
		in.err = &auth.Refusal{Code: auth.InvalidRequest, Detail: "The body must be one JSON object, in UTF-8."}
	}
	return in
}

func (in *fields) text(name string) string {
	value, ok := in.values[name].(string)
	in.require(ok, name, "a string")
	if in.err == nil {
		in.err = web.CheckText(name, value)
	}
	return value
}

func (in *fields) has(name string) bool { return in.values[name] != nil }

func (in *fields) optionalText(name string) string {
	if !in.has(name) {
		return ""
	}
	return in.text(name)
}

func (in *fields) require(holds bool, name, form string) {
	if in.err == nil && !holds {
		in.err = &auth.Refusal{Code: auth.InvalidRequest, Field: name, Detail: "The field " + name + " is required, as " + form + "."}
	}
}
