package pgtest

import (
	"context"

	"github.com/jackc/pgx/v5"
)

const buffersSoFar = `
SELECT coalesce(sum(pg_stat_get_xact_blocks_fetched(oid)), 0)::bigint FROM pg_class
WHERE relnamespace = 'latch'::regnamespace AND relkind IN ('r', 'i')`

// Buffers runs a statement in a transaction of its own, scans its row into dest if there is any, and returns how often
// it read a page of Latch's tables and indexes. Unlike a time, that is the same on any machine.
//
// A test that counts reads after deleting rows must not be parallel: while a transaction is open in any database,
// PostgreSQL may keep dead rows and read them again.
func (db *DB) Buffers(role Role, sql string, dest ...any) int {
	db.t.Helper()
	var before, after int
	ctx := context.Background()
	err := pgx.BeginFunc(ctx, db.Pool(role), func(tx pgx.Tx) error {
		var batch pgx.Batch
		batch.Queue(buffersSoFar).QueryRow(func(row pgx.Row) error { return row.Scan(&before) })
		if statement := batch.Queue(sql); len(dest) > 0 {
			statement.QueryRow(func(row pgx.Row) error { return row.Scan(dest...) })
		}
		batch.Queue(buffersSoFar).QueryRow(func(row pgx.Row) error { return row.Scan(&after) })
		return tx.SendBatch(ctx, &batch).Close()
	})
	if err != nil {
		db.t.Fatalf("as %s: %s: %v", role, sql, err)
	}
	return after - before
}
