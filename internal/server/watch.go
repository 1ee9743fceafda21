package server

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"

	"github.com/jackc/pgerrcode"

	"github.com/pglatch/pglatch/db"
	"github.com/pglatch/pglatch/internal/metrics"
	"github.com/pglatch/pglatch/internal/store"
	"github.com/pglatch/pglatch/internal/webhook"
)

// WatchConfig is the settings of Watch, which mean what they do in Config. Its tags are the flags of `latch watch`.
type WatchConfig struct {
	MetricsListen string `placeholder:"HOST:PORT" help:"Serve Prometheus metrics here, at /metrics. Anyone who can connect may read them, so keep it private; with --dev it must be loopback. Unset: no metrics."`
	AlertURL      string `name:"alert-url" placeholder:"URL" help:"POST JSON here when an attack or a siege begins or ends; a Slack webhook will do. It must be https, or loopback. Give every server the same. To keep it out of the process list, use the variable or --alert-url-file. Unset: alerts are only logged."`

	DatabaseURL string       `kong:"-"`
	Log         *slog.Logger `kong:"-"`
	Dev         bool         `kong:"-"`
}

// Watch runs the background jobs that the gate needs, with no sign-in server and no secret, until ctx ends.
// It runs those that its database user may, and warns of the others.
func Watch(ctx context.Context, config WatchConfig) error {
	log := config.Log
	hook, err := webhook.New(config.AlertURL)
	if err != nil {
		return err
	}
	listener, err := listenForScrapes(ctx, config.MetricsListen, config.Dev)
	if err != nil {
		return err
	}
	if listener != nil {
		defer listener.Close()
	}
	pool, err := awaitDatabase(ctx, log, config.DatabaseURL, nil)
	if errors.Is(err, ErrStopped) {
		return nil
	} else if err != nil {
		return err
	}
	defer closePool(log, pool)

	queries := db.New(store.WithPoolerAdvice(store.Replicated{Pool: pool}))
	gauges := metrics.NewDatabase(queries, log, readiness(log, pool))
	refresh := refreshing(gauges.Health)
	mayRead, prune := !denied(refresh(ctx)), permittedPruner(ctx, queries)
	grant := func(role string) string { return store.GrantAdvice(role, pool.Config().ConnConfig.User) }
	switch {
	case !mayRead && prune == nil:
		return fmt.Errorf("permission denied: %s", grant("latch_admin"))
	case !mayRead && listener != nil:
		return fmt.Errorf("permission denied for --metrics-listen: %s", grant("latch_monitor"))
	case !mayRead && hook != nil:
		return fmt.Errorf("permission denied for --alert-url: %s", grant("latch_monitor"))
	case prune == nil && hook != nil:
		return fmt.Errorf("permission denied for --alert-url: %s", grant("latch_app"))
	case !mayRead:
		log.Warn("alerts are not logged", "fix", grant("latch_monitor"))
	case prune == nil:
		log.Warn("nothing is pruned", "fix", grant("latch_admin"))
	}

	ctx, stop := context.WithCancel(ctx)
	var jobs sync.WaitGroup
	defer jobs.Wait()
	defer stop()
	if prune != nil {
		jobs.Go(func() { repeat(ctx, log, "prune", every(pruneInterval), pruning(log, queries, prune)) })
	}
	if mayRead {
		jobs.Go(func() { repeat(ctx, log, "health", sparingly, refresh) })
	}
	if hook != nil {
		startAlerts(ctx, &jobs, log, queries, hook)
	}
	failed := make(chan error, 1)
	if listener != nil {
		defer serveScrapes(log, listener, gauges.Handler(), failed).Close()
	}
	log.Info("watching")
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
		log.Info("stopping")
		return nil
	}
}

// permittedPruner tries one batch of each layer to learn what the user may prune. It returns nil if that is nothing.
// An error of any other kind is left for the job to meet, log and retry.
func permittedPruner(ctx context.Context, queries *db.Queries) pruner {
	ctx, cancel := context.WithTimeout(ctx, jobTimeout)
	defer cancel()
	if _, err := queries.PruneAccounts(ctx); !denied(err) {
		return store.Prune
	}
	if _, err := queries.Prune(ctx); !denied(err) {
		return store.PruneGate
	}
	return nil
}

func denied(err error) bool { return store.State(err) == pgerrcode.InsufficientPrivilege }
