CREATE OR REPLACE FUNCTION latch._is_open(attempt latch.attempt_log)
RETURNS boolean
LANGUAGE sql STABLE
RETURN (attempt).compared AND (attempt).cleared_at IS NULL AND NOT (attempt).withdrawn
  AND (attempt).at > statement_timestamp() - latch._attempt_lifetime();

COMMENT ON FUNCTION latch._is_open(latch.attempt_log) IS
  'Private. Whether an attempt can still be cleared: granted in the last 5 minutes, and neither cleared nor withdrawn.';
REVOKE ALL ON FUNCTION latch._is_open(latch.attempt_log) FROM PUBLIC;
