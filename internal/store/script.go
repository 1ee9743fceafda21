package store

import (
	"fmt"
	"path"
	"strings"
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

const scriptBuildStep = `
-- %[1]s
DO $$
BEGIN
  WHILE NOT pg_try_advisory_lock(` + buildLockKey + `) LOOP
    PERFORM pg_sleep(0.2);
    COMMIT;
  END LOOP;
END
$$;
SELECT NOT EXISTS (SELECT FROM ` + VersionTable + ` WHERE version_id = %[2]d) AS latch_pending \gset
\if :latch_pending
%[3]s
INSERT INTO ` + VersionTable + ` (version_id, is_applied) VALUES (%[2]d, true);
\endif
SELECT pg_advisory_unlock(` + buildLockKey + `) AS latch_lock \gset
`

// Script returns every migration as one psql script, which may be run again.
func Script() (string, error) {
	var script strings.Builder
	fmt.Fprintf(&script, scriptHeader, versionTableSQL(true))
	for _, migration := range migrations() {
		step := scriptStep
		if migration.buildsIndexes() {
			step = scriptBuildStep
		}
		fmt.Fprintf(&script, step, path.Base(migration.path), migration.version, migration.body)
	}
	return script.String(), nil
}
