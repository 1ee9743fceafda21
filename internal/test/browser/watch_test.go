package browser

import (
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/pglatch/pglatch/internal/test/servertest"
)

// Without this, a change in how Chromium reports them would let every other test pass in silence.
func TestAPagesFaultsAreNoticed(t *testing.T) {
	t.Parallel()
	home, unlisted := otherOrigin(t), otherOrigin(t)
	b := newBrowser(t, home)
	b.visit("/")
	run(b, script[chromedp.Void](b, `async unlisted => {
		const add = (tag, properties) => document.head.append(Object.assign(document.createElement(tag), properties));
		await fetch(unlisted, {mode: "no-cors"});
		add("script", {text: "throw new Error('on purpose')"});
		add("meta", {httpEquiv: "Content-Security-Policy", content: "script-src 'none'"});
		add("script", {text: "0"});
	}`, unlisted))
	var faults string
	for _, kind := range []string{"request to another origin", "script error", "security error"} {
		servertest.Eventually(t, kind, func() bool {
			faults += strings.Join(b.takeFaults(), "\n")
			return strings.Contains(faults, kind)
		})
	}
}
