package store

import (
	"context"
	"errors"

	"github.com/pglatch/pglatch/db"
)

// Prune removes every row that had expired when it began, a batch a transaction, and returns how many went.
func Prune(ctx context.Context, queries *db.Queries) (int64, error) {
	return drain(ctx, queries.PruneAccounts, queries.Prune)
}

// PruneGate is Prune without the accounts layer.
func PruneGate(ctx context.Context, queries *db.Queries) (int64, error) {
	return drain(ctx, queries.Prune)
}

type pruneBatch func(context.Context) (removed int64, err error)

// drain repeats each layer's batch until it removes nothing or fails. The layers take turns, so that neither a
// backlog nor an error in one starves the other.
func drain(ctx context.Context, layers ...pruneBatch) (total int64, failures error) {
	for len(layers) > 0 {
		batch := layers[0]
		layers = layers[1:]
		removed, err := batch(ctx)
		total += removed
		failures = errors.Join(failures, err)
		if err == nil && removed > 0 {
			layers = append(layers, batch)
		}
	}
	return total, failures
}
