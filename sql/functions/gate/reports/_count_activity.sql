CREATE OR REPLACE FUNCTION latch._count_activity(after timestamptz, up_to timestamptz)
RETURNS void
LANGUAGE plpgsql VOLATILE
AS $$
BEGIN
  WITH refusals AS (
    SELECT * FROM latch._new_refusals()
  ), noted AS (
    INSERT INTO latch.summarised_refusals AS s (siege_id, refused) SELECT r.siege_id, r.refused FROM refusals r
    ON CONFLICT (siege_id) DO UPDATE SET refused = s.refused + excluded.refused
  ), new_counts (policy, at, succeeded, failed, refused) AS (
    SELECT * FROM latch._activity_between(after, up_to)
    UNION ALL
    SELECT r.policy, r.at, 0, 0, r.refused FROM refusals r
  )
  INSERT INTO latch.activity_minutes AS m (policy, at, succeeded, failed, refused)
  SELECT n.policy, date_bin('1 minute', n.at, 'epoch'), sum(n.succeeded), sum(n.failed), sum(n.refused)
  FROM new_counts n WHERE n.policy IN (SELECT p.name FROM latch.policies p) GROUP BY 1, 2
  ON CONFLICT (policy, at) DO UPDATE
  SET succeeded = m.succeeded + excluded.succeeded, failed = m.failed + excluded.failed,
      refused = m.refused + excluded.refused;
END
$$;

COMMENT ON FUNCTION latch._count_activity(timestamptz, timestamptz) IS
  'Private. Adds the attempts of a span of time, and the sieges'' new refusals, to activity_minutes.';
REVOKE ALL ON FUNCTION latch._count_activity(timestamptz, timestamptz) FROM PUBLIC;
