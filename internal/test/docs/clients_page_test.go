package docs

import (
	"path"
	"regexp"
	"strings"
	"testing"
)

// The tests in package clients put each README's lines into a fresh app, so lines that equal those are known to work.
func TestLinesToAdoptAreThoseOfThePackages(t *testing.T) {
	t.Parallel()
	const root, mostLines = "../../..", 5
	for _, c := range []struct{ page, language, client string }{
		{"README.md", "python", "python"},
		{"docs/clients.md", "python", "python"},
		{"docs/clients.md", "js", "node"},
		{"docs/clients.md", "ruby", "ruby"},
	} {
		readme := path.Join("db/clients", c.client, "README.md")
		fenced := regexp.MustCompile("(?ms)^```" + c.language + "\n(.*?)^```$")
		blocks := fenced.FindAllStringSubmatch(readPage(t, path.Join(root, c.page)), -1)
		if len(blocks) == 0 {
			t.Errorf("%s has no %s block", c.page, c.language)
		}
		for _, block := range blocks {
			if !strings.Contains(readPage(t, path.Join(root, readme)), block[0]) {
				t.Errorf("%s shows a block that %s lacks:\n%s", c.page, readme, block[0])
			}
			if lines := strings.Count(block[1], "\n"); lines > mostLines {
				t.Errorf("%s takes %d lines to adopt:\n%s", c.page, lines, block[0])
			}
		}
	}
}
