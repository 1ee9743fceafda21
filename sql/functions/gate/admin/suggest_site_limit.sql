CREATE OR REPLACE FUNCTION latch.suggest_site_limit(policy text DEFAULT 'login')
RETURNS integer
LANGUAGE plpgsql STABLE
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
SET jit = off
AS $$
DECLARE
  v_rules latch.policies := latch._policy_named(policy);
BEGIN
  RETURN (
    WITH windows AS (
      SELECT min(t.at) AS first_at,
             count(*) FILTER (WHERE t.cleared_at IS NULL AND t.device_id = 0
                                AND (t.client_ip <<= ANY (v_rules.exempt_networks)) IS NOT TRUE) AS failures,
             sum(1 + t.repeats) FILTER (WHERE t.cleared_at IS NOT NULL) AS successes
      FROM latch.attempt_log t
      WHERE t.policy = v_rules.name AND t.compared AND t.at > now() - interval '30 days'
      GROUP BY date_bin(v_rules.site_window, t.at, 'epoch')
    ), usual AS (
      SELECT percentile_disc(0.5) WITHIN GROUP (ORDER BY w.failures) AS failures FROM windows w
    )
    -- A window is an attack if its failures are far above the median's, and are not explained by as many successes.
    SELECT greatest(50, 3 * max(w.failures) FILTER (WHERE w.failures <= greatest(10 + 5 * u.failures, w.successes)))
    FROM windows w, usual u
    -- Less than most of a week may have missed the busiest day.
    HAVING min(w.first_at) <= now() - interval '6 days');
END
$$;

COMMENT ON FUNCTION latch.suggest_site_limit(text) IS
  'A site_limit for this policy: three times the strangers'' failures in the busiest ordinary window of the last 30 '
  'days, and at least 50. A window is not ordinary if its failures outnumber both its successes and five times the '
  'median window''s failures plus 10. Null until the log reaches back 6 days.';
REVOKE ALL ON FUNCTION latch.suggest_site_limit(text) FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.suggest_site_limit(text) TO latch_monitor, latch_support, latch_admin;
