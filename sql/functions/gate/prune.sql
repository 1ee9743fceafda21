CREATE OR REPLACE FUNCTION latch.prune()
RETURNS bigint
LANGUAGE plpgsql VOLATILE
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '2ms'
SET jit = off
AS $$
DECLARE
  v_batch CONSTANT integer := 5000;
  v_now timestamptz := clock_timestamp();
  v_removed bigint := 0;
  v_count bigint;
  v_budgets bigint;
BEGIN
  -- SKIP LOCKED throughout: prune never waits for a claim, so the two cannot deadlock.
  -- The rows that a claim may want come last, and are held the shortest.

  -- An attempt can be cleared for 5 minutes, however briefly the log is kept.
  DELETE FROM latch.attempt_log WHERE id = ANY (ARRAY(
    SELECT expired.id FROM latch.policies p, LATERAL (
      SELECT t.id FROM latch.attempt_log t
      WHERE t.policy = p.name AND t.at <= v_now - p.keep_attempts AND NOT latch._is_open(t)
      ORDER BY t.at LIMIT v_batch FOR UPDATE SKIP LOCKED) expired
    LIMIT v_batch));
  GET DIAGNOSTICS v_count = ROW_COUNT;
  v_removed := v_removed + v_count;

  DELETE FROM latch.devices WHERE id = ANY (ARRAY(
    SELECT expired.id FROM latch.policies p, LATERAL (
      SELECT d.id FROM latch.devices d
      WHERE d.policy = p.name AND d.created_at <= v_now - p.device_lifetime
      ORDER BY d.created_at LIMIT v_batch FOR UPDATE SKIP LOCKED) expired
    LIMIT v_batch));
  GET DIAGNOSTICS v_count = ROW_COUNT;
  v_removed := v_removed + v_count;

  BEGIN
    DELETE FROM latch.budgets WHERE ctid = ANY (ARRAY(
      SELECT b.ctid FROM latch.budgets b JOIN latch.policies p ON p.name = b.policy
      WHERE (b.locked_until > v_now) IS NOT TRUE
        AND (b.last_failure_at <= v_now - p.forget_after AND p.max_failures IS NULL
             OR b.device_id <> 0 AND NOT EXISTS (SELECT FROM latch.devices d WHERE d.id = b.device_id))
      LIMIT v_batch FOR UPDATE OF b SKIP LOCKED));
    GET DIAGNOSTICS v_budgets = ROW_COUNT;

    DELETE FROM latch.quotas WHERE ctid = ANY (ARRAY(
      SELECT q.ctid FROM latch.quotas q JOIN latch.policies p ON p.name = q.policy
      WHERE q.opened_at <= v_now - p.rate_window
      LIMIT v_batch FOR UPDATE OF q SKIP LOCKED));
    GET DIAGNOSTICS v_count = ROW_COUNT;
    RETURN v_removed + v_budgets + v_count;
  EXCEPTION WHEN lock_not_available THEN
    -- SKIP LOCKED still waits if a row is updated twice as it is being locked. Give way, and leave these for next time.
    RETURN v_removed;
  END;
END
$$;

COMMENT ON FUNCTION latch.prune() IS
  'Removes up to 5,000 expired rows from each table and returns how many. Repeat, committing each time, until it '
  'returns 0.';
REVOKE ALL ON FUNCTION latch.prune() FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.prune() TO latch_app, latch_server, latch_admin;
