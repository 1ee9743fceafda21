package admin

import (
	"context"

	"github.com/jackc/pgerrcode"

	"github.com/pglatch/pglatch/db"
	"github.com/pglatch/pglatch/internal/store"
)

// Prune removes every expired row that the role may. gateOnly is true for latch_app, which may prune only the gate.
func Prune(ctx context.Context, queries *db.Queries) (total int64, gateOnly bool, err error) {
	if total, err = store.Prune(ctx, queries); store.State(err) != pgerrcode.InsufficientPrivilege {
		return total, false, err
	}
	removed, err := store.PruneGate(ctx, queries)
	return total + removed, true, err
}
