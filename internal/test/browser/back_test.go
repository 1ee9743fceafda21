package browser

import "testing"

// Without this, the tests of Back would pass in a browser that simply loads each page again.
func TestTheBackForwardCacheIsOn(t *testing.T) {
	t.Parallel()
	b := newBrowser(t, otherOrigin(t))
	b.slowNetwork()
	b.visit("/first")
	await[bool](b, "a mark", `() => window.mark = true`)
	b.visit("/second")
	b.back()
	await[bool](b, "the same page", `() => window.mark`)
}
