package browser

import (
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"
)

const (
	usualLatency = 50 * time.Millisecond
	// latency is long enough for a second click to come before the first one's reply.
	latency = 250 * time.Millisecond
)

func (b *browser) slowNetwork() { b.delayReplies(latency) }

// delayReplies holds back every reply from now on. Assets are spared, since they would only make the tests longer.
func (b *browser) delayReplies(by time.Duration) {
	b.t.Helper()
	send(b, network.EmulateNetworkConditionsByRule, network.EmulateNetworkConditionsByRuleParams{
		MatchedNetworkConditions: []*network.Conditions{
			{URLPattern: "*://*:*/*assets/*", DownloadThroughput: -1, UploadThroughput: -1},
			{Latency: float64(by.Milliseconds()), DownloadThroughput: -1, UploadThroughput: -1},
		},
	})
}

// withoutJavaScript turns off the pages' scripts. The test's own still run, though without timers.
func (b *browser) withoutJavaScript() {
	b.t.Helper()
	send(b, emulation.SetScriptExecutionDisabled, emulation.SetScriptExecutionDisabledParams{Value: true})
}

// leave does something that leads to another page, and waits for that page.
func (b *browser) leave(what string, action func()) {
	b.t.Helper()
	left := await[float64](b, "a page", `() => performance.timeOrigin`)
	action()
	await[bool](b, "the page after "+what, `left => performance.timeOrigin !== left`, left)
}

func (b *browser) back() {
	b.t.Helper()
	b.leave("Back", func() { run(b, script[chromedp.Void](b, `() => history.back()`)) })
}

func (b *browser) reload() {
	b.t.Helper()
	b.leave("a reload", func() { run(b, script[chromedp.Void](b, `() => location.reload()`)) })
}

// doublePress clicks a button again once the server has the first click's form, and before its reply has arrived.
func (b *browser) doublePress(text string) {
	b.t.Helper()
	b.leave(text, func() {
		b.slowNetwork()
		x, y := b.find("button", text)
		run(b, chromedp.MouseClickXY(x, y))
		time.Sleep(latency / 2)
		run(b, chromedp.MouseClickXY(x, y))
	})
	b.delayReplies(usualLatency)
}
