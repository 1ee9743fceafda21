package console

import (
	"bytes"
	"cmp"
	"embed"
	"encoding/json"
	"html/template"
	"io/fs"
	"log/slog"
	"maps"
	"net/http"
	"net/netip"
	"path"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/pglatch/pglatch/db"
	"github.com/pglatch/pglatch/internal/operate"
	"github.com/pglatch/pglatch/internal/operate/report"
	"github.com/pglatch/pglatch/internal/operate/show"
	signin "github.com/pglatch/pglatch/internal/web/pages"
)

// assets/uplot is the chart library's npm release 1.6.32, unchanged. Its types are there to check console.js against.
//
//go:embed templates assets/console.* assets/uplot/*.min.* assets/uplot/LICENSE
var files embed.FS

var templates = template.Must(template.New("").Funcs(template.FuncMap{
	"text":       text,
	"prose":      prose,
	"number":     number,
	"counted":    counted,
	"address":    address,
	"details":    details,
	"result":     result,
	"skipped":    report.SkippedCodes,
	"secondStep": operate.IsSecondStep,
	"kind":       func(kind string) string { return cmp.Or(attackKinds[kind], kind) },
	"advice":     func(advice string) string { return adviceWords[advice] },
}).ParseFS(files, "templates/*.html"))

var attackKinds = map[string]string{
	"guessing": "Guessing", "stuffing": "Stuffing", "slow_stuffing": "Slow stuffing", "quota_spent": "Site quota spent",
}

// assets are served by file name alone.
var assets = func() map[string]http.Handler {
	served := signin.Look()
	types := map[string]string{".css": "text/css", ".js": "text/javascript", "": "text/plain"}
	err := fs.WalkDir(files, "assets", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := files.ReadFile(name)
		served[entry.Name()] = signin.Asset(types[path.Ext(name)]+"; charset=utf-8", content)
		return err
	})
	if err != nil {
		panic(err)
	}
	return served
}()

// text shows what someone typed as the command line does: quoted and with escapes if any of it would be invisible.
func text(typed string) string {
	if typed == "" {
		return `""`
	}
	return show.Text(typed)
}

// prose shows a sentence or a value from the database, which may quote what someone typed. Only the characters that
// would be invisible become escapes.
func prose(sentence string) string {
	var shown strings.Builder
	for _, r := range sentence {
		if r == ' ' || r == '"' {
			shown.WriteRune(r)
		} else {
			shown.WriteString(strings.Trim(show.Text(string(r)), `"`))
		}
	}
	return shown.String()
}

// number takes any integer, or a pointer to a nullable column's.
func number(n any) string {
	return show.Number(reflect.Indirect(reflect.ValueOf(n)).Int())
}

func counted(n any, one, many string) string {
	digits := number(n)
	return digits + " " + either(digits == "1", one, many)
}

func address(network netip.Prefix) string {
	return either(network.IsSingleIP(), network.Addr().String(), network.String())
}

// details puts the admin log's JSON in lines, with a changed setting as "old → new".
func details(encoded string) (lines []string) {
	var fields map[string]json.RawMessage
	if json.Unmarshal([]byte(encoded), &fields) != nil {
		return []string{encoded}
	}
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		value := string(fields[name])
		var change struct{ From, To json.RawMessage }
		if json.Unmarshal(fields[name], &change) == nil && change.From != nil && change.To != nil {
			value = string(change.From) + " → " + string(change.To)
		}
		lines = append(lines, name+": "+value)
	}
	return lines
}

// verdict is a few words, and the class that colours them.
type verdict struct{ Words, Class string }

var resultClasses = map[operate.Result]string{operate.Right: "on", operate.Breached: "warn", operate.AskedCode: "warn", operate.Failed: "bad"}

func result(attempt db.LatchAttempt) verdict {
	ended := operate.ResultOf(attempt)
	if ended == operate.Right {
		return verdict{"Succeeded", resultClasses[ended]}
	}
	return verdict{strings.ToUpper(string(ended[:1])) + string(ended[1:]), cmp.Or(resultClasses[ended], "held")}
}

// When gives a time in UTC, with as much of the date as differs from today's.
func (c *call) When(t time.Time) string {
	t, now := t.UTC(), c.User.Now.UTC()
	switch {
	case t.Year() != now.Year():
		return t.Format("2 Jan 2006, 15:04")
	case t.YearDay() != now.YearDay():
		return t.Format("2 Jan, 15:04")
	}
	return t.Format("15:04:05")
}

// draw answers with the template of this name, inside the frame unless a part was asked for.
func (c *call) draw(w http.ResponseWriter, status int, name string) {
	if c.Part {
		// The script shows only replies with this header, and so never a proxy's own sign-in page or error.
		w.Header().Set("Latch-Part", "1")
		write(w, status, c, name)
	} else {
		write(w, status, c, "top", name, "bottom")
	}
}

// message is a page for someone who has not been let in. Its button, if any, posts to "enter".
type message struct{ Title, Text, Button string }

func showMessage(w http.ResponseWriter, status int, m message) { write(w, status, m, "message") }

func write(w http.ResponseWriter, status int, data any, names ...string) {
	var body bytes.Buffer
	for _, name := range names {
		if err := templates.ExecuteTemplate(&body, name, data); err != nil {
			slog.Error("a page of the console could not be drawn", "template", name, "error", err)
			http.Error(w, "This page could not be shown.", http.StatusInternalServerError)
			return
		}
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	_, _ = body.WriteTo(w) // Only a client that has gone makes this fail.
}

// redirect keeps the address relative, which http.Redirect would not.
func redirect(w http.ResponseWriter, to string) {
	w.Header().Set("Location", to)
	w.WriteHeader(http.StatusSeeOther)
}
