package server

import (
	"context"
	"log/slog"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/pglatch/pglatch/internal/store"
)

const answerLifetime = time.Second

// readiness returns the check behind /readyz and latch_database_up.
func readiness(log *slog.Logger, pool *pgxpool.Pool) func(context.Context) error {
	return sharing(func(ctx context.Context) error {
		err := store.Ready(ctx, pool)
		if err != nil {
			log.Error("not ready", "error", err)
		}
		return err
	})
}

// sharing lets one run of check, which must have a timeout of its own, answer all who ask during it and for a second
// after. Anyone may ask whether the server is ready, and however many do, they cost one connection and one write.
func sharing(check func(context.Context) error) func(context.Context) error {
	var (
		turn       = make(chan struct{}, 1)
		answer     error
		answeredAt time.Time
	)
	return func(ctx context.Context) error {
		turn <- struct{}{}
		defer func() { <-turn }()
		if time.Since(answeredAt) >= answerLifetime {
			// A caller who hangs up must not spoil the answer that the others get.
			answer = check(context.WithoutCancel(ctx))
			answeredAt = time.Now()
		}
		return answer
	}
}
