package show

import (
	"regexp"
	"strings"
)

var plainWord = regexp.MustCompile(`^[\w-][\w@+=:./-]*$`)

// ShellLine quotes words for sh, bash, zsh and fish. It refuses a word with a character that a terminal would hide or
// act on, or with a backslash, which fish reads inside quotes too.
func ShellLine(words []string) (line string, safe bool) {
	quoted := make([]string, len(words))
	for i, word := range words {
		switch {
		case Text(word) != word || strings.Contains(word, `\`):
			return "", false
		case plainWord.MatchString(word):
			quoted[i] = word
		default:
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " "), true
}
