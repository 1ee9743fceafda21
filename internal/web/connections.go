package web

import (
	"bytes"
	"container/list"
	"context"
	"net"
	"net/http"
	"sync"
)

const (
	// clientMemory is for all connections that wait on their client: idle, or slowly sending or reading.
	// It is enough for 1,500 idle ones.
	clientMemory = 24 << 20
	// connectionCost is about what net/http keeps for a connection, and lineCost what it adds to a header's own bytes.
	connectionCost = 16 << 10
	lineCost       = 256
)

// BoundConnections returns the listener for server to serve. It bounds the memory that clients can hold by doing
// nothing: past the bound, the connection that has waited longest on its client is closed. Refusing new connections
// instead would let the idle ones keep everybody out. A connection is never closed while its route runs.
func BoundConnections(server *http.Server, listener net.Listener) net.Listener {
	server.ConnContext = func(ctx context.Context, conn net.Conn) context.Context {
		return context.WithValue(ctx, connectionKey{}, conn)
	}
	return &boundedListener{Listener: listener}
}

type connectionKey struct{}

type boundedListener struct {
	net.Listener

	mu      sync.Mutex // guards what follows, and each connection's fields
	waiting list.List  // of *connection, the longest wait first
	cost    int
}

type connection struct {
	*net.TCPConn
	listener *boundedListener
	place    *list.Element // Nil while its route runs, and once it is closed.
	cost     int
	closed   bool
}

func (l *boundedListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	tcp, isTCP := conn.(*net.TCPConn)
	if !isTCP {
		return conn, err
	}
	c := &connection{TCPConn: tcp, listener: l}
	c.waitOnClient()
	return c, nil
}

// keepOpen protects a request's connection until the function that it returns is called.
func keepOpen(r *http.Request) (done func()) {
	c, bounded := r.Context().Value(connectionKey{}).(*connection)
	if !bounded {
		return func() {}
	}
	c.listener.mu.Lock()
	defer c.listener.mu.Unlock()
	c.stopWaiting()
	return c.waitOnClient
}

func (c *connection) waitOnClient() {
	c.listener.mu.Lock()
	defer c.listener.mu.Unlock()
	if !c.closed {
		c.place = c.listener.waiting.PushBack(c)
		c.charge(connectionCost)
	}
}

func (c *connection) Read(into []byte) (int, error) {
	n, err := c.TCPConn.Read(into)
	cost := n + lineCost*bytes.Count(into[:n], []byte("\n"))
	c.listener.mu.Lock()
	defer c.listener.mu.Unlock()
	if c.place != nil && n > 0 {
		if c.cost == connectionCost {
			c.listener.waiting.MoveToBack(c.place) // A new request does not inherit the time spent idle.
		}
		c.charge(cost)
	}
	if c.closed {
		return 0, net.ErrClosed // The socket may close a little later, and nothing more may be kept meanwhile.
	}
	return n, err
}

func (c *connection) Close() error {
	c.listener.mu.Lock()
	c.closed = true
	c.stopWaiting()
	c.listener.mu.Unlock()
	return c.TCPConn.Close()
}

// The methods below are called with the listener's mutex held.

func (c *connection) charge(cost int) {
	l := c.listener
	c.cost += cost
	l.cost += cost
	for l.cost > clientMemory {
		oldest := l.waiting.Front().Value.(*connection)
		oldest.closed = true
		oldest.stopWaiting()
		go oldest.TCPConn.Close() // Close waits for a read in progress to return, which must not hold up the others.
	}
}

func (c *connection) stopWaiting() {
	if c.place != nil {
		c.listener.waiting.Remove(c.place)
		c.listener.cost -= c.cost
		c.place, c.cost = nil, 0
	}
}
