package faults

import (
	"io"
	"net"
	"net/url"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/pgtest"
	"github.com/pglatch/pglatch/internal/test/servertest"
)

// A proxy stands between a server and its database. While it hangs it accepts connections and swallows what is sent.
// A connection that has met a hang never works again and is never closed, as behind a firewall that has forgotten it.
type proxy struct {
	url string
	// era is odd during a hang.
	era       atomic.Int64
	swallowed atomic.Int64
}

func (p *proxy) hang()   { p.era.Add(1) }
func (p *proxy) resume() { p.era.Add(1) }

func startProxy(t *testing.T, db *pgtest.DB) *proxy {
	t.Helper()
	target, err := pgconn.ParseConfig(db.URL(pgtest.Server))
	if err != nil {
		t.Fatal(err)
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	address := url.URL{
		Scheme: "postgres", User: url.UserPassword(target.User, target.Password), Host: listener.Addr().String(), Path: target.Database,
	}
	p := &proxy{url: address.String()}
	var opened []net.Conn
	var accepting sync.WaitGroup
	accepting.Go(func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			network, address := pgconn.NetworkAddress(target.Host, target.Port) // Inline, it crashes go vet.
			database, err := net.Dial(network, address)
			if err != nil {
				t.Errorf("the proxy: %v", err)
				return
			}
			opened = append(opened, client, database)
			era := p.era.Load()
			go p.forward(database, client, era)
			go p.forward(client, database, era)
		}
	})
	t.Cleanup(func() {
		listener.Close()
		accepting.Wait()
		for _, conn := range opened {
			conn.Close()
		}
	})
	return p
}

func (p *proxy) forward(to io.WriteCloser, from io.Reader, era int64) {
	buffer := make([]byte, 32<<10)
	for {
		n, err := from.Read(buffer)
		if era%2 == 1 || p.era.Load() != era {
			p.swallowed.Add(int64(n))
			return
		}
		if _, failed := to.Write(buffer[:n]); err != nil || failed != nil {
			to.Close()
			return
		}
	}
}

func TestADatabaseThatHangsGivesA503AndThenServiceReturns(t *testing.T) {
	t.Parallel()
	db := pgtest.New(t)
	addAccounts(db)
	proxy := startProxy(t, db)
	storm := startStorm(t, servertest.Start(t, db, at(proxy.url)))
	storm.awaitComparisons()
	proxy.hang()
	storm.expectOutage()
	proxy.resume()
	storm.expectRecovery(db)
}

func TestTheServerStopsCleanlyWhileItsDatabaseHangs(t *testing.T) {
	t.Parallel()
	db := pgtest.New(t)
	servertest.AddAccount(db, bob, right)
	proxy := startProxy(t, db)
	process := servertest.StartProcess(t, db, "--database-url="+proxy.url, "--metrics-listen=127.0.0.1:0")
	process.Browser().Login(bob, wrong).Expect(401, "INVALID_CREDENTIALS")

	proxy.hang()
	// Nothing has been asked of the server since, so this is a background job.
	servertest.Eventually(t, "a query to hang", func() bool { return proxy.swallowed.Load() > 0 })
	var request sync.WaitGroup
	defer request.Wait()
	request.Go(func() { process.Browser().Login(bob, right).Expect(503, "UNAVAILABLE") })
	servertest.Eventually(t, "the sign-in to be admitted", func() bool {
		return process.Metric("latch_hashes_waiting") > 0 || len(process.Attempts()) > 1
	})

	var stopped atomic.Bool
	go func() {
		process.Stop()
		stopped.Store(true)
	}()
	defer process.Kill()
	servertest.Eventually(t, "the server to stop", stopped.Load)
	check.Equal(t, "compared", process.Compared(), 1)
	expectAllCounted(t, db, process.Server)
}
