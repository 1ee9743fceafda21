package dev

import (
	_ "embed"
	"io"
	"path/filepath"
	"strings"
	"text/template"
)

//go:embed greeting.txt
var greetingText string

var greeting = template.Must(template.New("greeting").Parse(greetingText))

// Greet tells a newcomer what to paste. The stranger's sign-in goes to address, where the server listens, and so stays
// on loopback whatever the origin is. console is the console's link, or empty.
func (e *Environment) Greet(w io.Writer, origin, address, console string, demo Demo) error {
	psql := `psql "$DATABASE_URL"`
	if e.private != nil {
		psql = "psql " + shellWord(e.OwnerURL)
	}
	cookies, err := filepath.Abs(filepath.Join(e.Dir, "cookies"))
	if err != nil {
		return err
	}
	return greeting.Execute(w, struct {
		Demo
		Origin, Address, Console, Psql, Cookies string
		NewSiteLimit                            int
	}{demo, origin, address, console, psql, shellWord(cookies), newSiteLimit})
}

func shellWord(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }
