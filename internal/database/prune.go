package database

import (
	"context"

	"github.com/pglatch/pglatch/db"
)

// Prune removes every expired row, a batch a transaction, and returns how many went.
func Prune(ctx context.Context, queries *db.Queries) (int64, error) {
	var total int64
	for _, batch := range []func(context.Context) (int64, error){queries.PruneAccounts, queries.Prune} {
		for {
			removed, err := batch(ctx)
			total += removed
			if err != nil {
				return total, err
			}
			if removed == 0 {
				break
			}
		}
	}
	return total, nil
}
