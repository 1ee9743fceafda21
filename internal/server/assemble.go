package server

import (
	"context"
	"fmt"
	"net"
	"net/http"

	"github.com/jackc/pgerrcode"

	"github.com/pglatch/pglatch/db"
	"github.com/pglatch/pglatch/internal/auth"
	"github.com/pglatch/pglatch/internal/auth/admission"
	"github.com/pglatch/pglatch/internal/auth/floor"
	"github.com/pglatch/pglatch/internal/credential/breach"
	"github.com/pglatch/pglatch/internal/credential/passkey"
	"github.com/pglatch/pglatch/internal/credential/password"
	"github.com/pglatch/pglatch/internal/keyring"
	"github.com/pglatch/pglatch/internal/keyring/token"
	"github.com/pglatch/pglatch/internal/mail"
	"github.com/pglatch/pglatch/internal/mail/outbox"
	"github.com/pglatch/pglatch/internal/metrics"
	"github.com/pglatch/pglatch/internal/store"
	"github.com/pglatch/pglatch/internal/web"
	"github.com/pglatch/pglatch/internal/web/api"
	"github.com/pglatch/pglatch/internal/web/forward"
	"github.com/pglatch/pglatch/internal/web/pages"
	"github.com/pglatch/pglatch/internal/webhook"
)

func (s *Server) assemble(ctx context.Context, config Config) error {
	keys, err := keyring.Parse(config.Secret)
	if err != nil {
		return err
	}
	if err := config.checkFloor(); err != nil {
		return err
	}
	if s.webhook, err = webhook.New(config.AlertURL); err != nil {
		return err
	}
	front, err := s.listen(ctx, config)
	if err != nil {
		return err
	}
	if front.CookieDomain, err = config.cookieDomain(s.Origin); err != nil {
		return err
	}
	if config.SiteName, err = config.siteName(s.Origin); err != nil {
		return err
	}
	brand, err := pages.ReadBrand(config.Logo, config.Stylesheet)
	if err != nil {
		return err
	}
	if s.metricsListener, err = listenForScrapes(ctx, config.MetricsListen, config.Dev); err != nil {
		return err
	}
	if s.breaches, err = breach.Open(config.BreachSource); err != nil {
		return err
	}
	mailer, err := s.newMailer(config)
	if err != nil {
		return err
	}
	if s.pool, err = awaitDatabase(ctx, s.log, config.DatabaseURL, s.listener); err != nil {
		return err
	}
	s.ready = readiness(s.log, s.pool)
	if s.auth, err = s.newAuth(config, keys); err != nil {
		return err
	}
	if mailer != nil {
		s.auth.CanMail = true
		s.outbox = outbox.New(outbox.Options{
			DB: s.queries, Mailer: mailer, Keys: keys, Origin: s.Origin, Log: s.log, Metrics: s.auth.Metrics, Links: config.Links,
		})
	}
	if err := s.coverStoredHashes(ctx); store.State(err) == pgerrcode.InsufficientPrivilege {
		return fmt.Errorf("%w; %s", err, store.GrantAdvice("latch_server", s.pool.Config().ConnConfig.User))
	} else if err != nil {
		return err
	}
	// If the URL leads to a standby first, this moves the pool to the primary before a request has to.
	if err := store.Ready(ctx, s.pool); err != nil {
		s.log.Warn("not ready yet", "error", err)
	}

	front.DomainCookieFor = s.auth.DomainCookieFor
	mux := http.NewServeMux()
	(&api.API{Auth: s.auth, Ready: s.ready}).Register(mux, front)
	pages.Register(mux, front, s.auth, brand)
	s.handler = front.WarnOfProxy(forward.Serve(front, s.auth, pages.GuideBrowsers(mux)))
	return nil
}

// listen opens the public port, works out the server's origin, and returns the edge that every request passes through.
func (s *Server) listen(ctx context.Context, config Config) (*web.Edge, error) {
	proxies, err := web.ParseProxies(config.TrustedProxies)
	if err != nil {
		return nil, err
	}
	allowed, err := config.allowedOrigins()
	if err != nil {
		return nil, err
	}
	if s.listener, err = new(net.ListenConfig).Listen(ctx, "tcp", config.Listen); err != nil {
		return nil, fmt.Errorf("cannot listen; choose another --listen: %w", err)
	}
	if s.Origin, err = config.origin(s.Address()); err != nil {
		return nil, err
	}
	if s.Origin.Scheme != "https" && (s.Origin.Hostname() != "localhost" || len(proxies) > 0) {
		s.log.Warn("set --public-url to an https origin: until then cookies are not marked Secure")
	}
	return web.New(s.Origin, allowed, web.TrustProxies(proxies), s.log)
}

// newMailer returns nil if mail has nowhere to go.
func (s *Server) newMailer(config Config) (*mail.Mailer, error) {
	if config.SMTPURL == "" && config.MailDir == "" {
		s.log.Warn("this server sends no mail, so it asks nobody for a code and a stolen password signs in; " +
			"reset links and notices stay queued: set --smtp-url or --mail-dir")
		return nil, nil
	}
	return mail.New(mail.Options{SMTPURL: config.SMTPURL, Dir: config.MailDir, From: config.MailFrom, Origin: s.Origin, SiteName: config.SiteName})
}

func (s *Server) newAuth(config Config, keys *keyring.Ring) (*auth.Service, error) {
	tokens, err := token.NewIssuer(keys, s.Origin.String())
	if err != nil {
		return nil, err
	}
	service := &auth.Service{
		Keys: keys, Tokens: tokens, Log: s.log, Name: config.SiteName,
		Pool:           store.WithPoolerAdvice(store.Replicated{Pool: s.pool}),
		Admission:      admission.New(admission.Cores, int(s.pool.Config().MaxConns)),
		Floor:          floor.New(config.ResponseFloor, password.Measure),
		Passwords:      auth.PasswordRules{Breaches: s.breaches, ServiceNames: []string{config.SiteName, s.Origin.Hostname(), s.Origin.Host, s.Origin.String()}},
		SignUpDisabled: config.DisableSignUp,
	}
	s.queries = db.New(service.Pool)
	service.Metrics = metrics.New(metrics.Options{
		DB: s.queries, Log: s.log, Admission: service.Admission, Floor: service.Floor.Length, Ready: s.ready,
	})
	if config.BreachSource != breach.Off {
		service.Passwords.Breaches = countedBreaches{s.breaches, service.Metrics}
	}
	if service.Passkeys, err = passkey.New(s.Origin, config.SiteName); err != nil {
		s.log.Warn("passkeys are off", "error", err)
	}
	return service, nil
}

type countedBreaches struct {
	checker *breach.Checker
	metrics *metrics.Metrics
}

func (c countedBreaches) Breached(ctx context.Context, password string) (bool, error) {
	breached, err := c.checker.Breached(ctx, password)
	c.metrics.BreachLookup(breached, err)
	return breached, err
}
