// Package output prints tables for people and JSON for scripts.
// Both escape the characters that a terminal would act on or hide.
package output

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"unicode/utf16"

	"github.com/pglatch/pglatch/internal/operate/show"
)

// JSON writes value on one line.
func JSON(w io.Writer, value any) error {
	encoded, err := encode(value)
	if err == nil {
		_, err = fmt.Fprintln(w, encoded)
	}
	return err
}

func encode(value any) (string, error) {
	encoded, err := json.Marshal(value)
	var safe strings.Builder
	for _, r := range string(encoded) {
		if !show.Hidden(r) {
			safe.WriteRune(r)
			continue
		}
		for _, unit := range utf16.Encode([]rune{r}) {
			fmt.Fprintf(&safe, `\u%04x`, unit)
		}
	}
	return safe.String(), err
}
