package server

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/pglatch/pglatch/db"
	"github.com/pglatch/pglatch/internal/credential/password"
	"github.com/pglatch/pglatch/internal/metrics"
	"github.com/pglatch/pglatch/internal/store"
	"github.com/pglatch/pglatch/internal/webhook"
)

const (
	jobTimeout    = time.Minute
	pruneInterval = time.Minute
	// healthTimeout bounds one reading of the database's health, and so the rest that sparingly adds after it.
	healthTimeout = 15 * time.Second
)

// A pace returns how long a job rests, given how long its last run took.
type pace func(took time.Duration) time.Duration

func every(interval time.Duration) pace {
	return func(time.Duration) time.Duration { return interval }
}

// sparingly rests for twenty times the last run, so that a query slowed by an attack adds little to the database's
// load.
func sparingly(took time.Duration) time.Duration { return max(3*time.Second, 20*took) }

func (s *Server) startJobs(ctx context.Context, jobs *sync.WaitGroup) {
	start := func(name string, rest pace, job func(context.Context) error) {
		jobs.Go(func() { repeat(ctx, s.log, name, rest, job) })
	}
	start("prune", every(pruneInterval), pruning(s.log, s.queries, store.Prune))
	start("response floor", every(2*time.Second), s.coverStoredHashes)
	start("log summary", every(10*time.Second), s.summariseFloods)
	start("health", sparingly, refreshing(s.auth.Metrics.Health))
	jobs.Go(func() { s.checkSecret(ctx) })
	if len(s.auth.Keys.RetiredKeyIDs()) > 0 {
		start("reseal", every(5*time.Minute), s.reseal)
	}
	if s.outbox != nil {
		start("mail", every(500*time.Millisecond), s.outbox.Dispatch)
	}
	if s.webhook != nil {
		startAlerts(ctx, jobs, s.log, s.queries, s.webhook)
	}
}

// startAlerts looks for what has begun or ended, and posts it. One post a second is what Slack allows.
func startAlerts(ctx context.Context, jobs *sync.WaitGroup, log *slog.Logger, queries *db.Queries, hook *webhook.Webhook) {
	post := func(ctx context.Context) error { return hook.PostNext(ctx, queries, log) }
	jobs.Go(func() { repeat(ctx, log, "queue alerts", sparingly, queries.QueueAlerts) })
	jobs.Go(func() { repeat(ctx, log, "post alerts", every(time.Second), post) })
}

// repeat runs a job now and after each rest, even if it failed or hung.
func repeat(ctx context.Context, log *slog.Logger, name string, rest pace, job func(context.Context) error) {
	failing := false
	for ctx.Err() == nil {
		started := time.Now()
		bounded, cancel := context.WithTimeout(ctx, jobTimeout)
		err := job(bounded)
		cancel()
		// Log only when a job starts or stops failing, so that an outage does not flood the log.
		if err != nil && !failing && ctx.Err() == nil {
			log.Error("background job is failing", "job", name, "error", err)
		} else if err == nil && failing {
			log.Info("background job has recovered", "job", name)
		}
		failing = err != nil
		select {
		case <-ctx.Done():
		case <-time.After(rest(time.Since(started))):
		}
	}
}

func refreshing(health *metrics.Health) func(context.Context) error {
	return func(ctx context.Context) error {
		ctx, cancel := context.WithTimeout(ctx, healthTimeout)
		defer cancel()
		return health.Refresh(ctx)
	}
}

func (s *Server) summariseFloods(context.Context) error {
	s.auth.SummariseFloods()
	return nil
}

// A pruner is store.Prune or store.PruneGate.
type pruner func(context.Context, *db.Queries) (removed int64, err error)

func pruning(log *slog.Logger, queries *db.Queries, prune pruner) func(context.Context) error {
	return func(ctx context.Context) error {
		removed, err := prune(ctx, queries)
		if removed > 0 {
			log.Info("pruned", "rows", removed)
		}
		return err
	}
}

func (s *Server) reseal(ctx context.Context) error {
	count, err := s.auth.Reseal(ctx)
	if err == nil {
		s.log.Info("every factor is encrypted under the first secret", "resealed", count)
	}
	return err
}

// coverStoredHashes fits the response floor to the kinds of hash in the database, which an import can change.
func (s *Server) coverStoredHashes(ctx context.Context) error {
	kinds, err := s.queries.HashKinds(ctx)
	if err != nil {
		return fmt.Errorf("read the kinds of stored hashes: %w", err)
	}
	if !slices.Contains(kinds, password.LiveKind) {
		kinds = append(kinds, password.LiveKind)
	}
	if err := s.auth.Floor.Cover(kinds); err != nil {
		// A warning is enough: such a hash is never compared, and its account is given the dummy hash instead.
		s.log.Warn("a stored kind of hash is unusable", "error", err)
	}
	return nil
}
