package accountfile

import (
	"slices"
	"strings"
	"time"
	"unicode"
)

// State is something that an export says of an account, beyond its email and hash.
type State int

const (
	noState State = iota
	// Disabled is an account that is banned, deleted, inactive or locked.
	Disabled
	// SecondFactor is an account that needed more than its password.
	SecondFactor
	// Unconfirmed is an account whose email was never confirmed.
	Unconfirmed
	// MustReset is an account whose owner has to choose a new password.
	MustReset
	// NoPassword is an account that is said to have none, so an empty hash is no mistake.
	NoPassword
	// Normalised is an account whose hash is of the password's NFC form, as Latch's own are.
	Normalised
	stateCount
)

// A cell is one value, with what it may be compared to.
type cell struct {
	text, email string
	now         time.Time
}

// A reading turns a column's values into a state.
type reading struct {
	// use is for the summary, and expects for an error.
	use, expects string
	read         func(cell) (state State, ok bool)
}

const yesOrNo = "true, false or a date such as 2030-12-31"

var (
	disabledIfSet        = &reading{"disabled if set", yesOrNo, either(Disabled, noState)}
	unconfirmedIfSet     = &reading{"unconfirmed if set", yesOrNo, either(Unconfirmed, noState)}
	unconfirmedUnlessSet = &reading{"confirmed if set", yesOrNo, either(noState, Unconfirmed)}
	resetIfSet           = &reading{"must reset if set", yesOrNo, either(MustReset, noState)}
	resetUnlessSet       = &reading{"must reset unless set", yesOrNo, notNull(either(noState, MustReset))}
	passwordIfSet        = &reading{"has a password if set", yesOrNo, notNull(either(noState, NoPassword))}
	factorIfSet          = &reading{"second factor if set", yesOrNo, either(SecondFactor, noState)}
	factorSwitch         = &reading{"second factor if set", yesOrNo, either(SecondFactor, noState)}
	factorIfFilled       = &reading{"second factor if filled", "", readFactor}
	// A factorSwitch that is off overrules a factorSecret. Otherwise they are as factorIfSet and factorIfFilled.
	factorSecret = &reading{"second factor if filled", "", readFactor}

	disabledUnlessSet = &reading{"active if set", "true or false", notNull(func(c cell) (State, bool) {
		if state, known := statusWords[fold(c.text)]; known {
			return state, true
		}
		return either(noState, Disabled)(c)
	})}

	disabledUntil = &reading{"disabled until then", "one date, such as 2030-12-31", func(c cell) (State, bool) {
		if isNull(c.text) || isFalse(c.text) {
			return noState, true
		}
		times := readTimes(c.text)
		if len(times) == 0 || times[0].After(c.now) != times[len(times)-1].After(c.now) {
			return noState, false
		}
		return stateIf(times[0].After(c.now), Disabled), true
	}}

	// A number is no status: 0 is active in one system and blocked in the next.
	statusWord = &reading{"status", "a status such as active or banned", func(c cell) (State, bool) {
		state, known := statusWords[fold(c.text)]
		return state, known
	}}

	// region is a "state" that stands in a postal address. A word such as "active" shows that it is a status after all.
	region = &reading{"part of an address", "part of an address, since it is a status", func(c cell) (State, bool) {
		_, isStatus := statusWords[fold(c.text)]
		return noState, !isStatus || c.text == "OK" // Oklahoma.
	}}

	unconfirmedIfListed = &reading{"unconfirmed if listed", "", func(c cell) (State, bool) {
		listed := strings.FieldsFunc(c.text, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(`|,;"[]{}`, r) })
		return stateIf(slices.ContainsFunc(listed, func(email string) bool { return strings.EqualFold(email, c.email) }), Unconfirmed), true
	}}

	// requiredActions is Keycloak's list of what someone must do at their next sign-in.
	requiredActions = &reading{"must reset or unconfirmed", "", func(c cell) (State, bool) {
		if strings.Contains(c.text, "UPDATE_PASSWORD") {
			return MustReset, true
		}
		return stateIf(strings.Contains(c.text, "VERIFY_EMAIL"), Unconfirmed), true
	}}

	normalisation = &reading{"Unicode form of the password", "NFC or null", func(c cell) (State, bool) {
		return stateIf(c.text == "NFC", Normalised), c.text == "NFC" || isNull(c.text)
	}}
)

func stateIf(holds bool, state State) State {
	if holds {
		return state
	}
	return noState
}

// either reads a boolean, or the date on which something happened.
func either(ifSet, ifNot State) func(cell) (State, bool) {
	return func(c cell) (State, bool) {
		switch {
		case isNull(c.text), isFalse(c.text):
			return ifNot, true
		case isTrue(c.text):
			return ifSet, true
		}
		times := readTimes(c.text)
		if times == nil {
			times = readTimes(withCentury(c.text))
		}
		if len(times) > 0 && isNever(times[0]) {
			return ifNot, true
		}
		return ifSet, len(times) > 0
	}
}

// notNull is for a column in which a null is "no" to one program and "yes" to another.
func notNull(read func(cell) (State, bool)) func(cell) (State, bool) {
	return func(c cell) (State, bool) {
		state, ok := read(c)
		return state, ok && !isNull(c.text)
	}
}

// readFactor takes anything for a factor that is not plainly none: a secret, a list or the name of a method.
func readFactor(c cell) (State, bool) {
	return stateIf(!isNull(c.text) && !isFalse(c.text) && !isOneOf(c.text, "[]", "{}", "disabled", "nomfa"), SecondFactor), true
}
