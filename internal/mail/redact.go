package mail

import "strings"

// shortestPiece is the length from which a part of a secret is hidden.
const shortestPiece = 8

// redact hides the secrets in text, and pieces of them too: a server that
// quotes a message may wrap its lines or cut them short.
func redact(text string, secrets ...string) string {
	hidden := make([]bool, len(text))
	for _, secret := range secrets {
		size := min(shortestPiece, len(secret))
		for start := 0; size > 0 && start+size <= len(text); start++ {
			if strings.Contains(secret, text[start:start+size]) {
				for i := range size {
					hidden[start+i] = true
				}
			}
		}
	}
	var out strings.Builder
	for i := range len(text) {
		switch {
		case !hidden[i]:
			out.WriteByte(max(text[i], ' ')) // no line breaks or terminal escapes
		case i == 0 || !hidden[i-1]:
			out.WriteString("[hidden]")
		}
	}
	return out.String()
}
