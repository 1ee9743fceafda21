CREATE OR REPLACE FUNCTION latch._count_alert_windows()
RETURNS void
LANGUAGE plpgsql VOLATILE
SET plan_cache_mode = force_custom_plan
AS $$
DECLARE
  v_unread timestamptz;
  v_policy record;
BEGIN
  -- A run of prune ends with a second pass, which need not count a flood again.
  IF EXISTS (SELECT FROM latch.alert_counts c WHERE c.counted_at > clock_timestamp() - interval '30 seconds') THEN
    RETURN;
  END IF;
  DELETE FROM latch.alert_counts;
  v_unread := (SELECT max(t.at) FROM latch.attempt_log t
               WHERE t.at < (SELECT min(n.at) FROM latch._newest_attempts n));

  FOR v_policy IN
    SELECT p.name, statement_timestamp() - p.alert_window AS since FROM latch.policies p
    WHERE v_unread > statement_timestamp() - p.alert_window ORDER BY p.name
  LOOP
    WITH tried AS (
      SELECT t.at, t.client_ip, bool_or(t.cleared_at IS NOT NULL) OVER login AS succeeded,
             row_number() OVER login = 1 AS is_first
      FROM latch.attempt_log t WHERE t.at > v_policy.since AND t.policy = v_policy.name AND t.login_key IS NOT NULL
        AND t.confirmation IS DISTINCT FROM 'asked'
      -- Grouping by the bare column would tempt the planner to read the whole log in the order of logins.
      WINDOW login AS (PARTITION BY t.login_key || '')
    )
    INSERT INTO latch.alert_counts (policy, first_at, last_at, failures, logins, logins_tried, addresses)
    SELECT v_policy.name, min(t.at) FILTER (WHERE NOT t.succeeded), max(t.at) FILTER (WHERE NOT t.succeeded),
           count(*) FILTER (WHERE NOT t.succeeded), count(*) FILTER (WHERE t.is_first AND NOT t.succeeded),
           count(*) FILTER (WHERE t.is_first), count(DISTINCT t.client_ip) FILTER (WHERE NOT t.succeeded)
    FROM tried t;

    INSERT INTO latch.alert_counts (policy, attack_id, first_at, last_at, failures, logins, logins_tried, addresses)
    SELECT v_policy.name, worst.id, counted.first_at, counted.last_at, counted.failures, 1, 1, counted.addresses
    FROM (SELECT a.id, a.login_key FROM latch.attack_log a
          WHERE a.policy = v_policy.name AND a.login_key IS NOT NULL AND a.last_at > v_policy.since
            AND a.kind = 'guessing'
          ORDER BY a.failures DESC, a.id LIMIT 1000) worst,
    LATERAL (
      SELECT min(t.at) AS first_at, max(t.at) AS last_at, count(*) AS failures, count(DISTINCT t.client_ip) AS addresses
      FROM latch.attempt_log t
      WHERE t.login_key = worst.login_key AND t.at > v_policy.since AND t.policy = v_policy.name
        AND t.cleared_at IS NULL) counted;
  END LOOP;
END
$$;

COMMENT ON FUNCTION latch._count_alert_windows() IS
  'Private. Rewrites alert_counts for each policy whose alert window reaches back past _newest_attempts. The caller '
  'holds summary_progress, and has just recorded the episodes.';
REVOKE ALL ON FUNCTION latch._count_alert_windows() FROM PUBLIC;
