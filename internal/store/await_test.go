package store_test

import (
	"context"
	"errors"
	"net"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/pglatch/pglatch/internal/store"
	"github.com/pglatch/pglatch/internal/test/check"
)

// refusingHost answers each connection with this SQLSTATE and message, or hangs up if there is none.
func refusingHost(t *testing.T, refusal string) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check.NoError(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			backend := pgproto3.NewBackend(conn, conn)
			_, _ = backend.ReceiveStartupMessage()
			if code, message, given := strings.Cut(refusal, " "); given {
				backend.Send(&pgproto3.ErrorResponse{Severity: "FATAL", Code: code, Message: message})
				_ = backend.Flush()
			}
			_ = conn.Close()
		}
	}()
	return listener.Addr().String()
}

func TestAwaitWaitsOnlyForWhatMayPass(t *testing.T) {
	t.Parallel()
	const starting, wrongPassword = "57P03 the database system is starting up", "28P01 password authentication failed"
	for name, test := range map[string]struct {
		hosts []string
		waits bool
	}{
		"starting":                {[]string{starting}, true},
		"full":                    {[]string{"53300 too many clients"}, true},
		"hanging up":              {[]string{""}, true},
		"down behind a pooler":    {[]string{"08P01 server login has been failing, try again later (server_login_retry)"}, true},
		"wrong password":          {[]string{wrongPassword}, false},
		"wrong at a pooler":       {[]string{"08P01 SASL authentication failed"}, false},
		"no such database":        {[]string{"3D000 database does not exist"}, false},
		"wrong at the third host": {[]string{"", starting, wrongPassword}, false},
	} {
		var hosts []string
		for _, refusal := range test.hosts {
			hosts = append(hosts, refusingHost(t, refusal))
		}
		ctx, stop := context.WithCancel(t.Context())
		_, err := store.Await(ctx, "postgres://user@"+strings.Join(hosts, ",")+"/app?sslmode=disable", func(error) { stop() })
		stop()
		if err == nil || errors.Is(err, context.Canceled) != test.waits {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
