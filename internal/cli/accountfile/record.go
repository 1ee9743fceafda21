package accountfile

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

const firebase = "Firebase"

// containers are the keys from inside which values are lifted.
var containers = []string{"Attributes", "UserAttributes", "identifiers", "traits", "verifiable_addresses", "credentials", "custom_password_hash"}

var djangoFactorModel = regexp.MustCompile(`^(otp_\w+\.\w+device|two_factor\.\w+|mfa\.authenticator)$`)

// A record is a JSON object as the row of a table. What systems keep deeper in the object is brought to the top, under
// the name that a table would give it.
type record struct {
	// A key that is given twice is here twice, so that it cannot hide a value.
	names, values []string
	isText        []bool
	// foreign names the system, if the object holds a hash in a form that is only its own.
	foreign string
	// isState remembers, from one object to the next, which nested names are those of states.
	isState map[string]bool
}

func (r *record) flatten(object gjson.Result, columns Columns) error {
	*r = record{names: r.names[:0], values: r.values[:0], isText: r.isText[:0], isState: r.isState}
	// Django's dumpdata wraps each row.
	if model := object.Get("model"); model.Exists() && object.Get("fields").IsObject() {
		if djangoFactorModel.MatchString(model.Str) {
			return errors.New("this is a second factor, kept apart from its account: export the users alone, with a column that marks who has one")
		}
		object = object.Get("fields")
	}
	nested := false
	for key, value := range object.ForEach {
		r.add(key.Str, value)
		nested = nested || value.Type == gjson.JSON
	}
	if (r.has("localId") || r.has("uid") && r.has("passwordSalt")) && object.Get("passwordHash").Str != "" {
		r.foreign = firebase
	}
	if !nested {
		return nil
	}
	r.liftAttributes(object)
	r.liftAddresses(object)
	r.liftCredentials(object)
	r.liftPath(object, columns.Email)
	r.liftPath(object, columns.Hash)
	for name := range columns.namedStates() {
		r.liftPath(object, name)
	}
	for key, value := range object.ForEach {
		r.liftStates(key.Str+".", value)
	}
	// The object that holds the email is the person, whatever it is called.
	if dot := strings.LastIndex(columns.Email, "."); dot > 0 {
		r.liftStates("", object.Get(columns.Email[:dot]))
	}
	return nil
}

// liftStates adds the members that are named like a state once the prefix is put before them. So it takes
// account.status and leaves subscription.status.
func (r *record) liftStates(prefix string, object gjson.Result) {
	if !object.IsObject() {
		return
	}
	if r.isState == nil || len(r.isState) > maxColumns {
		r.isState = map[string]bool{}
	}
	for key, value := range object.ForEach {
		name := prefix + key.Str
		isState, known := r.isState[name]
		if !known {
			isState = recognise(fold(name), nil) != nil
			r.isState[strings.Clone(name)] = isState
		}
		if isState {
			r.add(name, value)
		}
	}
}

func (r *record) has(name string) bool { return slices.Contains(r.names, name) }

func (r *record) add(name string, value gjson.Result) {
	// MongoDB wraps a date or a long number in an object.
	for range 2 {
		if !value.IsObject() {
			break
		}
		for _, wrapper := range []string{"$date", "$numberLong", "$numberInt"} {
			if inner := value.Get(wrapper); inner.Exists() {
				value = inner
			}
		}
	}
	// An object such as {"enabled": false, "secret": null} is no second factor, though it is filled.
	if value.IsObject() && value.Get("enabled").Type == gjson.False {
		value = value.Get("enabled")
	}
	text := value.String()
	if value.Type == gjson.JSON && strings.TrimSpace(text[1:len(text)-1]) == "" {
		text = ""
	}
	r.names, r.values = append(r.names, name), append(r.values, text)
	r.isText = append(r.isText, value.Type == gjson.String || value.Type == gjson.Null)
}

// lift adds a value that exists, unless the object has one of that name at its top.
func (r *record) lift(name string, value gjson.Result) {
	if value.Exists() && !r.has(name) {
		r.add(name, value)
	}
}

// liftPath lets a flag name a nested key, as in app_metadata.banned.
func (r *record) liftPath(object gjson.Result, path string) {
	if strings.Contains(path, ".") {
		r.lift(path, object.Get(path))
	}
}

// liftAttributes reads Cognito's list of names and values.
func (r *record) liftAttributes(object gjson.Result) {
	for _, key := range []string{"Attributes", "UserAttributes"} {
		if r.has(key) {
			for _, attribute := range object.Get(key).Array() {
				r.lift(attribute.Get("Name").Str, attribute.Get("Value"))
			}
		}
	}
}

// liftAddresses reads Auth0's identifiers, and Ory's traits and verifiable addresses.
func (r *record) liftAddresses(object gjson.Result) {
	if !r.has("identifiers") && !r.has("traits") {
		return
	}
	if emailColumn.candidates(r.names, "") == nil {
		r.lift("email", object.Get("traits.email"))
		r.lift("email", object.Get(`identifiers.#(type=="email").value`))
	}
	emails := emailColumn.candidates(r.names, "")
	for _, address := range append(object.Get("identifiers").Array(), object.Get("verifiable_addresses").Array()...) {
		if verified := address.Get("verified"); verified.Exists() && emails != nil && strings.EqualFold(address.Get("value").Str, r.values[emails[0]]) {
			r.add("email_verified", verified)
		}
	}
}

// liftCredentials reads Keycloak's list of credentials, Ory's map of them and Auth0's custom hash.
func (r *record) liftCredentials(object gjson.Result) {
	if r.has("custom_password_hash") && !r.has("password_hash") {
		r.lift("password_hash", object.Get("custom_password_hash.hash.value"))
	}
	if !r.has("credentials") {
		return
	}
	credentials := object.Get("credentials")
	r.lift("hashed_password", credentials.Get("password.config.hashed_password"))
	for key, credential := range credentials.ForEach {
		kind := key.Str
		if credentials.IsArray() {
			kind = credential.Get("type").Str
		}
		if slices.Contains(factorCredentials, kind) {
			r.lift("credentials."+kind, gjson.Parse("true"))
		} else if kind == "password" && (credential.Get("secretData").Exists() || credential.Get("hashedSaltedValue").Exists()) {
			r.foreign = "Keycloak"
		}
	}
}
