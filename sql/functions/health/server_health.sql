CREATE OR REPLACE FUNCTION latch.server_health()
RETURNS jsonb
LANGUAGE plpgsql STABLE
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
SET enable_bitmapscan = off -- It would read all of an alert window to find the newest attempts.
SET jit = off
AS $$
BEGIN
  RETURN (
    WITH alerts AS MATERIALIZED (
      SELECT a.kind, a.policy, a.login, a.failures, a.logins, a.addresses, a.first_at FROM latch.alerts a
      UNION ALL
      SELECT s.kind, s.policy, NULL, s.failures, 0, 0, s.first_at FROM latch._slow_attacks_now s),
    -- The order does not depend on the counts, so a long list is cut at much the same place each time.
    listed AS (SELECT * FROM alerts a ORDER BY a.login IS NOT NULL, a.policy, a.login LIMIT 1000),
    counted AS (SELECT a.kind, a.policy, count(*) AS count FROM alerts a GROUP BY a.kind, a.policy),
    sites AS (SELECT q.policy, q.site_limit, q.used, q.besieged_until IS NOT NULL AS besieged,
                     (SELECT coalesce(sum(s.refused), 0) FROM latch.sieges s WHERE s.policy = q.policy) AS refused
              FROM latch.site_quotas q)
    SELECT jsonb_build_object(
      'alerts', (SELECT jsonb_agg(listed) FROM listed),
      'alert_counts', (SELECT jsonb_agg(counted) FROM counted),
      'locked_logins', (SELECT jsonb_agg(locked) FROM latch._count_locked_logins() locked),
      'attempts', (SELECT jsonb_agg(totals) FROM latch._attempt_totals() totals),
      'summarised_to', (SELECT extract(epoch FROM s.searched_to) FROM latch.summary_progress s
                        WHERE isfinite(s.searched_to)),
      'sites', (SELECT jsonb_agg(sites) FROM sites),
      'bans', (SELECT count(*) FROM latch.banned_networks),
      -- Each of these states has an index, so the week's sent mail is not read.
      'mail_dead', (SELECT count(*) FROM latch.mail d WHERE d.state = 'dead'),
      'mail_queued', count(*),
      -- A notice that is held back on purpose starts to age when it falls due.
      'mail_oldest_seconds', extract(epoch FROM statement_timestamp() - min(
        CASE WHEN m.tries > 0 THEN m.queued_at WHEN m.due_at <= statement_timestamp() THEN m.due_at END)))
    FROM latch.mail m WHERE m.state = 'queued');
END
$$;

COMMENT ON FUNCTION latch.server_health() IS
  'Counts of attempts, alerts, locked logins, site quotas, bans and unsent mail for the metrics, and up to 1,000 '
  'alerts for the log. It names no login but theirs. It reads a bounded part of the log and of the budgets.';
REVOKE ALL ON FUNCTION latch.server_health() FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.server_health() TO latch_server, latch_monitor, latch_support, latch_admin;
