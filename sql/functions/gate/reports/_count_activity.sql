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
  ), minutes AS (
    SELECT n.policy, rounded.at, sum(n.succeeded) AS succeeded, sum(n.failed) AS failed, sum(n.refused) AS refused,
           (SELECT m.id FROM latch.activity_minutes m WHERE m.policy = n.policy AND m.at = rounded.at LIMIT 1) AS stored
    FROM new_counts n, LATERAL (SELECT date_bin('1 minute', n.at, 'epoch') AS at) rounded
    WHERE n.policy IN (SELECT p.name FROM latch.policies p) GROUP BY n.policy, rounded.at
  ), added AS (
    UPDATE latch.activity_minutes m
    SET succeeded = m.succeeded + n.succeeded, failed = m.failed + n.failed, refused = m.refused + n.refused
    FROM minutes n WHERE m.id = n.stored
  ), totalled AS (
    INSERT INTO latch.activity_totals AS t (policy, succeeded, failed, refused)
    SELECT n.policy, sum(n.succeeded), sum(n.failed), sum(n.refused) FROM minutes n GROUP BY n.policy
    ON CONFLICT (policy) DO UPDATE
    SET succeeded = t.succeeded + excluded.succeeded, failed = t.failed + excluded.failed,
        refused = t.refused + excluded.refused
  )
  INSERT INTO latch.activity_minutes (policy, at, succeeded, failed, refused)
  SELECT n.policy, n.at, n.succeeded, n.failed, n.refused FROM minutes n WHERE n.stored IS NULL;
END
$$;

COMMENT ON FUNCTION latch._count_activity(timestamptz, timestamptz) IS
  'Private. Adds the attempts of a span of time, and the sieges'' new refusals, to activity_minutes and '
  'activity_totals. The caller holds summary_progress, so no other is adding.';
REVOKE ALL ON FUNCTION latch._count_activity(timestamptz, timestamptz) FROM PUBLIC;
