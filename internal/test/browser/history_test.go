package browser

import (
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"

	"github.com/pglatch/pglatch/internal/test/servertest"
)

const usualLatency = 50 * time.Millisecond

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

// doublePress clicks a button again once the first click has sent a request. The reply is held back until then, or a
// slow second click would land on the next page.
func (b *browser) doublePress(text string) {
	b.t.Helper()
	b.leave(text, func() {
		x, y := b.find("button", text)
		before := b.requests.Load()
		b.delayReplies(patience)
		run(b, chromedp.MouseClickXY(x, y))
		servertest.Eventually(b.t, "the form of "+text, func() bool { return b.requests.Load() > before })
		run(b, chromedp.MouseClickXY(x, y))
		b.delayReplies(usualLatency)
	})
}
