CREATE OR REPLACE FUNCTION latch._activity_between(after timestamptz, up_to timestamptz)
RETURNS TABLE (policy text, at timestamptz, succeeded bigint, failed bigint, refused bigint)
LANGUAGE sql STABLE
BEGIN ATOMIC
  SELECT t.policy, t.at,
         CASE WHEN t.cleared_at IS NULL OR t.confirmation = 'asked' THEN 0 ELSE 1 + t.repeats END::bigint,
         (t.compared AND t.cleared_at IS NULL)::integer::bigint, (NOT t.compared)::integer::bigint
  FROM latch.attempt_log t WHERE t.at > after AND t.at <= up_to;
END;

COMMENT ON FUNCTION latch._activity_between(timestamptz, timestamptz) IS
  'Private. Each attempt logged after one time and up to another, as what it adds to the counts.';
REVOKE ALL ON FUNCTION latch._activity_between(timestamptz, timestamptz) FROM PUBLIC;
