CREATE OR REPLACE FUNCTION latch.detection_status()
RETURNS SETOF latch.detection_result
LANGUAGE plpgsql STABLE ROWS 10
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
SET jit = off
AS $$
DECLARE
  v_counted_to timestamptz := (SELECT nullif(p.counted_to, '-infinity') FROM latch.stranger_progress p);
  -- An hourly prune is in time.
  v_stale boolean := (v_counted_to > now() - interval '90 minutes') IS NOT TRUE;
BEGIN
  RETURN QUERY
  SELECT p.name COLLATE "default", v_counted_to, v_stale, CASE
           WHEN p.stuffing_logins IS NULL THEN 'off'
           WHEN EXISTS (SELECT FROM latch._slow_attacks_now a WHERE a.policy = p.name) THEN 'under_way'
           WHEN v_stale THEN 'unchecked'
           WHEN usual IS NULL THEN 'too_new'
           ELSE 'none' END,
         (SELECT coalesce(sum(h.failed_logins), 0) FROM latch.stranger_hours h
          WHERE h.policy = p.name AND h.at > now() - interval '24 hours')::bigint,
         usual::bigint, p.guessing_failures IS NULL
  FROM latch.policies p, latch._usual_failed_logins(p.name, now()) usual ORDER BY p.name;
END
$$;

COMMENT ON FUNCTION latch.detection_status() IS
  'For each policy, how far the absence of an attack can be trusted. summarised_to is null if prune has never run, and '
  'stale is true then or if it is 90 minutes behind. slow_stuffing is under_way or none; or it cannot be told: '
  'unchecked while stale, too_new with under 6 days of history, or off if stuffing_logins is null. failed_logins is '
  'how many strangers failed at in the last day, without typos and stale clients, each counted once in half a day. '
  'guessing_off is true if guessing_failures is null.';
REVOKE ALL ON FUNCTION latch.detection_status() FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.detection_status() TO latch_monitor, latch_support, latch_admin;
