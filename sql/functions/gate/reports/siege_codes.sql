CREATE OR REPLACE FUNCTION latch.siege_codes(policy text DEFAULT 'login')
RETURNS SETOF latch.siege_codes_result
LANGUAGE plpgsql STABLE ROWS 1
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
SET enable_seqscan = off
SET jit = off
AS $$
DECLARE
  v_rules latch.policies := latch._policy_named(policy);
  v_since CONSTANT timestamptz := now() - interval '1 hour';
  v_result latch.siege_codes_result;
BEGIN
  SELECT count(*) INTO v_result.entered FROM latch.used_requests u
  WHERE u.asked_at > v_since AND u.policy = v_rules.name;
  SELECT count(*) + v_result.entered INTO v_result.asked FROM latch.codes c
  WHERE c.created_at > v_since AND (c.policy, c.kind) = (v_rules.name, 'requested');

  SELECT percentile_disc(0.5) WITHIN GROUP (ORDER BY hour.logins) INTO v_result.usual_new_browsers
  FROM generate_series(v_since - interval '168 hours', v_since - interval '24 hours', interval '24 hours') began,
  LATERAL (
    SELECT count(DISTINCT t.login_key) AS logins FROM latch.attempt_log t
    WHERE t.at >= began AND t.at < began + interval '1 hour' AND t.policy = v_rules.name AND t.device_id = 0
      AND t.cleared_at IS NOT NULL AND t.confirmation IS DISTINCT FROM 'asked') hour
  WHERE began + interval '1 hour' > (SELECT min(t.at) FROM latch.attempt_log t);
  RETURN NEXT v_result;
END
$$;

COMMENT ON FUNCTION latch.siege_codes(text) IS
  'One row on how honest people fare in a siege, whose refusals count bots and people alike: the codes asked for and '
  'entered in the last hour, beside the usual number of new browsers.';
REVOKE ALL ON FUNCTION latch.siege_codes(text) FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.siege_codes(text) TO latch_monitor, latch_support, latch_admin;
