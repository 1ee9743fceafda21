package clients

import (
	"io"
	"net"
	"strconv"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"
)

// demoRelay returns a loopback port that leads to the test's server, since JDBC cannot use a Unix socket.
func demoRelay(t *testing.T, config *pgconn.Config) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close() })
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			go demoForward(client, config)
		}
	}()
	return strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
}

// demoForward admits only the app's randomly named user, because the private server asks for no password.
func demoForward(client net.Conn, config *pgconn.Config) {
	defer client.Close()
	backend := pgproto3.NewBackend(client, client)
	message, err := backend.ReceiveStartupMessage()
	if _, wantsTLS := message.(*pgproto3.SSLRequest); wantsTLS {
		_, _ = client.Write([]byte("N"))
		message, err = backend.ReceiveStartupMessage()
	}
	startup, ok := message.(*pgproto3.StartupMessage)
	if err != nil || !ok || startup.Parameters["user"] != config.User {
		return
	}
	network, address := pgconn.NetworkAddress(config.Host, config.Port) // Passed straight to Dial, it crashes go vet.
	server, err := net.Dial(network, address)
	if err != nil {
		return
	}
	defer server.Close()
	frontend := pgproto3.NewFrontend(server, server)
	frontend.Send(startup)
	if frontend.Flush() != nil {
		return
	}
	go func() {
		defer client.Close()
		_, _ = io.Copy(client, server)
	}()
	_, _ = io.Copy(server, client)
}
