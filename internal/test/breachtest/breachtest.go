// Package breachtest gives tests a stand-in range API on loopback and small corpus files.
// It shares no code with package breach, so that the two cannot agree on a mistake.
package breachtest

import (
	"crypto/sha1"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
)

// Mode is how the API answers.
type Mode int

const (
	Up       Mode = iota // a whole range
	Down                 // the connection is dropped
	Slow                 // nothing until the client gives up
	NotFound             // 404
	Garbage              // 200 with a web page
	Empty                // 200 with no body
)

// These make a padded reply of about 100 KB.
const fillerRows, paddingRows = 2300, 200

var rangePath = regexp.MustCompile(`^/range/([0-9A-F]{5})$`)

// Request is what the API was sent. Path includes any query.
type Request struct {
	Path   string
	Header http.Header
}

// API is a running stand-in. Its methods are safe for concurrent use.
// A checker caches good replies, so Add and SetMode do not affect a password that it has already looked up.
type API struct {
	URL string

	server   *httptest.Server
	stopping <-chan struct{}
	mutex    sync.Mutex
	mode     Mode
	hashes   []string
	padding  []string
	requests []Request
}

// Start serves an API that knows the given passwords until the test ends.
func Start(t testing.TB, breached ...string) *API {
	t.Helper()
	api := &API{stopping: t.Context().Done()}
	for _, password := range breached {
		api.Add(password)
	}
	api.server = httptest.NewServer(http.HandlerFunc(api.serve))
	t.Cleanup(api.Stop)
	api.URL = api.server.URL
	return api
}

// Stop closes the port, so that connections are refused.
func (a *API) Stop() { a.server.Close() }

// Add makes a password breached, in exactly this Unicode form.
func (a *API) Add(password string) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	a.hashes = append(a.hashes, hashOf(password))
}

// AddPadding lists a password with a count of 0, which does not make it breached.
func (a *API) AddPadding(password string) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	a.padding = append(a.padding, hashOf(password))
}

// SetMode changes how later requests are answered.
func (a *API) SetMode(mode Mode) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	a.mode = mode
}

// Requests returns every request so far, in order of arrival.
func (a *API) Requests() []Request {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	return slices.Clone(a.requests)
}

func (a *API) serve(w http.ResponseWriter, r *http.Request) {
	a.mutex.Lock()
	a.requests = append(a.requests, Request{Path: r.URL.RequestURI(), Header: r.Header.Clone()})
	mode, hashes, padding := a.mode, slices.Clone(a.hashes), slices.Clone(a.padding)
	a.mutex.Unlock()

	path := rangePath.FindStringSubmatch(r.URL.Path)
	switch {
	case mode == Down:
		panic(http.ErrAbortHandler)
	case mode == Slow:
		select {
		case <-r.Context().Done():
		case <-a.stopping:
		}
		panic(http.ErrAbortHandler)
	case mode == NotFound, path == nil:
		http.NotFound(w, r)
	case mode == Garbage:
		fmt.Fprint(w, "<html>Sign in to this network</html>")
	case mode == Empty:
		w.WriteHeader(http.StatusOK)
	case r.UserAgent() == "":
		w.WriteHeader(http.StatusForbidden)
	default:
		_, _ = io.WriteString(w, rangeBody(path[1], hashes, padding, r.Header.Get("Add-Padding") == "true"))
	}
}

func rangeBody(prefix string, breached, padding []string, padded bool) string {
	filler := func(n int) string { return hashOf(fmt.Sprint("filler ", prefix, n))[len(prefix):] }
	var rows []string
	for n := range fillerRows {
		rows = append(rows, fmt.Sprintf("%s:%d", filler(n), 1+n%300))
	}
	for count, hashes := range map[string][]string{":42": breached, ":0": padding} {
		for _, hash := range hashes {
			if suffix, found := strings.CutPrefix(hash, prefix); found {
				rows = append(rows, suffix+count)
			}
		}
	}
	slices.Sort(rows)
	for n := 0; padded && n < paddingRows; n++ {
		rows = append(rows, filler(fillerRows+n)+":0")
	}
	return strings.Join(rows, "\r\n")
}

// Corpus writes a corpus file that knows the given passwords, if any, and returns its path.
func Corpus(t testing.TB, passwords ...string) string {
	t.Helper()
	rows := []string{hashOf("filler, since an empty corpus is refused") + ":1\r\n"}
	for _, password := range passwords {
		rows = append(rows, hashOf(password)+":42\r\n")
	}
	slices.Sort(rows)
	path := filepath.Join(t.TempDir(), "corpus.txt")
	if err := os.WriteFile(path, []byte(strings.Join(rows, "")), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func hashOf(password string) string { return fmt.Sprintf("%X", sha1.Sum([]byte(password))) }
