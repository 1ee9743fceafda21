package clients

import (
	"encoding/base64"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/pglatch/pglatch/internal/test/check"
)

const cookieName = "__Host-device"

type demoReply struct {
	status           int
	body, retryAfter string
	device           *http.Cookie
}

var demoClient = &http.Client{Timeout: time.Minute, Transport: &http.Transport{DisableKeepAlives: true}}

// post sends a form, and headers as pairs of name and value.
func (a demo) post(t *testing.T, path string, form url.Values, headers ...string) demoReply {
	body := form.Encode()
	if a.name == "ruby" { // Devise nests its fields.
		body = regexp.MustCompile(`\b(email|password)=`).ReplaceAllString(body, "user%5B$1%5D=")
	}
	headers = append([]string{"Content-Type", "application/x-www-form-urlencoded"}, headers...)
	return a.send(t, http.MethodPost, path, body, headers...)
}

func (a demo) send(t *testing.T, method, path, body string, headers ...string) demoReply {
	request, err := http.NewRequest(method, a.url+path, strings.NewReader(body))
	if err != nil {
		t.Error(err)
		return demoReply{}
	}
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	response, err := demoClient.Do(request)
	if err != nil {
		t.Error(err)
		return demoReply{}
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	if err != nil {
		t.Error(err)
	}
	r := demoReply{status: response.StatusCode, body: string(text), retryAfter: response.Header.Get("Retry-After")}
	for _, cookie := range response.Cookies() {
		if cookie.Name == cookieName {
			r.device = cookie
		}
	}
	return r
}

func (a demo) login(t *testing.T, email, password string, headers ...string) demoReply {
	return a.post(t, "/login", url.Values{"email": {email}, "password": {password}}, headers...)
}

func (a demo) loginWithCaptcha(t *testing.T, password, answer string) demoReply {
	return a.post(t, "/login", url.Values{"email": {ada}, "password": {password}, "captcha": {answer}})
}

func (a demo) basic(t *testing.T, password string, headers ...string) demoReply {
	credentials := "Basic " + base64.StdEncoding.EncodeToString([]byte(ada+":"+password))
	return a.send(t, http.MethodGet, "/basic", "", append([]string{"Authorization", credentials}, headers...)...)
}

func (a demo) changePassword(t *testing.T, from, to string, headers ...string) demoReply {
	return a.post(t, "/password", url.Values{"email": {ada}, "password": {from}, "new_password": {to}}, headers...)
}

// knownDevice signs in as a browser does, and returns the Cookie header that the browser then sends.
func (a demo) knownDevice(t *testing.T, email string, headers ...string) string {
	t.Helper()
	return a.login(t, email, right, append([]string{"Sec-Fetch-Site", "same-origin"}, headers...)...).cookie(t)
}

// cookie expects a success that sets the device cookie, and returns it as a Cookie header.
func (r demoReply) cookie(t *testing.T) string {
	t.Helper()
	cookie := r.expect(t, http.StatusOK).device
	if cookie == nil || !cookie.Secure || !cookie.HttpOnly || cookie.Path != "/" ||
		cookie.SameSite != http.SameSiteLaxMode {
		t.Fatalf("the device cookie is %v", cookie)
	}
	return cookieName + "=" + cookie.Value
}

// expectWait expects a 429 with a wait of at most 15 minutes, which asks for a CAPTCHA or does not.
func (r demoReply) expectWait(t *testing.T, captcha bool) {
	t.Helper()
	r.expect(t, http.StatusTooManyRequests)
	if seconds, err := strconv.Atoi(r.retryAfter); err != nil || seconds < 1 || seconds > 900 {
		t.Errorf("Retry-After is %q", r.retryAfter)
	}
	check.Equal(t, "asks for a CAPTCHA", strings.Contains(r.body, "CAPTCHA"), captcha)
}

func (r demoReply) expect(t *testing.T, status int) demoReply {
	t.Helper()
	if r.status != status {
		t.Errorf("got %d %.200q, want %d", r.status, r.body, status)
	}
	return r
}
