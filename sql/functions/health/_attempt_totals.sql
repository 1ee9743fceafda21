CREATE OR REPLACE FUNCTION latch._attempt_totals()
RETURNS TABLE (policy text, succeeded bigint, failed bigint, refused bigint)
LANGUAGE plpgsql STABLE
SET enable_seqscan = off
AS $$
DECLARE
  v_from CONSTANT timestamptz := (SELECT p.counted_to FROM latch.summary_progress p);
  -- An attempt looks like a failure until it is cleared, so give the newest some seconds.
  v_to CONSTANT timestamptz := least(statement_timestamp() - interval '10 seconds', (
    SELECT t.at FROM latch.attempt_log t WHERE t.at > v_from ORDER BY t.at OFFSET 20000 LIMIT 1));
BEGIN
  RETURN QUERY
  WITH counts (policy, succeeded, failed, refused) AS (
    SELECT t.policy, t.succeeded, t.failed, t.refused FROM latch.activity_totals t
    UNION ALL
    SELECT a.policy, a.succeeded, a.failed, a.refused FROM latch._activity_between(v_from, v_to) a
    UNION ALL
    SELECT r.policy, 0, 0, r.refused FROM latch._new_refusals() r
  )
  SELECT p.name COLLATE "default", coalesce(sum(c.succeeded), 0)::bigint, coalesce(sum(c.failed), 0)::bigint,
         coalesce(sum(c.refused), 0)::bigint
  FROM latch.policies p LEFT JOIN counts c ON c.policy = p.name GROUP BY p.name;
END
$$;

COMMENT ON FUNCTION latch._attempt_totals() IS
  'Private. Each policy''s running totals: what prune has counted, and the next 20,000 attempts.';
REVOKE ALL ON FUNCTION latch._attempt_totals() FROM PUBLIC;
