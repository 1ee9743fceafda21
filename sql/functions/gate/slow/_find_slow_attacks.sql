CREATE OR REPLACE FUNCTION latch._find_slow_attacks()
RETURNS boolean
LANGUAGE plpgsql VOLATILE
SET lock_timeout = '100ms'
AS $$
DECLARE
  v_settled timestamptz := (SELECT p.counted_to FROM latch.summary_progress p);
  v_from timestamptz;
  v_to timestamptz;
  v_hour record;
BEGIN
  SELECT p.counted_to INTO v_from FROM latch.stranger_progress p FOR UPDATE SKIP LOCKED;
  IF NOT FOUND OR v_from >= v_settled THEN
    RETURN false; -- Another call is doing it, or has done it.
  END IF;
  v_to := least(v_settled,
                (SELECT t.at FROM latch.attempt_log t WHERE t.at > v_from ORDER BY t.at OFFSET 50000 LIMIT 1),
                (SELECT min(t.at) + interval '30 days' FROM latch.attempt_log t WHERE t.at > v_from));

  PERFORM latch._count_strangers(v_from, v_to);
  FOR v_hour IN
    SELECT p AS rules, h.last_at FROM latch.policies p, LATERAL (
      SELECT s.last_at FROM latch.stranger_hours s
      WHERE s.policy = p.name AND s.at > v_from - interval '1 hour' AND s.last_at > v_from AND s.failed_logins > 0
      OFFSET 0) h
    ORDER BY h.last_at
  LOOP
    PERFORM latch._record_slow_stuffing(v_hour.rules, v_hour.last_at);
  END LOOP;
  UPDATE latch.stranger_progress SET counted_to = v_to;
  RETURN v_to < v_settled;
EXCEPTION WHEN lock_not_available THEN
  RETURN false; -- Give way to a change of policy, and leave this for next time.
END
$$;

COMMENT ON FUNCTION latch._find_slow_attacks() IS
  'Private. Brings stranger_hours up to the other summaries, or by about 50,000 attempts or 30 days towards them, and '
  'judges each hour that changed. True if there is more to do.';
REVOKE ALL ON FUNCTION latch._find_slow_attacks() FROM PUBLIC;
