package web

import (
	"net/http"
	"net/http/httptest"
	"net/url"
	"testing"
)

const app = "https://app.x.test"

func edgeAllowing(origins ...string) *Edge {
	return &Edge{origin: &url.URL{Scheme: "https", Host: "login.x.test"}, allowed: origins}
}

func TestReturnAddressStaysOnKnownOrigins(t *testing.T) {
	e := edgeAllowing(app)
	for asked, want := range map[string]string{
		"/account?tab=1#pin":  "https://login.x.test/account?tab=1#pin",
		app + "/cart":         app + "/cart",
		"//app.x.test/cart":   app + "/cart",
		"HTTPS://APP.x.test/": "https://APP.x.test/",
		"/.//elsewhere.test":  "https://login.x.test//elsewhere.test",
	} {
		if got := e.ReturnAddress(asked); got != want {
			t.Errorf("%q: got %q, want %q", asked, got, want)
		}
	}
	for _, asked := range []string{
		"", "https://elsewhere.test", "//elsewhere.test", `/\elsewhere.test`, "/\t/elsewhere.test", "https:elsewhere.test",
		"https:///elsewhere.test", "http://app.x.test", app + ":8443", app + ".elsewhere.test", app + "@elsewhere.test",
		"https://bob@app.x.test", "javascript:alert(1)", "javascript://app.x.test/%0aalert(1)", "/a\r\nSet-Cookie: a=b",
		"https://logİn.x.test/",
	} {
		if got := e.ReturnAddress(asked); got != "" {
			t.Errorf("%q: got %q, want none", asked, got)
		}
	}
}

func TestShareAnswersOnlyAllowedOrigins(t *testing.T) {
	route := http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusAccepted) })
	type answer struct {
		status                             int
		origin, credentials, headers, vary string
	}
	for _, c := range []struct {
		edge           *Edge
		method, origin string
		want           answer
	}{
		{edgeAllowing(app), "POST", app, answer{202, app, "true", "", "Origin"}},
		{edgeAllowing(app), "OPTIONS", app, answer{204, app, "true", "Authorization, Content-Type", "Origin"}},
		{edgeAllowing(app), "OPTIONS", app + ".elsewhere.test", answer{status: 202, vary: "Origin"}},
		{edgeAllowing(app), "POST", "null", answer{status: 202, vary: "Origin"}},
		{edgeAllowing(app), "GET", "", answer{status: 202, vary: "Origin"}},
		{edgeAllowing(), "OPTIONS", app, answer{status: 202}},
	} {
		request, reply := httptest.NewRequestWithContext(t.Context(), c.method, "/token", nil), httptest.NewRecorder()
		request.Header.Set("Origin", c.origin)
		c.edge.Share(route).ServeHTTP(reply, request)
		header := reply.Header().Get
		got := answer{
			reply.Code, header("Access-Control-Allow-Origin"), header("Access-Control-Allow-Credentials"),
			header("Access-Control-Allow-Headers"), header("Vary"),
		}
		if got != c.want {
			t.Errorf("%s from %q: got %+v, want %+v", c.method, c.origin, got, c.want)
		}
	}
}
