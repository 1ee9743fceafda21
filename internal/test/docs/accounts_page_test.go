package docs

import (
	"regexp"
	"slices"
	"strings"
	"testing"
)

func TestAccountsPageNamesOnlyFunctionsThatExist(t *testing.T) {
	t.Parallel()
	page := readPage(t, "../../../docs/accounts.md")

	// On this page, a name with an underscore is a function or a role.
	functions := functionsOf(t, ".")
	for _, name := range regexp.MustCompile("`([a-z]+_[a-z_]+)`").FindAllStringSubmatch(page, -1) {
		if !slices.Contains(functions, name[1]) && !strings.HasPrefix(name[1], "latch_") {
			t.Errorf("the page names %s, which is no function", name[1])
		}
	}
}
