package mail

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/net/html"

	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/mailtest"
)

// readHTML returns where a message's anchors lead, and the words outside them.
func readHTML(t *testing.T, message mailtest.Message) (targets []string, words string) {
	t.Helper()
	document, err := html.Parse(strings.NewReader(message.HTML))
	check.NoError(t, err)
	for node := range document.Descendants() {
		if node.Type == html.TextNode && node.Parent.Data != "a" {
			words += node.Data
		}
		for _, attribute := range node.Attr {
			if attribute.Key == "href" {
				targets = append(targets, attribute.Val)
			}
		}
	}
	return slices.Compact(targets), words
}

func TestEveryAddressInEveryKindIsAnAnchor(t *testing.T) {
	address := regexp.MustCompile(`https://\S*[^\s.]`)
	for _, kind := range Kinds() {
		inbox, sent := mailtest.Dir(t), letter(kind)
		sent.SignInCount = 1
		check.NoError(t, open(t, Options{Dir: inbox.Path}).Send(t.Context(), sent))
		got := inbox.Await(sent.To, 1)
		targets, words := readHTML(t, got)
		if want := slices.Compact(address.FindAllString(got.Text, -1)); !slices.Equal(targets, want) || strings.Contains(words, "://") {
			t.Errorf("%s: anchors %q, want %q, in %s", kind, targets, want, got.HTML)
		}
	}
}

func TestMarkupAndOtherAddressesInANameStayText(t *testing.T) {
	const name = `<a href="https://other.test">A & B</a>`
	inbox, sent := mailtest.Dir(t), letter("email_changed")
	check.NoError(t, open(t, Options{Dir: inbox.Path, SiteName: name}).Send(t.Context(), sent))
	if targets, words := readHTML(t, inbox.Await(sent.To, 1)); len(targets) > 0 || !strings.Contains(words, name) {
		t.Errorf("anchors %q in %s", targets, words)
	}
}
