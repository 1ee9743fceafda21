package store

import (
	"fmt"
	"path"
	"strings"

	"github.com/pglatch/pglatch/sql"
)

const scriptHeader = `-- Latch's migrations, for psql. Those already applied are skipped.
\set ON_ERROR_STOP on
\encoding UTF8

BEGIN ISOLATION LEVEL READ COMMITTED;
SELECT pg_advisory_xact_lock(` + lockKey + `) AS latch_lock \gset
%s
COMMIT;
`

// The check is a statement of its own, so that it sees what the lock's last holder committed.
const scriptStep = `
-- %[1]s
BEGIN ISOLATION LEVEL READ COMMITTED;
SELECT pg_advisory_xact_lock(` + lockKey + `) AS latch_lock \gset
SELECT NOT EXISTS (SELECT FROM ` + VersionTable + ` WHERE version_id = %[2]d) AS latch_pending \gset
\if :latch_pending
%[3]s
INSERT INTO ` + VersionTable + ` (version_id, is_applied) VALUES (%[2]d, true);
\endif
COMMIT;
`

// Script returns every migration as one psql script, which may be run again.
func Script() (string, error) {
	var script strings.Builder
	fmt.Fprintf(&script, scriptHeader, versionTableSQL(true))
	for _, migration := range migrations() {
		body, err := sql.Migrations.ReadFile(migration.path)
		if err != nil {
			return "", err
		}
		fmt.Fprintf(&script, scriptStep, path.Base(migration.path), migration.version, body)
	}
	return script.String(), nil
}
