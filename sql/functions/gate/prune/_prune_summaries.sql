CREATE OR REPLACE FUNCTION latch._prune_summaries(horizon timestamptz, batch integer)
RETURNS bigint
LANGUAGE plpgsql VOLATILE
AS $$
DECLARE
  v_longer CONSTANT interval := interval '400 days';
  v_changed bigint;
BEGIN
  WITH unnamed AS (
    UPDATE latch.attack_log SET login = NULL, login_key = NULL WHERE id = ANY (ARRAY(
      SELECT old.id FROM latch.policies p, LATERAL (
        SELECT a.id FROM latch.attack_log a
        WHERE a.policy = p.name AND a.login_key IS NOT NULL AND a.last_at <= horizon - p.keep_attempts
          -- While the search for attacks can still find its attempts, the login keeps them from counting twice.
          AND (a.last_at <= horizon - p.alert_window OR NOT EXISTS (
            SELECT FROM latch.attempt_log t WHERE t.login_key = a.login_key AND t.at <= a.last_at AND t.policy = p.name
            OFFSET 0))
        LIMIT batch FOR UPDATE SKIP LOCKED) old))
    RETURNING 1
  ), attacks AS (
    DELETE FROM latch.attack_log WHERE id = ANY (ARRAY(
      SELECT old.id FROM latch.policies p, LATERAL (
        SELECT a.id FROM latch.attack_log a
        WHERE a.policy = p.name AND a.kind IN ('guessing', 'stuffing', 'slow_stuffing', 'stale_client')
          AND a.login_key IS NULL AND a.last_at <= horizon - p.keep_attempts - v_longer
        LIMIT batch FOR UPDATE SKIP LOCKED) old))
    RETURNING 1
  ), minutes AS (
    DELETE FROM latch.activity_minutes WHERE id = ANY (ARRAY(
      SELECT old.id FROM latch.policies p, LATERAL (
        SELECT m.id FROM latch.activity_minutes m
        WHERE m.policy = p.name AND m.at <= horizon - p.keep_attempts - v_longer
        LIMIT batch FOR UPDATE SKIP LOCKED) old))
    RETURNING 1
  ), hours AS (
    DELETE FROM latch.stranger_hours WHERE id = ANY (ARRAY(
      SELECT old.id FROM latch.policies p, LATERAL (
        SELECT h.id FROM latch.stranger_hours h
        WHERE h.policy = p.name AND h.at <= horizon - p.keep_attempts - v_longer
        LIMIT batch FOR UPDATE SKIP LOCKED) old))
    RETURNING 1
  )
  SELECT count(*) INTO v_changed
  FROM (TABLE hours UNION ALL TABLE unnamed UNION ALL TABLE attacks UNION ALL TABLE minutes) changed;
  RETURN v_changed;
EXCEPTION WHEN lock_not_available THEN
  RETURN 0; -- Give way, and leave these for next time.
END
$$;

COMMENT ON FUNCTION latch._prune_summaries(timestamptz, integer) IS
  'Private. Takes the login out of a batch of attacks that are past keep_attempts, and removes summaries 400 days '
  'after that. Returns how many rows it changed.';
REVOKE ALL ON FUNCTION latch._prune_summaries(timestamptz, integer) FROM PUBLIC;
