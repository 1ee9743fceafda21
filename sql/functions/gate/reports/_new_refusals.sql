CREATE OR REPLACE FUNCTION latch._new_refusals()
RETURNS TABLE (siege_id bigint, policy text, at timestamptz, refused bigint)
LANGUAGE sql STABLE
BEGIN ATOMIC
  SELECT s.id, s.policy, counted.last_at, (s.refused + counted.refused - coalesce(r.refused, 0))::bigint
  FROM (SELECT c.siege_id, max(c.last_at) AS last_at, sum(c.refused) AS refused
        FROM latch.siege_counters c GROUP BY c.siege_id) counted
  JOIN latch.siege_log s ON s.id = counted.siege_id
  LEFT JOIN latch.summarised_refusals r ON r.siege_id = s.id
  WHERE s.refused + counted.refused > coalesce(r.refused, 0) AND counted.last_at IS NOT NULL;
END;

COMMENT ON FUNCTION latch._new_refusals() IS
  'Private. For each siege, the refusals that activity_minutes does not hold yet. They have no rows, so all are dated '
  'by the latest.';
REVOKE ALL ON FUNCTION latch._new_refusals() FROM PUBLIC;
