package docs

import (
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

var (
	codeBlock = regexp.MustCompile("(?ms)^```.*?^```$")
	heading   = regexp.MustCompile(`(?m)^#+ (.+)$`)
	link      = regexp.MustCompile(`(?m)(?:\]\(|\b(?:src|href)="|^\[[^\]]+\]: )([^)"\s]+)`)
	notInSlug = regexp.MustCompile(`[^\pL\pN _-]`)
)

func TestEveryLinkResolves(t *testing.T) {
	t.Parallel()
	root := os.DirFS("../../..")
	pages, err := fs.Glob(root, "db/clients/*/README.md")
	if err != nil {
		t.Fatal(err)
	}
	pages = append(pages, "README.md")
	err = fs.WalkDir(root, "docs", func(name string, _ fs.DirEntry, err error) error {
		if path.Base(name) == "node_modules" {
			return fs.SkipDir
		}
		if path.Ext(name) == ".md" {
			pages = append(pages, name)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	for _, page := range pages {
		for _, target := range brokenLinks(t, root, page) {
			t.Errorf("%s: the link to %s is broken", page, target)
		}
	}
}

func TestOnlyBrokenLinksAreReported(t *testing.T) {
	t.Parallel()
	root := fstest.MapFS{
		"README.md": {Data: []byte("# Bob's `page`\n## Twice\n## Twice\n```sh\n# comment [a](code.md)\n```\n")},
		"docs/a.md": {Data: []byte(`# Here
[a](#here) [b](../README.md#bobs-page) [c](../README.md#twice-1) [d](https://example.com/x) [e](../docs)
[f](#gone) [g](../README.md#comment) [h](README.md) <img src="gone.png">`)},
	}
	want := []string{"#gone", "../README.md#comment", "README.md", "gone.png"}
	if got := append(brokenLinks(t, root, "README.md"), brokenLinks(t, root, "docs/a.md")...); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func brokenLinks(t *testing.T, root fs.FS, page string) (broken []string) {
	t.Helper()
	for _, match := range link.FindAllStringSubmatch(prose(t, root, page), -1) {
		target, err := url.Parse(match[1])
		if err != nil {
			t.Fatalf("%s: %v", page, err)
		}
		if target.IsAbs() {
			continue
		}
		file := page
		if target.Path != "" {
			file = path.Join(path.Dir(page), target.Path)
		}
		if _, err := fs.Stat(root, file); err != nil || target.Fragment != "" && !anchors(prose(t, root, file))[target.Fragment] {
			broken = append(broken, match[1])
		}
	}
	return broken
}

// prose is a page without its code blocks.
func prose(t *testing.T, root fs.FS, page string) string {
	t.Helper()
	text, err := fs.ReadFile(root, page)
	if err != nil {
		t.Fatal(err)
	}
	return codeBlock.ReplaceAllString(string(text), "")
}

// anchors names a page's headings as GitHub does.
func anchors(page string) map[string]bool {
	found := map[string]bool{}
	for _, match := range heading.FindAllStringSubmatch(page, -1) {
		slug := strings.ReplaceAll(notInSlug.ReplaceAllString(strings.ToLower(match[1]), ""), " ", "-")
		anchor := slug
		for n := 1; found[anchor]; n++ {
			anchor = fmt.Sprintf("%s-%d", slug, n)
		}
		found[anchor] = true
	}
	return found
}
