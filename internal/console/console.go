// Package console serves the pages on which an operator sees an attack and acts on it.
//
// It holds no rule and no privilege. Every page is a query, and every action a function, run as the pool's database
// user; PostgreSQL is asked which of them that user may call. So whoever gets in has that user's rights, and there are
// only two ways in: a one-time link on loopback (links.go), or a sign-in proxy that names the operator (door.go).
//
// Every address in a page is relative and one level deep, so the pages work under a link's path or a proxy's.
package console

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/pglatch/pglatch/db"
	"github.com/pglatch/pglatch/internal/web"
)

// Config is the console's settings. Its tags are the flags of `latch console`. The variables differ from those of
// `latch serve`, so that a shared environment does not make the public proxy a trusted one here.
type Config struct {
	Listen         string   `env:"LATCH_CONSOLE_LISTEN" default:"127.0.0.1:8081" placeholder:"HOST:PORT" help:"Where to listen. Anything but loopback needs --operator-header and --trusted-proxies. Unset: 127.0.0.1:8081."`
	OperatorHeader string   `env:"LATCH_CONSOLE_OPERATOR_HEADER" placeholder:"NAME" help:"The header in which your sign-in proxy names the operator for admin_log, such as Remote-Email. A request without exactly one is refused. The proxy must admit only operators, and replace any such header that a client sends. Unset: a one-time link is printed."`
	TrustedProxies []string `env:"LATCH_CONSOLE_TRUSTED_PROXIES" placeholder:"CIDR" help:"The sign-in proxies' addresses or CIDRs, separated by commas. Every other peer is refused. Any program at one of them can name any operator, so trust 127.0.0.1 only on a machine that is yours alone. Required with --operator-header, and refused without it."`
	PublicURL      string   `env:"LATCH_CONSOLE_PUBLIC_URL" name:"public-url" placeholder:"URL" help:"Where browsers reach the sign-in proxy, such as https://console.example.com. Needed if the proxy passes on the browser's Host; refused without --operator-header. Unset: Host must be loopback or the console's own address."`

	// Log is the default logger if nil.
	Log *slog.Logger `kong:"-"`
	// OnNewLink, if set, shows the operator a further one-time link, when a second browser asks for one.
	OnNewLink func(link string) `kong:"-"`
}

// Console is listening. Run serves it.
type Console struct {
	// Link is the one-time link, or the address for a proxy to forward to. Show it to the operator, and to no log.
	Link string

	listener net.Listener
	server   *http.Server
}

// Listen checks the settings and the pool's database user, and opens the port. The pool must outlive Run.
func Listen(ctx context.Context, pool *pgxpool.Pool, config Config) (*Console, error) {
	if config.Log == nil {
		config.Log = slog.Default()
	}
	address, err := net.ResolveTCPAddr("tcp", config.Listen)
	if err != nil {
		return nil, fmt.Errorf("--listen: %w", err)
	}
	entrance, err := newDoor(config, address)
	if err != nil {
		return nil, err
	}
	if _, err := db.New(pool).ConsoleUser(ctx, nil); err != nil {
		return nil, fmt.Errorf("the console's database user needs latch_monitor, latch_support or latch_admin: %w", err)
	}
	if entrance.site, err = newSite(pool, config); err != nil {
		return nil, err
	}
	listener, err := net.ListenTCP("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("the console cannot listen; choose another address with --listen: %w", err)
	}

	link := "http://" + listener.Addr().String() + "/"
	if config.OperatorHeader == "" {
		entrance.links, link = newLinks(link, config.OnNewLink)
	}
	server := &http.Server{
		Handler:           entrance,
		ReadHeaderTimeout: 5 * time.Second,
		ReadTimeout:       readTimeout + 15*time.Second, // It also ends the context of a request that is still running.
		WriteTimeout:      2 * readTimeout,
		IdleTimeout:       time.Minute,
		MaxHeaderBytes:    64 << 10, // A link holds a whole login, and loopback brings other programs' cookies.
		ErrorLog:          slog.NewLogLogger(config.Log.Handler(), slog.LevelWarn),
	}
	return &Console{Link: link, listener: web.BoundConnections(server, listener), server: server}, nil
}

// Run serves until ctx ends. Reports are then abandoned, and an action that has begun is finished.
func (c *Console) Run(ctx context.Context) error {
	c.server.BaseContext = func(net.Listener) context.Context { return ctx }
	failed := make(chan error, 1)
	go func() { failed <- c.server.Serve(c.listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), actionTimeout)
	defer cancel()
	if err := c.server.Shutdown(grace); err != nil {
		return errors.Join(fmt.Errorf("the console's requests were still running at shutdown: %w", err), c.server.Close())
	}
	return nil
}
