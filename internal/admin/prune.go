package admin

import (
	"context"

	"github.com/jackc/pgerrcode"

	"github.com/pglatch/pglatch/db"
	"github.com/pglatch/pglatch/internal/database"
)

// Prune removes every expired row that the role may. latch_app gets gateOnly.
func Prune(ctx context.Context, queries *db.Queries) (total int64, gateOnly bool, err error) {
	if total, err = database.Prune(ctx, queries); database.State(err) != pgerrcode.InsufficientPrivilege {
		return total, false, err
	}
	removed, err := database.PruneGate(ctx, queries)
	return total + removed, true, err
}
