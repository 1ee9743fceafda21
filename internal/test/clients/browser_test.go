package clients

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/pgtest"
	"github.com/pglatch/pglatch/internal/test/servertest"
)

// A browserApp is a running app with a package, and one account whose password is `right`.
type browserApp struct {
	// name begins the name of each screenshot. They are saved if the variable SCREENSHOTS names a folder.
	name, url string
	// signInPath serves a form with inputs of these names.
	signInPath, loginField, passwordField string
	// protectedPath shows protectedText to the account, and redirects anyone else to the sign-in page.
	protectedPath, protectedText string
	// login is what the owner types, and key is what the gate counts it under.
	login, key string
	// codes returns every code that has been mailed to the owner, oldest first.
	codes func(*testing.T) []string
	// takeOffer leads from a failed sign-in to the page that asks for a login. Nil presses "Mail me a code".
	takeOffer func(*visitor)
}

// checkInBrowser takes a thief and the owner through the app's own pages in Chromium.
func checkInBrowser(t *testing.T, db *pgtest.DB, app browserApp) {
	tab := startChromium(t)
	for _, journey := range []struct {
		name string
		run  func(*visitor, *pgtest.DB)
	}{
		{"a stolen password", (*visitor).tryStolenPassword},
		{"a new laptop", (*visitor).confirmNewLaptop},
		{"a lock", func(v *visitor, db *pgtest.DB) { lockOut(db, app.key); v.passWithCode("lock") }},
		{"a siege", func(v *visitor, db *pgtest.DB) { besiege(db); v.passWithCode("siege") }},
	} {
		t.Run(journey.name, func(t *testing.T) {
			liftLimits(db)
			// Everyone comes from one address here, so it must not become familiar.
			db.SetLoginPolicy("confirm_strangers = true, familiar_for = NULL")
			db.Exec(pgtest.Admin, "SELECT latch.forget_login($1)", app.key)
			v := &visitor{t, tab, app}
			tell(v, network.ClearBrowserCookies, cdp.Empty{})
			// A phone's width, at which no page of the package may scroll sideways.
			tell(v, emulation.SetDeviceMetricsOverride, emulation.SetDeviceMetricsOverrideParams{Width: 360, Height: 640, DeviceScaleFactor: 1})
			v.visit(app.protectedPath)
			journey.run(v, db)
		})
	}
	liftLimits(db)
}

func (v *visitor) tryStolenPassword(*pgtest.DB) {
	v.awaitCode(v.signIn)
	v.expectCodePage("stolen")
	v.submit("code", "K7QM-2XPD-9RTB")
	v.expectCodePage("wrong-code")
	v.visit(v.app.protectedPath)
	v.await("the sign-in page", `path => location.pathname === path`, v.app.signInPath)
	cookies := tell(v, network.GetCookies, network.GetCookiesParams{}).Cookies
	check.Equal(v.t, "got a device", slices.ContainsFunc(cookies, func(c *network.Cookie) bool { return c.Name == cookieName }), false)
}

func (v *visitor) confirmNewLaptop(*pgtest.DB) {
	code := v.awaitCode(v.signIn)
	v.leave(`() => location.reload()`)
	v.expectCodePage("new-laptop")
	v.submit("code", " "+strings.ToLower(code)+" ")
	v.expectArrival()

	// Back may show the spent form. Sending it again must do no harm.
	v.leave(`() => history.back()`)
	if v.has("code") {
		v.submit("code", code)
	}
	v.screenshot("after-back")
	v.visit(v.app.protectedPath)
	v.expectArrival()

	// The device cookie alone now spares the code.
	for _, cookie := range tell(v, network.GetCookies, network.GetCookiesParams{}).Cookies {
		if cookie.Name != cookieName {
			tell(v, network.DeleteCookies, network.DeleteCookiesParams{Name: cookie.Name, Domain: cookie.Domain, Path: cookie.Path})
		}
	}
	v.visit(v.app.protectedPath)
	v.signIn()
	v.expectArrival()
}

func (v *visitor) passWithCode(obstacle string) {
	v.signIn()
	v.screenshot(obstacle + "-refused")
	if v.app.takeOffer != nil {
		v.app.takeOffer(v)
	} else {
		v.press("Mail me a code")
	}
	v.screenshot(obstacle + "-request")
	code := v.awaitCode(func() { v.submit("login", v.app.login) })
	v.expectCodePage(obstacle + "-code")
	v.submit("code", code)
	v.screenshot(obstacle + "-known")
	v.signIn()
	v.expectArrival()
}

// A visitor uses Chromium's one tab. Its methods end the test on any error.
type visitor struct {
	t   *testing.T
	tab context.Context
	app browserApp
}

func startChromium(t *testing.T) context.Context {
	allocator, release := chromedp.NewExecAllocator(context.Background(), append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(pgtest.Need(t, "chromium")),
		chromedp.Flag("no-sandbox", os.Getuid() == 0),
		chromedp.Flag("disable-background-networking", true),
		chromedp.Flag("disable-component-update", true),
		chromedp.Flag("no-proxy-server", true),
		chromedp.Flag("host-resolver-rules", "MAP localhost 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
		chromedp.DisableGPU,
		chromedp.WSURLReadTimeout(browserPatience),
	)...)
	t.Cleanup(release)
	tab, closeTab := chromedp.NewContext(allocator)
	t.Cleanup(closeTab)
	check.NoError(t, chromedp.Do(tab))
	return tab
}

