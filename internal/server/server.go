// Package server puts the parts together and runs them: the HTTP listener and the background jobs.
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
	"github.com/pglatch/pglatch/internal/admission"
	"github.com/pglatch/pglatch/internal/api"
	"github.com/pglatch/pglatch/internal/auth"
	"github.com/pglatch/pglatch/internal/breach"
	"github.com/pglatch/pglatch/internal/clientip"
	"github.com/pglatch/pglatch/internal/database"
	"github.com/pglatch/pglatch/internal/edge"
	"github.com/pglatch/pglatch/internal/floor"
	"github.com/pglatch/pglatch/internal/keyring"
	"github.com/pglatch/pglatch/internal/mail"
	"github.com/pglatch/pglatch/internal/outbox"
	"github.com/pglatch/pglatch/internal/pages"
	"github.com/pglatch/pglatch/internal/passkey"
	"github.com/pglatch/pglatch/internal/password"
	"github.com/pglatch/pglatch/internal/schema"
	"github.com/pglatch/pglatch/internal/token"
)

const shutdownTimeout = 20 * time.Second

// Server is listening, and answers once Run is called.
type Server struct {
	// Origin is where browsers reach it.
	Origin *url.URL

	listener net.Listener
	pool     *pgxpool.Pool
	auth     *auth.Service
	breaches *breach.Checker
	outbox   *outbox.Outbox
	handler  http.Handler
	log      *slog.Logger
}

// New checks every setting and the database. Each error names its fix.
func New(ctx context.Context, config Config) (*Server, error) {
	s := &Server{log: config.Log}
	if err := s.assemble(ctx, config); err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

func (s *Server) assemble(ctx context.Context, config Config) error {
	keys, err := keyring.Parse(config.Secret)
	if err != nil {
		return err
	}
	proxies, err := config.trustedProxies()
	if err != nil {
		return err
	}
	allowed, err := config.allowedOrigins()
	if err != nil {
		return err
	}
	if err := config.checkFloor(); err != nil {
		return err
	}
	if s.listener, err = new(net.ListenConfig).Listen(ctx, "tcp", config.Listen); err != nil {
		return fmt.Errorf("cannot listen; choose another --listen: %w", err)
	}
	if s.Origin, err = config.origin(s.Address()); err != nil {
		return err
	}
	if s.Origin.Scheme != "https" && (s.Origin.Hostname() != "localhost" || len(proxies) > 0) {
		s.log.Warn("set --public-url to an https origin: until then cookies are not marked Secure")
	}
	tokens, err := token.NewIssuer(keys, s.Origin.String())
	if err != nil {
		return err
	}
	if s.breaches, err = breach.Open(config.BreachSource); err != nil {
		return err
	}
	var mailer *mail.Mailer
	if config.SMTPURL == "" && config.MailDir == "" {
		s.log.Warn("this server sends no mail: set --smtp-url or --mail-dir, or reset links and notices stay queued")
	} else if mailer, err = mail.New(mail.Options{SMTPURL: config.SMTPURL, Dir: config.MailDir, From: config.MailFrom, Origin: s.Origin}); err != nil {
		return err
	}
	if s.pool, err = database.Open(ctx, config.DatabaseURL); err != nil {
		return err
	}

	s.auth = &auth.Service{
		DB: db.New(s.pool), Keys: keys, Tokens: tokens, Log: s.log, Name: s.Origin.Hostname(),
		Admission:      admission.New(admission.Options{}),
		Floor:          floor.New(config.ResponseFloor, password.Measure),
		Passwords:      auth.PasswordRules{Breaches: s.breaches, ServiceNames: []string{s.Origin.Hostname(), s.Origin.Host, s.Origin.String()}},
		SignUpDisabled: config.DisableSignUp,
	}
	if s.auth.Passkeys, err = passkey.New(s.Origin); err != nil {
		s.log.Warn("passkeys are off", "error", err)
	}
	if mailer != nil {
		s.outbox = outbox.New(outbox.Options{DB: s.auth.DB, Mailer: mailer, Keys: keys, Origin: s.Origin, Log: s.log, Links: config.Links})
	}
	if err := s.coverStoredHashes(ctx); err != nil {
		return fmt.Errorf("%w; the database user needs: GRANT latch_server TO that_user", err)
	}

	front, err := edge.New(s.Origin, allowed, clientip.New(proxies), s.log)
	if err != nil {
		return err
	}
	mux := http.NewServeMux()
	ready := func(ctx context.Context) error {
		ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
		defer cancel()
		return schema.Check(ctx, s.pool)
	}
	(&api.API{Auth: s.auth, Ready: ready}).Register(mux, front)
	pages.Register(mux, front, s.auth)
	s.handler = mux
	return nil
}

// Address is where the server listens.
func (s *Server) Address() *net.TCPAddr {
	return s.listener.Addr().(*net.TCPAddr)
}

// Run serves until ctx ends, then lets the requests in flight finish.
func (s *Server) Run(ctx context.Context) error {
	defer s.close()
	ctx, stop := context.WithCancel(ctx)
	var jobs sync.WaitGroup
	defer jobs.Wait()
	defer stop()
	s.startJobs(ctx, &jobs)

	web := &http.Server{
		Handler:           s.handler,
		ReadHeaderTimeout: 5 * time.Second,
		ReadTimeout:       10 * time.Second,
		WriteTimeout:      time.Minute,
		IdleTimeout:       time.Minute,
		MaxHeaderBytes:    16 << 10,
		ErrorLog:          slog.NewLogLogger(s.log.Handler(), slog.LevelWarn),
	}
	s.log.Info("listening", "address", s.Address().String(), "origin", s.Origin.String(), "floor", s.auth.Floor.Length().String())
	failed := make(chan error, 1)
	go func() { failed <- web.Serve(s.listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}

	s.log.Info("stopping")
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownTimeout)
	defer cancel()
	if err := web.Shutdown(grace); err != nil {
		return errors.Join(fmt.Errorf("requests were still running at shutdown: %w", err), web.Close())
	}
	return nil
}

func (s *Server) close() {
	if s.outbox != nil {
		s.outbox.Wait()
	}
	if s.listener != nil {
		_ = s.listener.Close() // Serve may have closed it already.
	}
	if s.breaches != nil {
		_ = s.breaches.Close() // It was only read.
	}
	if s.pool != nil {
		s.pool.Close()
	}
}
