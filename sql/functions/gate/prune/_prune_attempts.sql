CREATE OR REPLACE FUNCTION latch._prune_attempts(horizon timestamptz, batch integer)
RETURNS bigint
LANGUAGE plpgsql VOLATILE
AS $$
DECLARE
  v_longest CONSTANT interval := (SELECT max(p.keep_attempts) FROM latch.policies p);
  -- An attempt stays until it is in the summaries, however briefly the log is kept. By then it cannot be cleared.
  v_counted_to CONSTANT timestamptz := (SELECT p.counted_to FROM latch.summary_progress p);
  v_policy record;
  v_from timestamptz;
  v_removed bigint;
  v_count bigint;
BEGIN
  DELETE FROM latch.attempt_log WHERE id = ANY (ARRAY(
    SELECT t.id FROM latch.attempt_log t
    WHERE t.at <= least(horizon - v_longest, v_counted_to)
    ORDER BY t.at LIMIT batch FOR UPDATE SKIP LOCKED));
  GET DIAGNOSTICS v_removed = ROW_COUNT;

  -- The attempts of a policy that keeps them less long lie among those of others, which stay. Each search starts
  -- where the last one found its first, so that the others are not read again and again.
  FOR v_policy IN
    SELECT p.name, least(horizon - p.keep_attempts, v_counted_to) AS cutoff,
           greatest(a.up_to, horizon - v_longest) AS up_to
    FROM latch.policies p LEFT JOIN latch.pruned_attempts a ON a.policy = p.name
    WHERE p.keep_attempts < v_longest ORDER BY p.name
  LOOP
    EXIT WHEN v_removed = batch;
    v_from := coalesce((SELECT t.at FROM latch.attempt_log t
                        WHERE t.policy = v_policy.name AND t.at BETWEEN v_policy.up_to AND v_policy.cutoff
                        ORDER BY t.at LIMIT 1), v_policy.cutoff);
    DELETE FROM latch.attempt_log WHERE id = ANY (ARRAY(
      SELECT t.id FROM latch.attempt_log t
      WHERE t.policy = v_policy.name AND t.at BETWEEN v_from AND v_policy.cutoff
      ORDER BY t.at LIMIT batch - v_removed FOR UPDATE SKIP LOCKED));
    GET DIAGNOSTICS v_count = ROW_COUNT;
    v_removed := v_removed + v_count;

    BEGIN
      INSERT INTO latch.pruned_attempts (policy, up_to)
      VALUES (v_policy.name, v_from)
      ON CONFLICT (policy) DO UPDATE SET up_to = excluded.up_to;
    EXCEPTION WHEN lock_not_available THEN
      NULL; -- Another call is recording its own.
    END;
  END LOOP;
  RETURN v_removed;
END
$$;

COMMENT ON FUNCTION latch._prune_attempts(timestamptz, integer) IS
  'Private. Removes a batch of the attempts that had expired at the horizon.';
REVOKE ALL ON FUNCTION latch._prune_attempts(timestamptz, integer) FROM PUBLIC;
