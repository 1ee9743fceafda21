package browser

import (
	"strings"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
)

// visit loads a whole address, or a path of Latch's.
func (b *browser) visit(address string) {
	b.t.Helper()
	if strings.HasPrefix(address, "/") {
		address = b.origins[0] + address
	}
	run(b, chromedp.Navigate(address))
}

// await calls a function in each loaded page until it returns something truthy. A call that a navigation interrupts
// is made again.
func await[T any](b *browser, what, function string, args ...any) T {
	b.t.Helper()
	poll := script[*T](b, `(...args) => document.readyState === "complete" && (`+function+`)(...args) || null`, args...)
	tick := time.NewTicker(20 * time.Millisecond)
	defer tick.Stop()
	for deadline := time.Now().Add(patience); ; <-tick.C {
		found, err := try(b, poll)
		if err == nil && found != nil {
			return *found
		}
		if time.Now().After(deadline) {
			page, _ := try(b, script[string](b, `() => location.href + "\n" + document.body.innerText`))
			b.t.Fatalf("gave up waiting for %s (last error: %v) at %s", what, err, page)
		}
	}
}

func (b *browser) see(text string) {
	b.t.Helper()
	await[bool](b, "the text "+text, `text => document.body.innerText.includes(text)`, text)
}

func (b *browser) arriveAt(address string) {
	b.t.Helper()
	await[bool](b, "the address "+address, `address => location.href === new URL(address, location).href`, address)
}

// click uses the mouse, so it misses an element that something else covers.
func (b *browser) click(selector, text string) {
	b.t.Helper()
	run(b, chromedp.MouseClickXY(b.find(selector, text)))
}

// find scrolls to an element, and returns its middle.
func (b *browser) find(selector, text string) (x, y float64) {
	b.t.Helper()
	middle := await[[2]float64](b, "exactly one "+selector+" that reads "+text, `(selector, text) => {
		const found = [...document.querySelectorAll(selector)].filter(
			element => element.checkVisibility() && !element.disabled && element.innerText.trim() === text);
		if (found.length !== 1) return null;
		const target = found[0].control ?? found[0];
		target.scrollIntoView({block: "center", behavior: "instant"});
		const box = target.getClientRects()[0];
		return [box.x + box.width / 2, box.y + box.height / 2];
	}`, selector, text)
	return middle[0], middle[1]
}

// fill types over whatever the field with this label holds.
func (b *browser) fill(label, value string) {
	b.t.Helper()
	b.click("label", label)
	run(b, script[chromedp.Void](b, `() => document.activeElement.select()`))
	send(b, input.InsertText, input.InsertTextParams{Text: value})
}

// press clicks a button or link, and waits for the page that it leads to.
func (b *browser) press(text string) {
	b.t.Helper()
	b.leave(text, func() { b.click("button, a", text) })
}

func (b *browser) read(selector string) string {
	b.t.Helper()
	return await[string](b, selector, `selector => document.querySelector(selector)?.innerText`, selector)
}
