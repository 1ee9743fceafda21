package accountfile

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// maxDepth is how far objects are opened. Anything deeper is one value.
const maxDepth = 8

// A record is a JSON object as the row of a table. A nested value is named by its path, as in settings.blocked.
type record struct {
	// A key that is given twice is here twice, so that it cannot hide a value.
	names, values []string
	isText        []bool
	// model is the table that the rows of a Django dump are from.
	model string
}

func (r *record) flatten(object gjson.Result, columns Columns) error {
	r.names, r.values, r.isText = r.names[:0], r.values[:0], r.isText[:0]
	if model := object.Get("model"); model.Exists() && object.Get("fields").IsObject() {
		// Another table may hold the bans or second factors of the people in this one.
		if r.model != "" && r.model != model.Str {
			return fmt.Errorf("the file holds both %.60q and %.60q: export the users alone, with a column for any ban or second factor", r.model, model.Str)
		}
		r.addOthers("", object, columns, "model", "pk", "fields")
		r.model, object = model.Str, object.Get("fields")
	}
	var identifiers []gjson.Result
	for key, value := range object.ForEach {
		switch isList := value.IsArray(); {
		case isList && key.Str == "identifiers" && value.Get("0.value").Exists(): // Auth0's.
			identifiers = append(identifiers, value.Array()...)
		case isList && value.Get("0.Name").Exists() && value.Get("0.Value").Exists(): // Cognito's attributes.
			for _, attribute := range value.Array() {
				r.add(attribute.Get("Name").Str, attribute.Get("Value"))
				r.addOthers(key.Str+".", attribute, columns, "Name", "Value")
			}
		case isList && key.Str == "credentials": // Keycloak's.
			for _, credential := range value.Array() {
				if kind, secret := credential.Get("type").Str, credential.Get("secretData"); kind == "password" && secret.Exists() {
					r.add(kind, secret)
				} else {
					r.add(key.Str+"."+kind, credential)
				}
			}
		default:
			r.open(key.Str, value, columns, maxDepth)
		}
	}
	for _, identifier := range identifiers {
		r.addIdentifier(identifier)
		r.addOthers("identifiers.", identifier, columns, "type", "value", "verified")
	}
	return nil
}

// addOthers adds the members of an object that were not read, since any of them could hold a state.
func (r *record) addOthers(prefix string, object gjson.Result, columns Columns, read ...string) {
	for key, value := range object.ForEach {
		if !slices.Contains(read, key.Str) {
			r.open(prefix+key.Str, value, columns, maxDepth)
		}
	}
}

// open adds a value, or each member of an object that no flag names as a whole.
func (r *record) open(name string, value gjson.Result, columns Columns, depth int) {
	before := len(r.names)
	if value.IsObject() && depth > 0 && (!columns.names(name) || columns.namesInside(name) || value.Get("$date").Exists()) {
		for key, member := range value.ForEach {
			if slices.Contains([]string{"$oid", "$date", "$numberLong", "$numberInt"}, key.Str) { // MongoDB's wrappers.
				r.open(name, member, Columns{}, depth-1)
			} else {
				r.open(name+"."+key.Str, member, columns, depth-1)
			}
		}
	}
	if len(r.names) == before {
		r.add(name, value)
	}
}

func (r *record) add(name string, value gjson.Result) {
	text := value.String()
	if value.Type == gjson.JSON && strings.TrimSpace(text[1:len(text)-1]) == "" {
		text = text[:1] + text[len(text)-1:]
	}
	r.names, r.values = append(r.names, name), append(r.values, text)
	r.isText = append(r.isText, value.Type == gjson.String || value.Type == gjson.Null)
}

// addIdentifier takes the email, if the row has no other, and whether it is confirmed.
func (r *record) addIdentifier(identifier gjson.Result) {
	address, verified, emails := identifier.Get("value"), identifier.Get("verified"), emailColumn.candidates(r.names, "")
	if kind := identifier.Get("type").Str; !isOneOf(kind, "email", "username", "phone_number") {
		r.add("identifiers."+kind, identifier)
	} else if emails == nil && kind == "email" {
		r.add("email", address)
	}
	if verified.Exists() && (emails == nil && strings.Contains(address.Str, "@") ||
		emails != nil && strings.EqualFold(address.Str, r.values[emails[0]])) {
		r.add("email_verified", verified)
	}
}