// browserPatience bounds one step. Only a failing test waits so long.
const browserPatience = time.Minute

func tell[P, R any](v *visitor, command cdp.Command[P, R], params P) R {
	v.t.Helper()
	ctx, cancel := context.WithTimeout(v.tab, browserPatience)
	defer cancel()
	result, err := chromedp.Run(ctx, func(ctx context.Context, _ *chromedp.Target) (R, error) { return chromedp.Call(ctx, command, params) })
	check.NoError(v.t, err)
	return result
}

// evaluate calls a JavaScript function in the page, and returns its result as text.
func (v *visitor) evaluate(function string, args ...any) (string, error) {
	encoded, err := json.Marshal(append([]any{}, args...))
	check.NoError(v.t, err)
	ctx, cancel := context.WithTimeout(v.tab, browserPatience)
	defer cancel()
	return chromedp.Run(ctx, chromedp.Evaluate[string](fmt.Sprintf("String((%s)(...%s))", function, encoded)))
}

// await calls a function in each loaded page until it returns something truthy.
func (v *visitor) await(what, function string, args ...any) {
	v.t.Helper()
	for deadline := time.Now().Add(browserPatience); ; time.Sleep(20 * time.Millisecond) {
		done, err := v.evaluate(`(...args) => document.readyState === "complete" && !!(`+function+`)(...args)`, args...)
		if done == "true" {
			return
		}
		if time.Now().After(deadline) {
			shown, _ := v.evaluate(`() => location.href + "\n" + document.body.innerText`)
			v.t.Fatalf("gave up waiting for %s (last error: %v) at %.2000s", what, err, shown)
		}
	}
}

// leave calls a function that starts a navigation, and waits for the next page.
func (v *visitor) leave(function string, args ...any) {
	v.t.Helper()
	mark := time.Now().String()
	_, err := v.evaluate(`(mark, ...args) => { window.left = mark; setTimeout(`+function+`, 0, ...args) }`, append([]any{mark}, args...)...)
	check.NoError(v.t, err)
	v.await("the next page", `mark => window.left !== mark`, mark)
}

func (v *visitor) visit(path string) {
	v.t.Helper()
	v.leave(`address => location.assign(address)`, v.app.url+path)
}

func (v *visitor) press(text string) {
	v.t.Helper()
	const find = `text => [...document.querySelectorAll("a, button, input[type=submit]")].find(
		each => each.checkVisibility() && (each.innerText || each.value).trim() === text)`
	v.await("a link or button that reads "+text, find, text)
	v.leave(`text => (`+find+`)(text).click()`, text)
}

const findInput = `name => [...document.getElementsByName(name)].find(each => each.checkVisibility())`

func (v *visitor) has(input string) bool {
	found, err := v.evaluate(`name => !!(`+findInput+`)(name)`, input)
	check.NoError(v.t, err)
	return found == "true"
}

func (v *visitor) fill(input, value string) {
	v.t.Helper()
	v.await("the input "+input, `(name, value) => { const input = (`+findInput+`)(name); return input && (input.value = value) }`, input, value)
}

// submit fills an input, and presses the button that Enter would.
func (v *visitor) submit(input, value string) {
	v.t.Helper()
	v.fill(input, value)
	v.leave(`name => [...(`+findInput+`)(name).form.elements].find(each => each.type === "submit").click()`, input)
}

func (v *visitor) signIn() {
	v.t.Helper()
	v.fill(v.app.loginField, v.app.login)
	v.submit(v.app.passwordField, right)
}

// awaitCode returns the code that is mailed because of do.
func (v *visitor) awaitCode(do func()) string {
	v.t.Helper()
	before := len(v.app.codes(v.t))
	do()
	servertest.Eventually(v.t, "a mailed code", func() bool { return len(v.app.codes(v.t)) > before })
	return v.app.codes(v.t)[before]
}

func (v *visitor) expectCodePage(screenshot string) {
	v.t.Helper()
	v.await("the page for a code", `() => document.querySelector("input[name=code][autocomplete=one-time-code]")`)
	v.screenshot(screenshot)
	v.await("a page that fits", `() => document.documentElement.scrollWidth <= innerWidth`)
	v.await("a page without the password", `password => !document.documentElement.outerHTML.includes(password)`, right)
}

func (v *visitor) expectArrival() {
	v.t.Helper()
	v.await("the protected page", `(path, text) => location.pathname + location.search === path && document.body.innerText.includes(text)`,
		v.app.protectedPath, v.app.protectedText)
}

func (v *visitor) screenshot(name string) {
	if folder := os.Getenv("SCREENSHOTS"); folder != "" {
		image := tell(v, page.CaptureScreenshot, page.CaptureScreenshotParams{}).Data
		check.NoError(v.t, os.WriteFile(filepath.Join(folder, v.app.name+"-"+name+".png"), image, 0o600))
	}
}
