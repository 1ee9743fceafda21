package httpbench

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/pglatch/pglatch/internal/test/servertest"
)

// client posts sign-ins over kept connections, as a proxy would. It does little, since it shares the server's cores.
type client struct {
	url, origin string
	http        *http.Client
}

func newClient(b *testing.B, url, origin string) *client {
	transport := &http.Transport{MaxIdleConnsPerHost: 4096, DisableCompression: true}
	b.Cleanup(transport.CloseIdleConnections)
	return &client{url: url, origin: origin, http: &http.Client{Transport: transport, Timeout: 30 * time.Second}}
}

func latchClient(b *testing.B, server *servertest.Process) *client {
	return newClient(b, server.URL+"/login", server.Origin)
}

// A browser sends one request at a time.
type browser struct {
	email, address string
	cookies        map[string]string
}

var addresses atomic.Uint32

// newBrowser has no cookies, and an X-Forwarded-For address that no other has.
func newBrowser(email string) *browser {
	n := addresses.Add(1)
	return &browser{email: email, address: fmt.Sprintf("10.%d.%d.%d", n>>16&255, n>>8&255, n&255), cookies: map[string]string{}}
}

type reply struct {
	// status is 0 if no whole reply came, and body is then the error.
	status       int
	body         string
	milliseconds float64
}

func (c *client) signIn(from *browser, password string) reply {
	started := time.Now()
	status, body, err := c.post(from, password)
	if err != nil {
		status, body = 0, []byte(err.Error())
	}
	return reply{status: status, body: string(body), milliseconds: time.Since(started).Seconds() * 1000}
}

func (c *client) mustSignIn(from *browser) error {
	if got := c.signIn(from, rightPassword); got.status != http.StatusOK {
		return fmt.Errorf("sign in as %s at %s: %d %s", from.email, c.url, got.status, got.body)
	}
	return nil
}

func (c *client) post(from *browser, password string) (status int, body []byte, err error) {
	content, err := json.Marshal(map[string]string{"email": from.email, "password": password})
	if err != nil {
		return 0, nil, err
	}
	request, err := http.NewRequest(http.MethodPost, c.url, bytes.NewReader(content))
	if err != nil {
		return 0, nil, err
	}
	request.Header = http.Header{"Content-Type": {"application/json"}, "Origin": {c.origin}, "X-Forwarded-For": {from.address}}
	for name, value := range from.cookies {
		request.AddCookie(&http.Cookie{Name: name, Value: value})
	}
	response, err := c.http.Do(request)
	if err != nil {
		return 0, nil, err
	}
	defer response.Body.Close()
	for _, cookie := range response.Cookies() {
		from.cookies[cookie.Name] = cookie.Value
	}
	body, err = io.ReadAll(response.Body)
	return response.StatusCode, body, err
}

// closedLoop keeps each worker calling do for about this long, and returns the calls finished a second.
// A worker stops at its first error.
func closedLoop(workers int, length time.Duration, do func() error) (float64, error) {
	var finished atomic.Int64
	var group errgroup.Group
	started := time.Now()
	for range workers {
		group.Go(func() error {
			for time.Since(started) < length {
				if err := do(); err != nil {
					return err
				}
				finished.Add(1)
			}
			return nil
		})
	}
	err := group.Wait()
	return float64(finished.Load()) / time.Since(started).Seconds(), err
}

// openLoop starts do(0) to do(count-1) on a fixed schedule, however slowly they finish, and waits for them.
// It returns how many it really started a second.
func openLoop(count int, perSecond float64, do func(i int)) float64 {
	var running sync.WaitGroup
	defer running.Wait()
	started := time.Now()
	for i := range count {
		time.Sleep(time.Duration(float64(i+1)/perSecond*float64(time.Second)) - time.Since(started))
		running.Go(func() { do(i) })
	}
	return float64(count) / time.Since(started).Seconds()
}
