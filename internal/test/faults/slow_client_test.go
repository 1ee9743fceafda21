package faults

import (
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/servertest"
)

// An endless request sends its start, and then more and more.
type endless struct {
	start, more string
	pause       time.Duration
	// status is the reply, if one comes: closing a connection with input unread can lose it.
	status string
}

// mostBytes is far more than the server may read and the sockets between can hold.
const mostBytes = 128 << 20

// send returns what the server replied before it hung up.
func (e endless) send(conn net.Conn) (string, error) {
	if err := conn.SetDeadline(time.Now().Add(time.Minute)); err != nil {
		return "", err
	}
	sent := 0
	var sending sync.WaitGroup
	sending.Go(func() {
		for text := e.start; sent < mostBytes; text = e.more {
			n, err := io.WriteString(conn, text)
			if sent += n; err != nil {
				return
			}
			time.Sleep(e.pause)
		}
	})
	reply, err := io.ReadAll(conn)
	conn.Close()
	sending.Wait()
	if errors.Is(err, os.ErrDeadlineExceeded) || sent >= mostBytes {
		return "", fmt.Errorf("not cut off after %d bytes", sent)
	}
	return string(reply), nil
}

func TestRequestsThatNeverEndAreCutOffAndHoldNoHashSlot(t *testing.T) {
	t.Parallel()
	const (
		head  = "POST /login HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
		guess = `{"email":"` + bob + `","password":"` + wrong + `"}`
		drip  = 100 * time.Millisecond
	)
	chunk := func(text string) string { return fmt.Sprintf("%x\r\n%s\r\n", len(text), text) }
	chunked, spaces := head+"Transfer-Encoding: chunked\r\n\r\n"+chunk(guess), strings.Repeat(" ", 4096)
	s := servertest.NewSite(t, servertest.WithMetrics)

	var clients sync.WaitGroup
	defer clients.Wait()
	for name, request := range map[string]endless{
		"silence":           {"", "", drip, ""},
		"slow headers":      {head + "X-Slow: ", "a", drip, "400"},
		"slow body":         {head + "Content-Length: 60000\r\n\r\n" + guess, " ", drip, "400"},
		"slow chunks":       {chunked, chunk(" "), drip, "400"},
		"oversized headers": {head, "X-More: " + strings.Repeat("a", 4096) + "\r\n", 0, "431"},
		"oversized body":    {head + "Content-Length: 1000000000\r\n\r\n" + guess, spaces, 0, "413"},
		"endless chunks":    {chunked, chunk(spaces), 0, "413"},
	} {
		// Send enough of each kind to take every hash slot, if such a request could hold one.
		for range runtime.GOMAXPROCS(0) {
			conn, err := net.Dial("tcp", strings.TrimPrefix(s.URL, "http://"))
			if err != nil {
				t.Fatal(err)
			}
			clients.Go(func() {
				reply, err := request.send(conn)
				if err != nil || reply != "" && !strings.HasPrefix(reply, "HTTP/1.1 "+request.status) {
					t.Errorf("%s: got %.40q, %v; want %s or no reply", name, reply, err, request.status)
				}
			})
		}
	}

	s.Browser().Login(bob, right).Expect(200, "")
	expectNoHashSlotInUse(t, s.Server)
	clients.Wait()
	check.Equal(t, "attempts logged", len(s.Attempts()), 1)
	check.Equal(t, "claims", s.DB.Count("latch.attempts"), 1)
}
