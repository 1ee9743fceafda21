package show

import (
	"regexp"
	"slices"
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

// WithOperand returns a command's words with an operand, which cannot be read as a flag, and then any flags.
func WithOperand(command []string, operand string, flags ...string) []string {
	if strings.HasPrefix(operand, "-") {
		return slices.Concat(command, flags, []string{"--", operand})
	}
	return slices.Concat(command, []string{operand}, flags)
}
