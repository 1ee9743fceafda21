package console

import (
	"encoding/csv"
	"fmt"
	"io"
	"net/http"
	"regexp"

	"github.com/pglatch/pglatch/internal/operate/show"
)

// formula finds where a spreadsheet would begin one: at the start of a cell, or after a semicolon, which separates
// cells in many countries.
var formula = regexp.MustCompile(`(^|;)([\s"]*[-=+@－＝＋＠])`)

// cells makes one row of a download. Hidden characters become escapes, and an apostrophe keeps a formula as text.
func cells(values ...any) []string {
	row := make([]string, len(values))
	for i, value := range values {
		row[i] = formula.ReplaceAllString(show.Text(fmt.Sprint(value)), "$1'$2")
	}
	return row
}

func orEmpty[T any](value *T) any {
	if value == nil {
		return ""
	}
	return *value
}

func writeCSV(w http.ResponseWriter, name string, rows [][]string) {
	w.Header().Set("Content-Type", "text/csv; charset=utf-8")
	w.Header().Set("Content-Disposition", `attachment; filename="`+name+`"`)
	// Only a client that has gone makes these fail.
	_, _ = io.WriteString(w, "\uFEFF") // Without the mark, Excel does not read the file as UTF-8.
	_ = csv.NewWriter(w).WriteAll(rows)
}
