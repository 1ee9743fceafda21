package store

import (
	"context"
	dbsql "database/sql"
	_ "embed"
	"errors"
	"strconv"
	"strings"

	"github.com/jackc/pgerrcode"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
)

//go:embed version_table.sql
var versionTableTemplate string

// versionTableSQL returns the statement that compares the version table with the schema. Migrate, the psql script
// and doctor all run it, so they agree on what a mismatch is.
func versionTableSQL(mend bool) string {
	var releases []string
	for _, migration := range migrations() {
		if strings.Contains(migration.body, "FUNCTION latch.schema_version()") {
			releases = append(releases, strconv.Itoa(migration.version))
		}
	}
	return strings.NewReplacer("{mend}", strconv.FormatBool(mend), "{releases}", strings.Join(releases, ", ")).Replace(versionTableTemplate)
}

// mendVersionTable leaves a version table that agrees with the schema, or returns an error whose hint is the fix.
func mendVersionTable(ctx context.Context, db *dbsql.DB, report func(string)) error {
	// At this level, each statement sees what the lock's last holder committed.
	tx, err := db.BeginTx(ctx, &dbsql.TxOptions{Isolation: dbsql.LevelReadCommitted})
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	var locked bool
	if err := tx.QueryRowContext(ctx, "SELECT pg_try_advisory_xact_lock("+lockKey+")").Scan(&locked); err != nil {
		return err
	}
	if !locked {
		report("Waiting for another migration of this database to end")
	}
	for _, statement := range []string{"SET LOCAL lock_timeout = '5min'", "SELECT pg_advisory_xact_lock(" + lockKey + ")", versionTableSQL(true)} {
		if _, err := tx.ExecContext(ctx, statement); err != nil {
			return err
		}
	}
	return tx.Commit()
}

// Mismatch is a disagreement between the version table and the schema.
type Mismatch struct{ Problem, Fix string }

// IsMendable reports whether migrating is all that it takes. If not, the schema itself cannot be trusted.
func (m Mismatch) IsMendable() bool { return strings.HasPrefix(m.Fix, "Run latch migrate") }

// ErrVersionsUnreadable means that the role may not read the version table.
var ErrVersionsUnreadable = errors.New("this role may not read " + VersionTable)

// CompareVersions returns nil if the version table agrees with the schema. It changes nothing.
func CompareVersions(ctx context.Context, pool *pgxpool.Pool) (*Mismatch, error) {
	_, err := pool.Exec(ctx, versionTableSQL(false))
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		switch refusal.Code {
		case pgerrcode.ObjectNotInPrerequisiteState:
			return &Mismatch{Problem: refusal.Message, Fix: refusal.Hint}, nil
		case pgerrcode.InsufficientPrivilege:
			return nil, ErrVersionsUnreadable
		}
	}
	return nil, err
}
