package servertest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

// Browser is one client. It follows no redirect. Its requests may run together, but not while its fields change.
type Browser struct {
	// Address is sent as X-Forwarded-For, and Bearer as Authorization, unless empty.
	Address, Bearer string
	// Header is added to every request.
	Header http.Header

	server *Server
	jar    *jar
}

// jar keeps cookies by name alone: net/http's would withhold Secure ones from a server that is behind no real TLS.
type jar struct {
	mutex  sync.Mutex
	values map[string]string
}

var browsers atomic.Uint32

// Browser returns a client with no cookies and an address that no other has.
func (s *Server) Browser() *Browser {
	n := browsers.Add(1)
	return &Browser{
		Address: fmt.Sprintf("10.%d.%d.%d", n>>16&255, n>>8&255, n&255),
		Header:  http.Header{}, server: s, jar: &jar{values: map[string]string{}},
	}
}

// At returns the same browser, cookies and all, visiting another server.
func (b *Browser) At(s *Server) *Browser {
	moved := *b
	moved.server = s
	return &moved
}

// Cookie returns a cookie's value, or "".
func (b *Browser) Cookie(name string) string { return b.cookies()[name] }

// SetCookie stores a cookie, or removes it if value is empty.
func (b *Browser) SetCookie(name, value string) {
	b.jar.mutex.Lock()
	defer b.jar.mutex.Unlock()
	if b.jar.values[name] = value; value == "" {
		delete(b.jar.values, name)
	}
}

func (b *Browser) cookies() map[string]string {
	b.jar.mutex.Lock()
	defer b.jar.mutex.Unlock()
	return maps.Clone(b.jar.values)
}

// Login posts an email and password to /login.
func (b *Browser) Login(email, password string) Reply {
	b.server.t.Helper()
	return b.Post("/login", map[string]string{"email": email, "password": password})
}

// Get fetches a path.
func (b *Browser) Get(path string) Reply {
	b.server.t.Helper()
	return b.Do(http.MethodGet, path, nil)
}

// Post sends body: nothing for nil, a string as it is, and anything else as JSON.
func (b *Browser) Post(path string, body any) Reply {
	b.server.t.Helper()
	var content []byte
	switch body := body.(type) {
	case nil:
	case string:
		content = []byte(body)
	default:
		var err error
		if content, err = json.Marshal(body); err != nil {
			b.server.t.Errorf("POST %s: %v", path, err)
		}
	}
	return b.Do(http.MethodPost, path, bytes.NewReader(content))
}

// Do sends any request. If no reply comes, the test fails and Status is 0.
func (b *Browser) Do(method, path string, body io.Reader) Reply {
	t := b.server.t
	t.Helper()
	reply, err := b.Try(method, path, body)
	if err != nil {
		t.Errorf("%s %s: %v", method, path, err)
	}
	return reply
}

// Try is Do for a test that expects a request to fail. A reply that departs from the OpenAPI document is an error too.
func (b *Browser) Try(method, path string, body io.Reader) (Reply, error) {
	reply := Reply{t: b.server.t}
	request, err := http.NewRequest(method, b.server.URL+path, body)
	if err != nil {
		return reply, err
	}
	if body != nil {
		request.Header.Set("Content-Type", "application/json")
	}
	if b.Address != "" {
		request.Header.Set("X-Forwarded-For", b.Address)
	}
	if b.Bearer != "" {
		request.Header.Set("Authorization", "Bearer "+b.Bearer)
	}
	for name, value := range b.cookies() {
		request.AddCookie(&http.Cookie{Name: name, Value: value})
	}
	maps.Copy(request.Header, b.Header)
	request.Host = b.Header.Get("Host")

	response, err := b.server.client().Do(request)
	if err != nil {
		return reply, err
	}
	defer response.Body.Close()
	reply.Status, reply.Header = response.StatusCode, response.Header
	if reply.Body, err = io.ReadAll(response.Body); err != nil {
		return reply, err
	}
	for _, cookie := range response.Cookies() {
		if cookie.MaxAge < 0 {
			cookie.Value = ""
		}
		b.SetCookie(cookie.Name, cookie.Value)
	}
	return reply, b.server.checkAgainstOpenAPI(request, reply)
}

func (s *Server) client() *http.Client {
	return &http.Client{
		Transport: s.transport, Timeout: time.Minute,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}

// Reply is a whole response.
type Reply struct {
	Status int
	Header http.Header
	Body   []byte

	t testing.TB
}

// Text returns a top-level field of a JSON body as text, or "" if there is none.
func (r Reply) Text(field string) string {
	var fields map[string]json.RawMessage
	_ = json.Unmarshal(r.Body, &fields) // Any other body has no fields.
	var text string
	if json.Unmarshal(fields[field], &text) != nil {
		return string(fields[field])
	}
	return text
}

// Code returns a problem's code, or "".
func (r Reply) Code() string { return r.Text("code") }

// Expect fails the test, without ending it, unless the reply has this status and code. A success has the code "".
func (r Reply) Expect(status int, code string) Reply {
	r.t.Helper()
	if r.Status != status || r.Code() != code {
		r.t.Errorf("got %d %s, want %d %s", r.Status, bytes.TrimSpace(r.Body), status, code)
	}
	return r
}
