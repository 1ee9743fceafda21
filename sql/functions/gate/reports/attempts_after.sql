-- It is volatile so that the rows are read in a snapshot taken after the wait.
CREATE OR REPLACE FUNCTION latch.attempts_after(
  after timestamptz, max_rows integer DEFAULT 1000, min_age interval DEFAULT '6 minutes')
RETURNS SETOF latch.attempts
LANGUAGE plpgsql VOLATILE
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
SET enable_seqscan = off
SET enable_bitmapscan = off
SET jit = off
AS $$
DECLARE
  v_before CONSTANT timestamptz := clock_timestamp() - min_age;
BEGIN
  IF (after IS NOT NULL AND max_rows > 0 AND v_before <= clock_timestamp()) IS NOT TRUE THEN
    RAISE invalid_parameter_value USING
      MESSAGE = 'an argument is null, max_rows is under 1, or min_age is negative',
      HINT = 'To start at the oldest attempt, pass ''-infinity''.';
  ELSIF pg_is_in_recovery() OR current_setting('transaction_isolation') IN ('repeatable read', 'serializable') THEN
    RAISE object_not_in_prerequisite_state USING
      MESSAGE = 'on a standby or in an earlier snapshot, an attempt that commits late would be missed',
      HINT = 'Call this on the primary, at the isolation level READ COMMITTED.';
  END IF;
  PERFORM latch._await_log_writers();
  RETURN QUERY
  SELECT * FROM latch.attempts a WHERE a.at > after AND a.at < v_before
  ORDER BY a.at FETCH FIRST (max_rows) ROWS WITH TIES;
END
$$;

COMMENT ON FUNCTION latch.attempts_after(timestamptz, integer, interval) IS
  'The next rows of latch.attempts, oldest first, for a log shipper. Pass the last at that it returned, and each row '
  'comes exactly once, unless it is pruned or erased first. Rows of equal time come together, even past max_rows. It '
  'waits for the claims under way, and raises 55P03 if a transaction that wrote to the log stays open for 2 seconds. '
  'A row is held back until it is min_age old. For 5 minutes it can be cleared or merged into another, and for 6 it '
  'can gain repeats. After that only its confirmation changes, from asked to entered, for a day. Error 55000 on a '
  'standby, or above READ COMMITTED.';
REVOKE ALL ON FUNCTION latch.attempts_after(timestamptz, integer, interval) FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.attempts_after(timestamptz, integer, interval)
TO latch_monitor, latch_support, latch_admin;
