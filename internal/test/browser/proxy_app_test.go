package browser

import (
	"crypto/sha1"
	"encoding/base64"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"

	"github.com/pglatch/pglatch/internal/test/check"
)

const appCaching = "max-age=3600"

// realApp adds to echo what apps commonly do: a WebSocket, pages that may be cached, CORS, and errors of their own.
func realApp(w http.ResponseWriter, r *http.Request) {
	switch r.URL.Path {
	case "/socket":
		greetOverWebSocket(w, r)
	case "/page":
		w.Header().Set("Cache-Control", appCaching)
		fmt.Fprint(w, "<!doctype html><title>App</title><p>A private page")
	case "/api":
		w.Header().Set("Access-Control-Allow-Origin", r.Header.Get("Origin"))
		w.Header().Set("Access-Control-Allow-Credentials", "true")
	case "/headers":
		_ = r.Header.Write(w)
	case "/broken":
		http.Error(w, "the app's own error", http.StatusInternalServerError)
	default:
		echo(w, r)
	}
}

// greetOverWebSocket sends one message, the user's id.
func greetOverWebSocket(w http.ResponseWriter, r *http.Request) {
	if r.Header.Get("Upgrade") != "websocket" || !strings.EqualFold(r.Header.Get("Connection"), "upgrade") {
		return
	}
	connection, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	defer connection.Close()
	accept := sha1.Sum([]byte(r.Header.Get("Sec-WebSocket-Key") + "258EAFA5-E914-47DA-95CA-C5AB0DC85B11"))
	fmt.Fprintf(connection, "HTTP/1.1 101 Switching Protocols\r\nUpgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Accept: %s\r\n\r\n",
		base64.StdEncoding.EncodeToString(accept[:]))
	// The browser's first frame shows that the connection carries both ways.
	if _, err := buffered.ReadByte(); err == nil {
		user := r.Header.Get("Remote-User")
		fmt.Fprintf(connection, "\x81%c%s", len(user), user)
		_, _ = buffered.ReadString(0x88) // Wait for the frame that closes.
	}
}

func TestAnAppsPagesAndScriptsWorkBehindAProxyUntilSignOut(t *testing.T) {
	for _, p := range proxies {
		t.Run(p.program, func(t *testing.T) {
			g := p.guard(t, appHost, withCookieDomain)
			b := newBrowser(t, g.Origin, g.app, g.caller)
			socket := func() string {
				return run(b, script[string](b, `address => new Promise(resolve => {
					const socket = new WebSocket(address);
					socket.onopen = () => socket.send("hello");
					socket.onmessage = event => { resolve(event.data); socket.close() };
					socket.onerror = () => resolve("refused");
				})`, strings.Replace(g.app, "https", "wss", 1)+"/socket"))
			}
			// From another origin, this method and header need a preflight.
			put := func() int {
				return run(b, script[int](b, `async address =>
					(await fetch(address, {method: "PUT", headers: {"X-Token": "1"}, credentials: "include"})).status`, g.app+"/api"))
			}

			b.visit(g.app + "/page")
			b.signIn(password)
			b.see("A private page")
			// Reloaded tabs are no loop, even when they outnumber a loop's rounds. One tab stands for them all.
			for range 7 {
				// Without this cookie, the reload goes by way of the sign-in page.
				send(b, network.DeleteCookies, network.DeleteCookiesParams{Name: "__Secure-latch_auth", Domain: ".example.test"})
				b.reload()
				b.see("A private page")
			}
			check.Equal(t, "the WebSocket's user", socket(), g.account)
			b.visit(g.caller)
			check.Equal(t, "another origin's call", put(), 200)

			b.visit(g.app + "/page")
			b.visit("/sign-out")
			b.press("Sign out")
			b.see("You are signed out")
			b.leave("Back", func() { run(b, script[chromedp.Void](b, `() => history.go(-2)`)) })
			b.see("Forgot your password?")
			check.Equal(t, "where Back led", await[string](b, "a return", `() => new URLSearchParams(location.search).get("return")`), g.app+"/page")

			b.visit(g.caller)
			check.Equal(t, "a call after sign-out", put(), 401)
			check.Equal(t, "a WebSocket after sign-out", socket(), "refused")
		})
	}
}

