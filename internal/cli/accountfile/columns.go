package accountfile

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// Columns names the columns or JSON keys to read. An empty name stands for the usual ones.
type Columns struct{ Email, Hash string }

type column struct {
	holds, flag string
	usual       []string
}

var (
	emailColumn = column{"email", "--email-column", []string{"email", "emailaddress", "mail", "useremail"}}
	hashColumn  = column{"password hash", "--hash-column",
		[]string{"passwordhash", "password", "encryptedpassword", "passworddigest", "hashedpassword"}}

	errNoColumn = errors.New("no column")
)

// locate returns where the email and the hash are. Names that lack either give errNoColumn.
func (c Columns) locate(names []string) (email, hash int, err error) {
	emails, hashes := emailColumn.candidates(names, c.Email), hashColumn.candidates(names, c.Hash)
	switch {
	case len(emails) == 0:
		return 0, 0, emailColumn.missing(c.Email)
	case len(hashes) == 0:
		return 0, 0, hashColumn.missing(c.Hash)
	case len(emails) > 1:
		return 0, 0, emailColumn.ambiguous(names[emails[0]], names[emails[1]])
	case len(hashes) > 1:
		return 0, 0, hashColumn.ambiguous(names[hashes[0]], names[hashes[1]])
	case emails[0] == hashes[0]:
		return 0, 0, errors.New("the email and the password hash cannot be the same column")
	}
	return emails[0], hashes[0], nil
}

func (c column) candidates(names []string, chosen string) []int {
	wanted := c.usual
	if chosen != "" {
		wanted = []string{fold(chosen)}
	}
	var exact, alike []int
	for i, name := range names {
		if chosen != "" && strings.TrimSpace(name) == chosen {
			exact = append(exact, i)
		} else if slices.Contains(wanted, fold(name)) {
			alike = append(alike, i)
		}
	}
	if exact != nil {
		return exact
	}
	return alike
}

func (c column) missing(chosen string) error {
	return fmt.Errorf("%w such as %q for the %s: name it with %s",
		errNoColumn, cmp.Or(chosen, strings.ReplaceAll(c.holds, " ", "_")), c.holds, c.flag)
}

func (c column) ambiguous(one, other string) error {
	one, other = strings.TrimSpace(one), strings.TrimSpace(other)
	if one == other {
		return fmt.Errorf("two columns are named %.60q: rename one", one)
	}
	return fmt.Errorf("both %.60q and %.60q could hold the %s: choose with %s", one, other, c.holds, c.flag)
}

// fold drops the case, spacing and punctuation of a name.
func fold(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, name)
}
