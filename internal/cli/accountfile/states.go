package accountfile

import (
	"cmp"
	"slices"
	"strings"
	"time"
)

// State is something that an export says of an account, beyond its email and hash.
type State int

const (
	noState State = iota
	// Disabled is an account that is banned, inactive or locked.
	Disabled
	// Deleted is like Disabled, but gives way to another row with the same email.
	Deleted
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
	text string
	now  time.Time
}

// A reading turns a column's values into a state.
type reading struct {
	// use is for the summary, and expects for an error.
	use, expects string
	read         func(cell) (state State, ok bool)
}

const yesOrNo = "true, false or a date such as 2030-12-31"

var (
	harmless = &reading{}
	// An unknown column is asked about, unless it only ever holds an empty list. A null may be a "no".
	unknown = &reading{read: func(c cell) (State, bool) { return noState, c.text == "[]" }}
	// A nameless column that is empty comes from a separator at the end of each line.
	nameless = &reading{read: func(c cell) (State, bool) { return noState, c.text == "" }}

	deletedIfSet         = &reading{"deleted if set", yesOrNo, either(Deleted, noState)}
	disabledIfSet        = &reading{"disabled if set", yesOrNo, either(Disabled, noState)}
	disabledUnlessSet    = &reading{"active if set", "true or false", notNull(either(noState, Disabled))}
	unconfirmedUnlessSet = &reading{"confirmed if set", yesOrNo, either(noState, Unconfirmed)}
	resetIfSet           = &reading{"must reset if set", yesOrNo, either(MustReset, noState)}
	passwordIfSet        = &reading{"has a password if set", yesOrNo, notNull(either(noState, NoPassword))}

	// Anything is a factor that is not plainly none: a secret, a list or the name of a method.
	factorIfFilled = &reading{"second factor if filled", "", func(c cell) (State, bool) {
		return stateIf(!isNull(c.text) && !isFalse(c.text) && !isOneOf(c.text, "[]", "{}", "disabled", "nomfa"), SecondFactor), true
	}}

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

// byConditions reads a column by the values that flags name, and notes in met those that it finds. What the column's plain
// reading understands still counts, and so does a word such as "banned": the question did not ask about those.
// In a column that is known to hold a state, any other value but a null is still asked about.
func byConditions(conditions []Condition, plain *reading, met map[Condition]bool) *reading {
	return &reading{"read by its values", plain.expects, func(c cell) (State, bool) {
		state, understood := noState, plain.expects == "" || isNull(c.text)
		for _, condition := range conditions {
			if lists(c.text, condition.Value) || isTrue(c.text) && isTrue(condition.Value) ||
				isFalse(c.text) && isFalse(condition.Value) || isNull(c.text) && isNull(condition.Value) {
				met[condition], state = true, cmp.Or(state, condition.State)
			}
		}
		if state == noState && plain != harmless {
			if said, ok := plain.read(c); ok {
				state, understood = said, true
			}
		}
		state = cmp.Or(state, statusWords[fold(c.text)])
		return state, understood || state != noState
	}}
}

// lists says whether text is that value, or a list that has it.
func lists(text, value string) bool {
	items := strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(`|,;"[]{}`, r) })
	return slices.ContainsFunc(append(items, text), func(item string) bool { return strings.EqualFold(strings.TrimSpace(item), value) })
}
