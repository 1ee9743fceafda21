package browser

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/cdproto/webauthn"
	"github.com/chromedp/chromedp"

	"github.com/pglatch/pglatch/internal/test/pgtest"
)

// patience bounds one step. Only a failing test waits so long.
const patience = time.Minute

// browser is one Chromium with a fresh profile and one tab. Its methods end the test on any error.
type browser struct {
	t   *testing.T
	tab context.Context
	// origins are all that its pages may send a request to. The first is Latch's.
	origins []string

	mutex  sync.Mutex
	faults []string
	// posted holds the path of each POST.
	posted []string
	// requests counts those of every method.
	requests atomic.Int64
}

func newBrowser(t *testing.T, origins ...string) *browser {
	t.Helper()
	b := &browser{t: t, origins: origins}
	allocator, release := chromedp.NewExecAllocator(context.Background(), append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(pgtest.Need(t, "chromium")),
		chromedp.Flag("no-sandbox", os.Getuid() == 0),
		chromedp.Flag("disable-background-networking", true),
		chromedp.Flag("disable-component-update", true),
		chromedp.Flag("no-proxy-server", true),
		chromedp.Flag("host-resolver-rules", "MAP localhost 127.0.0.1, MAP *.example.test 127.0.0.1, MAP * ~NOTFOUND"),
		chromedp.Flag("ignore-certificate-errors", true), // The tests' proxies on loopback have throwaway certificates.
		chromedp.Flag("ignore-certificate-errors-spki-list", proxyKeyHash(t)),
		// Automated Chromium has the back/forward cache off unless asked, and people's browsers have it on.
		chromedp.Flag("enable-features", "NetworkService,NetworkServiceInProcess,BackForwardCache,CacheControlNoStoreEnterBackForwardCache:level/restore-unless-cookie-change"),
		chromedp.DisableGPU,
		chromedp.WSURLReadTimeout(patience),
	)...)
	t.Cleanup(release)
	tab, closeTab := chromedp.NewContext(allocator, chromedp.WithListener(b.watch))
	t.Cleanup(closeTab)
	b.tab = tab
	if err := chromedp.Do(tab); err != nil {
		t.Fatalf("start Chromium: %v", err)
	}
	b.delayReplies(usualLatency)
	t.Cleanup(func() {
		for _, fault := range b.takeFaults() {
			t.Error(fault)
		}
	})
	return b
}

func (b *browser) watch(event any) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	switch event := event.(type) {
	case *runtime.EventExceptionThrown:
		b.faults = append(b.faults, "script error: "+(&chromedp.ExceptionError{ExceptionDetails: event.ExceptionDetails}).Error())
	case *log.EventEntryAdded:
		// The network's errors include every 4xx, which tests provoke.
		if entry := event.Entry; entry.Level == log.EntryLevelError && entry.Source != log.EntrySourceNetwork {
			b.faults = append(b.faults, fmt.Sprintf("%s error: %s", entry.Source, entry.Text))
		}
	case *network.EventRequestWillBeSent:
		b.requests.Add(1)
		target, err := url.Parse(event.Request.URL)
		if err != nil || target.Scheme != "data" && !slices.Contains(b.origins, target.Scheme+"://"+target.Host) {
			b.faults = append(b.faults, "request to another origin: "+event.Request.URL)
		} else if event.Request.Method == http.MethodPost {
			b.posted = append(b.posted, target.Path)
		}
	}
}

func (b *browser) takeFaults() []string {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	faults := b.faults
	b.faults = nil
	return faults
}

func (b *browser) posts() []string {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	return slices.Clone(b.posted)
}

func try[T any](b *browser, action chromedp.Action[T]) (T, error) {
	ctx, cancel := context.WithTimeout(b.tab, patience)
	defer cancel()
	return chromedp.Run(ctx, action)
}

func run[T any](b *browser, action chromedp.Action[T]) T {
	b.t.Helper()
	result, err := try(b, action)
	if err != nil {
		b.t.Fatal(err)
	}
	return result
}

func send[P, R any](b *browser, command cdp.Command[P, R], params P) R {
	b.t.Helper()
	return run(b, func(ctx context.Context, _ *chromedp.Target) (R, error) { return chromedp.Call(ctx, command, params) })
}

// script calls a JavaScript function in the page, and awaits its result.
func script[T any](b *browser, function string, args ...any) chromedp.Action[T] {
	b.t.Helper()
	encoded, err := json.Marshal(append([]any{}, args...))
	if err != nil {
		b.t.Fatal(err)
	}
	return chromedp.Evaluate[T](fmt.Sprintf("(%s)(...%s)", function, encoded), chromedp.EvalAwaitPromise)
}

func (b *browser) cookie(name string) string {
	b.t.Helper()
	for _, cookie := range send(b, network.GetCookies, network.GetCookiesParams{URLs: b.origins[:1]}).Cookies {
		if cookie.Name == name {
			return cookie.Value
		}
	}
	return ""
}

// authenticator holds passkeys, and answers every request at once until told otherwise.
type authenticator struct {
	browser *browser
	id      webauthn.AuthenticatorID
}

func (b *browser) addAuthenticator(transport webauthn.AuthenticatorTransport) authenticator {
	b.t.Helper()
	send(b, webauthn.Enable, webauthn.EnableParams{})
	added := send(b, webauthn.AddVirtualAuthenticator, webauthn.AddVirtualAuthenticatorParams{
		Options: &webauthn.VirtualAuthenticatorOptions{
			Protocol: webauthn.AuthenticatorProtocolCtap2, Transport: transport,
			HasResidentKey: true, HasUserVerification: true, IsUserVerified: true, AutomaticPresenceSimulation: true,
		},
	})
	return authenticator{b, added.AuthenticatorID}
}

func (a authenticator) verifiesUser(verifies bool) {
	a.browser.t.Helper()
	send(a.browser, webauthn.SetResponseOverrideBits, webauthn.SetResponseOverrideBitsParams{AuthenticatorID: a.id, IsBadUV: new(!verifies)})
}

// ignoreAutofill plays a person who picks no passkey from autofill, until the result is called. Left alone, the virtual
// authenticator picks one as soon as a page offers. So the offer is held here and, as in a browser, blocks any other
// request until the page withdraws it.
func (b *browser) ignoreAutofill() (stop func()) {
	b.t.Helper()
	added := send(b, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: `{
		const get = navigator.credentials.get.bind(navigator.credentials);
		navigator.credentials.get = options => {
			if (window.autofillOffer?.aborted === false) throw new DOMException("A request is pending.", "OperationError");
			if (options.mediation !== "conditional") return get(options);
			const signal = window.autofillOffer = options.signal;
			return new Promise((_, reject) => signal.addEventListener("abort", () => reject(signal.reason)));
		};
	}`})
	return func() {
		send(b, page.RemoveScriptToEvaluateOnNewDocument, page.RemoveScriptToEvaluateOnNewDocumentParams(added))
	}
}
