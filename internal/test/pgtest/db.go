package pgtest

import (
	"context"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgerrcode"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
)

const poolSize = 20

// DB is one test's database. Its methods fail that test on any error.
type DB struct {
	t       testing.TB
	cluster *cluster
	name    string

	mutex sync.Mutex
	pools map[Role]*pgxpool.Pool
}

// URL returns a connection URL for pgx or psql.
func (db *DB) URL(role Role) string { return db.cluster.url(role, db.name) }

// Pool returns the role's pool of up to 20 connections, which is closed when the test ends.
func (db *DB) Pool(role Role) *pgxpool.Pool {
	db.t.Helper()
	db.mutex.Lock()
	defer db.mutex.Unlock()
	if db.pools[role] == nil {
		config, err := pgxpool.ParseConfig(db.URL(role))
		if err != nil {
			db.t.Fatalf("pgtest: %v", err)
		}
		config.MaxConns = poolSize
		pool, err := pgxpool.NewWithConfig(context.Background(), config)
		if err != nil {
			db.t.Fatalf("pgtest: %v", err)
		}
		db.pools[role] = pool
	}
	return db.pools[role]
}

// Exec runs a statement that must succeed.
func (db *DB) Exec(role Role, sql string, args ...any) {
	db.t.Helper()
	if _, err := db.Pool(role).Exec(context.Background(), sql, args...); err != nil {
		db.t.Fatalf("as %s: %s: %v", role, sql, err)
	}
}

// Count returns the number of rows in a table or view, which a WHERE clause may follow. It sees private tables too.
func (db *DB) Count(from string) int {
	db.t.Helper()
	return Value[int](db, Superuser, "SELECT count(*) FROM "+from)
}

// SetLoginPolicy changes the policy named login as an admin would, with assignments such as "pair_limit = 2".
func (db *DB) SetLoginPolicy(assignments string) {
	db.t.Helper()
	db.Exec(Admin, "UPDATE latch.policies SET "+assignments+" WHERE name = 'login'")
}

// WaitLongForLocks gives Latch's functions a minute, in place of a second, to wait for a lock. A test that counts the
// outcomes of calls made at once needs this: on a busy machine, whoever holds a row may not run for seconds.
func (db *DB) WaitLongForLocks() {
	db.t.Helper()
	db.Exec(Owner, `DO $$ DECLARE f regprocedure; BEGIN
		FOR f IN SELECT oid FROM pg_proc WHERE pronamespace = 'latch'::regnamespace AND 'lock_timeout=1s' = ANY (proconfig) LOOP
		  EXECUTE format('ALTER FUNCTION %s SET lock_timeout = %L', f, '1min');
		END LOOP; END $$`)
}

// Value returns the only column of a query's only row.
func Value[T any](db *DB, role Role, sql string, args ...any) T {
	db.t.Helper()
	rows, _ := db.Pool(role).Query(context.Background(), sql, args...) // Collecting reports the error.
	value, err := pgx.CollectExactlyOneRow(rows, pgx.RowTo[T])
	if err != nil {
		db.t.Fatalf("as %s: %s: %v", role, sql, err)
	}
	return value
}

// Values returns the only column of all of a query's rows.
func Values[T any](db *DB, role Role, sql string, args ...any) []T {
	db.t.Helper()
	rows, _ := db.Pool(role).Query(context.Background(), sql, args...) // Collecting reports the error.
	values, err := pgx.CollectRows(rows, pgx.RowTo[T])
	if err != nil {
		db.t.Fatalf("as %s: %s: %v", role, sql, err)
	}
	return values
}

// elapseStatements writes one statement for each table that stores a time.
const elapseStatements = `
SELECT format('UPDATE %s SET %s', attrelid::regclass, string_agg(
    CASE WHEN atttypid = 'timestamptz'::regtype THEN format('%1$I = %1$I - $1::interval', attname)
    ELSE format('%1$I = ARRAY(
        SELECT (s.spelling, s.failures, s.streak, s.last_at - $1::interval)::latch.spelling_failures
        FROM unnest(%1$I) WITH ORDINALITY AS s ORDER BY s.ordinality)', attname)
    END, ', '))
FROM pg_attribute JOIN pg_class ON pg_class.oid = attrelid
WHERE relnamespace = 'latch'::regnamespace AND relkind = 'r' AND attgenerated = ''
  AND relname <> 'activity_minutes'
  AND atttypid IN ('timestamptz'::regtype, 'latch.spelling_failures[]'::regtype)
GROUP BY attrelid
UNION ALL
-- This table's key is a time, and an UPDATE could move one row onto another that has not moved yet.
SELECT 'WITH gone AS (DELETE FROM latch.activity_minutes RETURNING *)
        INSERT INTO latch.activity_minutes (at, succeeded, failed, refused, policy)
        SELECT at - $1::interval, succeeded, failed, refused, policy FROM gone ORDER BY at'
WHERE to_regclass('latch.activity_minutes') IS NOT NULL`

// Elapse makes it as if d had passed, by moving every stored time back. Latch has
// no setting that fakes the clock, because any role could set it.
func (db *DB) Elapse(d time.Duration) {
	db.t.Helper()
	var batch pgx.Batch
	for _, update := range Values[string](db, Owner, elapseStatements) {
		batch.Queue(update, d)
	}
	if err := db.Pool(Owner).SendBatch(context.Background(), &batch).Close(); SQLState(err) == pgerrcode.DeadlockDetected {
		db.Elapse(d) // A running server locks the same rows, in Latch's order.
	} else if err != nil {
		db.t.Fatalf("pgtest: elapse %s: %v", d, err)
	}
}

func (db *DB) close() {
	var closing sync.WaitGroup
	for _, pool := range db.pools {
		closing.Go(pool.Close)
	}
	closed := make(chan struct{})
	go func() {
		closing.Wait()
		close(closed)
	}()
	// Close waits for borrowed connections, which a failed test may never give back.
	select {
	case <-closed:
	case <-time.After(30 * time.Second):
		db.t.Error("pgtest: the test ended with a connection or transaction still borrowed from a pool")
	}
	if db.cluster.disposable {
		return
	}
	if err := db.cluster.exec(dropDatabase(db.name)); err != nil {
		db.t.Errorf("pgtest: %v", err)
	}
}
