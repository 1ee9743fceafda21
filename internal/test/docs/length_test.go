package docs

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/pglatch/pglatch/internal/test/check"
)

func TestTheManualStaysShort(t *testing.T) {
	t.Parallel()
	const mostWords = 15_000
	pages, err := filepath.Glob("../../../docs/*.md")
	check.NoError(t, err)
	words := 0
	for _, page := range append(pages, "../../../README.md", "../../../docs/examples/README.md") {
		words += len(strings.Fields(readPage(t, page)))
	}
	if words >= mostWords {
		t.Errorf("the manual has %d words, and must stay under %d", words, mostWords)
	}
}
