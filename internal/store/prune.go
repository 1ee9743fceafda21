package store

import (
	"context"

	"github.com/pglatch/pglatch/db"
)

// Prune removes every expired row, a batch a transaction, and returns how many went.
func Prune(ctx context.Context, queries *db.Queries) (int64, error) {
	accounts, err := drain(ctx, queries.PruneAccounts)
	if err != nil {
		return accounts, err
	}
	gate, err := PruneGate(ctx, queries)
	return accounts + gate, err
}

// PruneGate is Prune without the accounts layer.
func PruneGate(ctx context.Context, queries *db.Queries) (int64, error) {
	return drain(ctx, queries.Prune)
}

func drain(ctx context.Context, batch func(context.Context) (int64, error)) (total int64, err error) {
	for {
		removed, err := batch(ctx)
		total += removed
		if err != nil || removed == 0 {
			return total, err
		}
	}
}
