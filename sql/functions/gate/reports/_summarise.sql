CREATE OR REPLACE FUNCTION latch._summarise(horizon timestamptz)
RETURNS boolean
LANGUAGE plpgsql VOLATILE
SET lock_timeout = '100ms'
SET work_mem = '64MB'
AS $$
DECLARE
  v_done latch.summary_progress;
  v_to timestamptz;
  v_step record;
  v_steps integer := 0;
  v_reached timestamptz;
BEGIN
  SELECT * INTO v_done FROM latch.summary_progress FOR UPDATE SKIP LOCKED;
  IF NOT FOUND OR v_done.searched_to >= horizon THEN
    RETURN false; -- Another call is doing it, or has done it.
  END IF;
  v_to := (SELECT t.at FROM latch.attempt_log t WHERE t.at > v_done.searched_to ORDER BY t.at OFFSET 50000 LIMIT 1);
  -- Each search reads a whole alert window. In a flood, steps of 50,000 would read the same rows over and over.
  v_to := least(horizon, v_to + (SELECT least(min(p.alert_window) / 2, '5 minutes') FROM latch.policies p));

  -- Look back as latch.alerts would have, twice in each alert window that had a failure.
  FOR v_step IN
    SELECT t.policy, max(t.at) AS moment
    FROM latch.attempt_log t JOIN latch.policies p ON p.name = t.policy
    WHERE t.at > v_done.searched_to AND t.at <= v_to AND t.cleared_at IS NULL
    GROUP BY t.policy, floor(date_part('epoch', t.at) * 2 / date_part('epoch', p.alert_window))
    ORDER BY moment
  LOOP
    -- A long, quiet log has few rows and many steps, so bound those too.
    IF v_steps >= 200 AND v_step.moment > v_reached THEN
      v_to := v_reached;
      EXIT;
    END IF;
    v_steps := v_steps + 1;
    v_reached := v_step.moment;
    PERFORM latch._record_guessing(latch._policy_named(v_step.policy), v_step.moment);
    PERFORM latch._record_stuffing(latch._policy_named(v_step.policy), v_step.moment);
  END LOOP;

  -- An attempt is counted once it can no longer be cleared, when it is known whether it failed.
  PERFORM latch._count_activity(v_done.counted_to, least(v_to, horizon - latch._attempt_lifetime()));
  UPDATE latch.summary_progress
  SET searched_to = v_to, counted_to = greatest(counted_to, least(v_to, horizon - latch._attempt_lifetime()));
  IF v_to = horizon THEN
    PERFORM latch._count_alert_windows();
  END IF;
  RETURN v_to < horizon;
EXCEPTION WHEN lock_not_available THEN
  RETURN false; -- Give way to an erasure or a change of policy, and leave this for next time.
END
$$;

COMMENT ON FUNCTION latch._summarise(timestamptz) IS
  'Private. Brings the summaries up to the horizon, or towards it by 50,000 attempts and a few minutes more, or by '
  '200 searches. True if there is more to do.';
REVOKE ALL ON FUNCTION latch._summarise(timestamptz) FROM PUBLIC;
