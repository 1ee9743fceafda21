package accountfile

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/pglatch/pglatch/internal/operate/show"
)

const (
	// A ban is often the rarest value, so a column's values are all shown unless there are over maxShownWhole.
	maxCounted, maxShownWhole, maxShown = 50, 20, 5

	emptyValue, dateValue, otherValue = "(empty)", "(a date)", "(not shown)"
)

var (
	dateLike = regexp.MustCompile(`^\d{1,4}[-/.]\w{1,3}[-/.]\d{1,4}($|[ T,])`)
	// wordLike is a small number, a short word or a list of such words. Keys and tokens are longer, or have digits.
	wordLike   = regexp.MustCompile(`^(-?\d{1,3}|\[?("?\pL{1,14}"?([_ ,|-]+|\]?$)){1,4})$`)
	secretName = regexp.MustCompile(`(?i)pass|pw|secret|token|key|code|pin|answer|hash|salt|seed|otp|cred|plain|phrase`)
	shellSafe  = regexp.MustCompile(`^[\w.=-]+$`)
)

// countUnread keeps a value for the question, unless it may be a secret.
func (c *seenColumn) countUnread(text string, line int) {
	_, isStatus := statusWords[strings.ToLower(text)]
	switch {
	case isNull(text):
		text = emptyValue
	case isTrue(text), isFalse(text), isStatus, c.unread[text] > 0:
	case dateLike.MatchString(text):
		text = dateValue
	case len(c.unread) >= maxCounted, !wordLike.MatchString(text), secretName.MatchString(c.Name):
		text = otherValue
	}
	c.unread[strings.Clone(text)]++
	c.firstUnread = cmp.Or(c.firstUnread, line)
}

// InDoubt says whether a row so far had a value that was not understood. If so, no row can be trusted.
func (f *File) InDoubt() bool { return f.census.inDoubt }

// Questions lists each column that was not understood, with its commonest values and the flags that would settle it.
func (f *File) Questions() string {
	var text strings.Builder
	text.WriteString("Latch does not understand these columns, and any of them could hold a ban or a second factor. Add one flag for each.\n")
	hasUnknown := false
	for _, c := range f.census.columns {
		if len(c.unread) == 0 {
			continue
		}
		fmt.Fprintf(&text, "\n%s: %s\n", show.Text(c.Name), c.commonest())
		if c.as.expects != "" {
			fmt.Fprintf(&text, "  These cannot be read as %s. The first is in %s.\n", c.as.expects, f.Place(c.firstUnread))
			text.WriteString("  If you name some with --disabled-if, add --ignore-column to ignore only the others.\n")
		}
		hasUnknown = hasUnknown || c.as.expects == ""
		fmt.Fprintf(&text, "  %s\n", strings.Join(c.flags(), "  "))
	}
	if hasUnknown {
		text.WriteString("\nOnce those that hold a state have a flag, --ignore-other-columns ignores the rest.")
	}
	return text.String() + "\nlatch account import --help says what each flag does.\n"
}

// commonest also lists a word such as "banned", however rare it is.
func (c *seenColumn) commonest() string {
	values := slices.SortedFunc(maps.Keys(c.unread), func(a, b string) int { return cmp.Or(c.unread[b]-c.unread[a], cmp.Compare(a, b)) })
	var shown []string
	for i, value := range values {
		if i < maxShown || len(values) <= maxShownWhole || statusWords[fold(value)] != noState {
			rows := show.Number(int64(c.unread[value])) + " rows"
			if c.unread[value] == 1 {
				rows = "1 row"
			}
			shown = append(shown, show.Text(value)+" in "+rows)
		}
	}
	if more := len(values) - len(shown); more > 0 {
		shown = append(shown, fmt.Sprint("and ", more, " more"))
	}
	return strings.Join(shown, ", ")
}

// flags are those that can read the column's values.
func (c *seenColumn) flags() []string {
	// A flag would split the name at a comma, and ignores punctuation.
	name := strings.Map(func(r rune) rune {
		if r == ',' || r == '=' || show.Hidden(r) {
			return ' '
		}
		return r
	}, c.Name)
	flag := func(flag string) string { return "--" + flag + "=" + shellWord(name) }
	allBooleans, allDates, allStatuses, ban := true, true, true, "VALUE"
	for _, value := range slices.Sorted(maps.Keys(c.unread)) {
		state, isStatus := statusWords[fold(value)]
		allBooleans = allBooleans && (isTrue(value) || isFalse(value) || value == emptyValue)
		allDates = allDates && (value == dateValue || value == emptyValue)
		allStatuses = allStatuses && isStatus
		if state == Disabled {
			ban = value
		}
	}
	flags := []string{"--disabled-if=" + shellWord(name+"="+ban)}
	switch {
	case c.as == disabledUnlessSet: // The other flags would hold back everyone who is active.
		return []string{"--disabled-if=" + shellWord(name+"=false"), flags[0], flag("ignore-column")}
	case allDates && c.as.expects == "":
		flags = []string{flag("disabled-column"), flag("locked-until-column"), flag("confirmed-column")}
	case allBooleans && c.unread[emptyValue] > 0:
		flags = []string{flag("disabled-column"), "--disabled-if=" + shellWord(name+"=false"), flag("confirmed-column")}
	case allBooleans:
		flags = []string{flag("disabled-column"), flag("active-column"), flag("confirmed-column")}
	case allStatuses:
		flags = append(flags, flag("status-column"))
	}
	return append(flags, flag("second-factor-column"), flag("ignore-column"))
}

// shellWord quotes text from the file, so that pasting a suggestion runs nothing else.
func shellWord(text string) string {
	if shellSafe.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
