package server

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/pglatch/pglatch/internal/database"
	"github.com/pglatch/pglatch/internal/password"
)

func (s *Server) startJobs(ctx context.Context, jobs *sync.WaitGroup) {
	// every runs a job now and at each interval. One that fails or hangs is tried again at the next.
	every := func(interval time.Duration, name string, job func(context.Context) error) {
		jobs.Go(func() {
			failing := false
			for ctx.Err() == nil {
				bounded, cancel := context.WithTimeout(ctx, time.Minute)
				err := job(bounded)
				cancel()
				// Once an outage, not once a try.
				if err != nil && !failing && ctx.Err() == nil {
					s.log.Error("background job is failing", "job", name, "error", err)
				} else if err == nil && failing {
					s.log.Info("background job has recovered", "job", name)
				}
				failing = err != nil
				select {
				case <-ctx.Done():
				case <-time.After(interval):
				}
			}
		})
	}
	every(time.Minute, "prune", s.prune)
	every(2*time.Second, "response floor", s.coverStoredHashes)
	if len(s.auth.Keys.RetiredKeyIDs()) > 0 {
		every(5*time.Minute, "reseal", s.reseal)
	}
	if s.outbox != nil {
		every(500*time.Millisecond, "mail", s.outbox.Dispatch)
	}
}

func (s *Server) prune(ctx context.Context) error {
	removed, err := database.Prune(ctx, s.auth.DB)
	if removed > 0 {
		s.log.Info("pruned", "rows", removed)
	}
	return err
}

func (s *Server) reseal(ctx context.Context) error {
	count, err := s.auth.Reseal(ctx)
	if err == nil {
		s.log.Info("every factor is encrypted under the first secret", "resealed", count)
	}
	return err
}

// coverStoredHashes lets the floor follow an import without a restart.
func (s *Server) coverStoredHashes(ctx context.Context) error {
	kinds, err := s.auth.DB.HashKinds(ctx)
	if err != nil {
		return fmt.Errorf("read the kinds of stored hashes: %w", err)
	}
	if !slices.Contains(kinds, password.LiveKind) {
		kinds = append(kinds, password.LiveKind)
	}
	if err := s.auth.Floor.Cover(kinds); err != nil {
		// Such a hash cannot be compared either, so its account gets the dummy.
		s.log.Warn("a stored kind of hash is unusable", "error", err)
	}
	return nil
}
