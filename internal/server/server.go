// Package server puts the parts together and runs them: the HTTP listeners and the background jobs.
package server

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/pglatch/pglatch/db"
	"github.com/pglatch/pglatch/internal/auth"
	"github.com/pglatch/pglatch/internal/credential/breach"
	"github.com/pglatch/pglatch/internal/mail/outbox"
	"github.com/pglatch/pglatch/internal/web"
	"github.com/pglatch/pglatch/internal/webhook"
)

const (
	shutdownTimeout = 20 * time.Second
	goodbyeTimeout  = 2 * time.Second
	// idleTimeout outlasts the 600 seconds for which a load balancer may keep a connection. If the server closed it
	// first, a request sent at that moment would fail.
	idleTimeout = 620 * time.Second
)

// Server is listening, and answers once Run is called.
type Server struct {
	// Origin is where browsers reach it.
	Origin *url.URL

	listener        net.Listener
	metricsListener net.Listener // Nil without --metrics-listen.
	pool            *pgxpool.Pool
	ready           func(context.Context) error
	auth            *auth.Service
	queries         *db.Queries // for background jobs, which do not queue
	breaches        *breach.Checker
	outbox          *outbox.Outbox
	webhook         *webhook.Webhook // Nil without --alert-url.
	handler         http.Handler
	log             *slog.Logger
}

// New checks every setting and the database, which it waits for if that is not up yet. Each error names its fix.
func New(ctx context.Context, config Config) (*Server, error) {
	s := &Server{log: config.Log}
	if err := s.assemble(ctx, config); err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

// Address is where the server listens.
func (s *Server) Address() *net.TCPAddr {
	return s.listener.Addr().(*net.TCPAddr)
}

// Run serves until ctx ends, then lets the requests in flight finish.
func (s *Server) Run(ctx context.Context) error {
	defer s.close()
	defer s.auth.SummariseFloods()
	ctx, stop := context.WithCancel(ctx)
	var jobs sync.WaitGroup
	defer jobs.Wait()
	defer stop()
	s.startJobs(ctx, &jobs)

	failed := make(chan error, 2)
	if s.metricsListener != nil {
		defer serveScrapes(s.log, s.metricsListener, s.auth.Metrics.Handler(), failed).Close()
	}
	public := httpServer(s.log, s.handler)
	bounded := web.BoundConnections(public, s.listener)
	s.log.Info("listening", "address", s.Address().String(), "origin", s.Origin.String(), "floor", s.auth.Floor.Length().String())
	go func() { failed <- public.Serve(bounded) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}

	s.log.Info("stopping")
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownTimeout)
	defer cancel()
	if err := public.Shutdown(grace); err != nil {
		return errors.Join(fmt.Errorf("requests were still running at shutdown: %w", err), public.Close())
	}
	return nil
}

func httpServer(log *slog.Logger, handler http.Handler) *http.Server {
	return &http.Server{
		Handler:           handler,
		ReadHeaderTimeout: 5 * time.Second,
		ReadTimeout:       10 * time.Second,
		WriteTimeout:      time.Minute,
		IdleTimeout:       idleTimeout,
		MaxHeaderBytes:    16 << 10,
		ErrorLog:          slog.NewLogLogger(log.Handler(), slog.LevelWarn),
	}
}

func (s *Server) close() {
	if s.outbox != nil {
		s.outbox.Wait()
	}
	for _, listener := range []net.Listener{s.listener, s.metricsListener} {
		if listener != nil {
			_ = listener.Close() // Serve may have closed it already.
		}
	}
	if s.breaches != nil {
		_ = s.breaches.Close() // It was only read.
	}
	if s.pool != nil {
		closePool(s.log, s.pool)
	}
}

// closePool does not wait long for a database that hangs. No work is left to lose.
func closePool(log *slog.Logger, pool *pgxpool.Pool) {
	closed := make(chan struct{})
	go func() {
		pool.Close()
		close(closed)
	}()
	select {
	case <-closed:
	case <-time.After(goodbyeTimeout):
		log.Warn("stopping with database connections that do not answer")
	}
}