func TestBothProxiesTreatAnAppsRequestsAlike(t *testing.T) {
	for _, p := range proxies {
		t.Run(p.program, func(t *testing.T) {
			g := p.guard(t, appHost, withCookieDomain)
			person := g.Browser()
			person.Login(owner, password).Expect(200, "")
			signedIn := func(path string, more http.Header) (*http.Response, string) {
				header := http.Header{"Cookie": {"__Secure-latch_auth=" + person.Cookie("__Secure-latch_auth")}}
				maps.Copy(header, more)
				return g.askAt(g.app+path, "GET", "", header)
			}

			_, got := signedIn("/headers", http.Header{
				"X-Forwarded-For": {"forged"}, "X-Forwarded-Host": {"forged"}, "X-Forwarded-Proto": {"forged"}, "X-Forwarded_For": {"forged"},
				"X-Real-Ip": {"forged"}, "Forwarded": {"for=forged"}, "Connection": {"Upgrade"}, "Upgrade": {"forged"},
			})
			check.Equal(t, "a client's own word in "+got, strings.Contains(got, "forged"), false)
			for _, line := range []string{"For: 127.0.0.1", "Proto: https", "Host: " + strings.TrimPrefix(g.app, "https://")} {
				check.Equal(t, line+" in "+got, strings.Contains(got, "X-Forwarded-"+line+"\r\n"), true)
			}

			for destination, kept := range map[string]bool{"document": false, "empty": false, "": false, "script": true, "image": true} {
				response, _ := signedIn("/page", http.Header{"Sec-Fetch-Dest": {destination}})
				caching := response.Header.Values("Cache-Control")
				check.Equal(t, "no-store for "+destination, slices.Contains(caching, "no-store"), !kept)
				check.Equal(t, "the app's own caching", slices.Contains(caching, appCaching), true)
			}

			response, _ := g.ask("POST", "{}", http.Header{"Sec-Fetch-Mode": {"cors"}})
			check.Equal(t, "a signed-out script's status", response.StatusCode, 401)
			check.Equal(t, "its way on", response.Header.Get("Location"), g.signInPage())
			for origin, status := range map[string]int{g.caller: 204, "https://other.test": 401} {
				allowed := map[string]string{g.caller: g.caller}[origin]
				response, got = g.ask("OPTIONS", "", http.Header{"Origin": {origin}, "Access-Control-Request-Method": {"PUT"}})
				check.Equal(t, "a preflight from "+origin, response.StatusCode, status)
				check.Equal(t, "the origin that it allows", response.Header.Get("Access-Control-Allow-Origin"), allowed)
				check.Equal(t, "it reached the app", strings.Contains(got, "user="), false)
			}
			response, _ = g.ask("OPTIONS", "", http.Header{"Origin": {g.caller}, "Sec-Fetch-Mode": {"cors"}})
			check.Equal(t, "an OPTIONS that is no preflight", response.StatusCode, 401)

			response, got = signedIn("/broken", nil)
			check.Equal(t, "an error of the app's", fmt.Sprint(response.StatusCode, " ", got), "500 the app's own error\n")
			g.backend.Close()
			response, _ = signedIn("/page", nil)
			check.Equal(t, "the status while the app is down", response.StatusCode, 502)

			g.Stop()
			for _, address := range []string{g.app + "/report.pdf", g.Origin + "/sign-in"} {
				response, got = g.askAt(address, "GET", "", http.Header{"Cookie": {"__Secure-latch_auth=" + person.Cookie("__Secure-latch_auth")}})
				check.Equal(t, "the status while Latch is down", response.StatusCode, 503)
				check.Equal(t, "the explanation", strings.TrimSpace(got), "Signing in is unavailable. Try again shortly.")
				check.Equal(t, "it is text", strings.HasPrefix(response.Header.Get("Content-Type"), "text/plain"), true)
				check.Equal(t, "Retry-After", response.Header.Get("Retry-After"), "5")
			}
		})
	}
}
