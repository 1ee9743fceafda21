// Package operate holds what an operator can ask and do, in data and in words. The commands and the console both
// present it, so they cannot disagree. What is locked, banned or under attack is for SQL to decide.
//
// An action that is a single query with nothing to explain is called straight from the package db.
package operate

import (
	"context"
	"fmt"

	"github.com/jackc/pgerrcode"

	"github.com/pglatch/pglatch/db"
	"github.com/pglatch/pglatch/internal/store"
)

// sentences is an answer in words, one line each.
type sentences []string

// say adds a sentence if it holds.
func (s *sentences) say(holds bool, format string, args ...any) {
	if holds {
		*s = append(*s, fmt.Sprintf(format, args...))
	}
}

// A Refusal says why an action was not taken, in words to which a command or a page can add its own advice.
type Refusal string

func (r Refusal) Error() string { return string(r) }

// Prune removes every expired row that the role may. gateOnly is true for latch_app, which may prune only the gate.
func Prune(ctx context.Context, queries *db.Queries) (total int64, gateOnly bool, err error) {
	if total, err = store.Prune(ctx, queries); store.State(err) != pgerrcode.InsufficientPrivilege {
		return total, false, err
	}
	removed, err := store.PruneGate(ctx, queries)
	return total + removed, true, err
}
