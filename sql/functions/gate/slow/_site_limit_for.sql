CREATE OR REPLACE FUNCTION latch._site_limit_for(rules latch.policies, moment timestamptz)
RETURNS integer
LANGUAGE plpgsql STABLE
AS $$
DECLARE
  v_since timestamptz := moment - interval '30 days';
  v_attacks tstzmultirange := latch._slow_attack_times(rules.name);
  -- A long attack pushes the ordinary days out of the log, so it keeps what they gave.
  v_before integer := (SELECT max(a.suggested_limit) FROM latch.attack_log a
                       WHERE (a.policy, a.kind) = (rules.name, 'slow_stuffing') AND a.last_at > v_since);
BEGIN
  RETURN greatest(v_before, (
    WITH windows AS (
      SELECT min(t.at) AS first_at,
             count(*) FILTER (WHERE t.cleared_at IS NULL AND t.device_id = 0
                                AND (t.client_ip <<= ANY (rules.exempt_networks)) IS NOT TRUE) AS failures,
             sum(1 + t.repeats) FILTER (WHERE t.cleared_at IS NOT NULL AND t.confirmation IS DISTINCT FROM 'asked')
               AS successes
      FROM latch.attempt_log t
      WHERE t.policy = rules.name AND t.compared AND t.at > v_since AND t.at <= moment AND NOT t.at <@ v_attacks
      GROUP BY date_bin(rules.site_window, t.at, 'epoch')
    ), usual AS (
      SELECT percentile_disc(0.5) WITHIN GROUP (ORDER BY w.failures) AS failures FROM windows w
    )
    -- A window is an attack if its failures are far above the median's, and are not explained by as many successes.
    SELECT greatest(50, 3 * max(w.failures) FILTER (WHERE w.failures <= greatest(10 + 5 * u.failures, w.successes)))
    FROM windows w, usual u
    -- Less than most of a week may have missed the busiest day.
    HAVING min(w.first_at) <= moment - interval '6 days'));
END
$$;

COMMENT ON FUNCTION latch._site_limit_for(latch.policies, timestamptz) IS
  'Private. What suggest_site_limit gives at a moment.';
REVOKE ALL ON FUNCTION latch._site_limit_for(latch.policies, timestamptz) FROM PUBLIC;
