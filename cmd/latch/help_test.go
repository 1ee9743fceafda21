package main

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/alecthomas/kong"

	"github.com/pglatch/pglatch/internal/test/check"
)

// The manual only lists the commands, and sends the reader to --help for the rest.
func TestEveryCommandIsListedAndItsHelpNamesWhoMayRunIt(t *testing.T) {
	t.Parallel()
	page, err := os.ReadFile("../../docs/operations.md")
	check.NoError(t, err)
	parser, err := kong.New(&commands{}, kong.Vars{"version": ""})
	check.NoError(t, err)
	role := regexp.MustCompile(`latch_(server|monitor|support|admin)|\bown(s|er)\b`)
	for _, command := range parser.Model.Leaves(true) {
		if !role.MatchString(command.Detail) {
			t.Errorf("the help of %s names no role", command.Path())
		}
		if !strings.Contains(string(page), command.Name+"`") {
			t.Errorf("docs/operations.md does not list %s", command.Path())
		}
	}
}
