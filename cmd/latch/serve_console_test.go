package main

import (
	"io"
	"net"
	"net/http"
	"net/http/cookiejar"
	"strings"
	"testing"

	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/pgtest"
	"github.com/pglatch/pglatch/internal/test/servertest"
)

func TestDevPrintsAConsoleLinkEvenIfItsPortIsBusy(t *testing.T) {
	t.Parallel()
	pgtest.Need(t, "postgres")
	busy, err := net.Listen("tcp", "127.0.0.1:0")
	check.NoError(t, err)
	defer busy.Close()
	process := servertest.Launch(t, servertest.Command(t, nil,
		"serve", "--dev", "--data-dir", dataDir(t), "--listen=127.0.0.1:0", "--console-listen", busy.Addr().String()))
	defer process.Stop()
	link := printed(t, process, `(http://127\.0\.0\.1:\d+/\w+/)`)
	process.Browser().Login("stranger@example.com", passphrase).Expect(401, "INVALID_CREDENTIALS")

	read := func(response *http.Response, err error) (status int, page string) {
		t.Helper()
		check.NoError(t, err)
		defer response.Body.Close()
		body, err := io.ReadAll(response.Body)
		check.NoError(t, err)
		return response.StatusCode, string(body)
	}
	jar, err := cookiejar.New(nil)
	check.NoError(t, err)
	browser := &http.Client{Jar: jar}
	read(browser.Get(link))
	if status, page := read(browser.PostForm(link+"enter", nil)); status != http.StatusOK || !strings.Contains(page, "latch_admin") {
		t.Errorf("the overview: %d\n%s", status, page)
	}
	if _, page := read(browser.Get(link + "networks")); !strings.Contains(page, ".0.0/16") {
		t.Errorf("the console does not show the sign-in server's failure:\n%s", page)
	}
	status, _ := read(http.Get(link))
	check.Equal(t, "a second browser", status, http.StatusForbidden)
}

func TestDevRefusesAConsoleBeyondLoopback(t *testing.T) {
	t.Parallel()
	// The folder cannot be made, so that nothing would listen even if the check were gone.
	refuses(t, servertest.Command(t, nil, "serve", "--dev", "--data-dir=/dev/null/data", "--console-listen=:0"), "", "--console-listen")
}
