CREATE OR REPLACE FUNCTION latch.suspect_sign_ins(
  since timestamptz, until timestamptz DEFAULT now(), policy text DEFAULT 'login')
RETURNS SETOF latch.suspect_result
LANGUAGE plpgsql STABLE
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
SET plan_cache_mode = force_custom_plan
SET work_mem = '64MB'
SET jit = off
SET enable_nestloop = off -- An attack is newer than the statistics, so the planner expects far too few rows.
AS $$
DECLARE
  v_rules latch.policies := latch._policy_named(policy);
  v_until timestamptz := latch._end_of_span(since, until);
  v_near CONSTANT interval := interval '1 day'; -- Failures further than this from a sign-in say nothing about it.
  v_guesses CONSTANT integer := 3;
  v_attacks tstzmultirange := latch._times_under_attack(v_rules, since, v_until);
BEGIN
  RETURN QUERY
  -- A login that failed and also succeeded at one address was mistyped by its owner, so only the rest count.
  WITH pairs AS (
    SELECT latch._network_of(t.client_ip) AS network, t.login_key, bool_or(t.cleared_at IS NOT NULL) AS succeeded,
           count(*) AS attempts, min(t.at) AS first_at, max(t.at) AS last_at
    FROM latch.attempt_log t
    WHERE t.at >= since - v_near AND t.at < v_until + v_near AND t.policy = v_rules.name AND t.device_id = 0
    GROUP BY 1, 2
  ), failing_addresses AS (
    SELECT p.network, count(*) FILTER (WHERE NOT p.succeeded) AS logins,
           min(p.login_key) FILTER (WHERE NOT p.succeeded) AS one_login,
           min(p.first_at) FILTER (WHERE NOT p.succeeded) AS first_at,
           max(p.last_at) FILTER (WHERE NOT p.succeeded) AS last_at
    FROM pairs p WHERE NOT p.network <<= ANY (v_rules.exempt_networks) GROUP BY p.network
    -- An address that many people share has a few failures too, but far more successes.
    HAVING count(*) FILTER (WHERE p.succeeded) BETWEEN 1 AND 3 * count(*) FILTER (WHERE NOT p.succeeded)
  ), guessed_logins AS (
    SELECT p.login_key FROM pairs p WHERE NOT p.succeeded GROUP BY p.login_key HAVING sum(p.attempts) >= v_guesses
  ), judged AS MATERIALIZED (
    SELECT t.at, t.login, t.login_key, t.client_ip, CASE
      WHEN t.at BETWEEN f.first_at - v_near AND f.last_at + v_near
           AND (f.logins > 1 OR NOT latch._is_typo_of(f.one_login, t.login_key))
        THEN format('the address failed at %s other login%s', f.logins, CASE WHEN f.logins > 1 THEN 's' END)
      WHEN g.login_key IS NOT NULL AND EXISTS (
          SELECT FROM latch.attempt_log guess
          WHERE guess.login_key = t.login_key AND guess.at BETWEEN t.at - v_near AND t.at AND guess.policy = t.policy
            AND guess.cleared_at IS NULL AND guess.device_id = 0
            AND latch._network_of(guess.client_ip) <> latch._network_of(t.client_ip) OFFSET v_guesses - 1)
        THEN 'it followed strangers'' guesses from other addresses' END AS evidence
    FROM latch.attempt_log t
    LEFT JOIN failing_addresses f ON f.network = latch._network_of(t.client_ip)
    LEFT JOIN guessed_logins g ON g.login_key = t.login_key
    WHERE t.at >= since AND t.at < v_until AND t.policy = v_rules.name AND t.device_id = 0 AND t.cleared_at IS NOT NULL
  ), ranked AS (
    -- An owner whose login is being guessed at still signs in, mostly from where they always have.
    SELECT j.*, j.evidence IS NOT NULL AND (
      SELECT true FROM latch.attempt_log usual
      WHERE usual.login_key = j.login_key AND usual.at < j.at - v_near AND usual.policy = v_rules.name
        AND usual.cleared_at IS NOT NULL AND usual.client_ip = j.client_ip LIMIT 1) IS NULL AS high
    FROM judged j WHERE j.evidence IS NOT NULL OR j.at <@ v_attacks
  )
  SELECT r.at, r.login COLLATE "default", r.client_ip, CASE WHEN r.high THEN 'high' ELSE 'low' END,
         CASE WHEN r.high THEN r.evidence
              ELSE coalesce(r.evidence || ', but this login has used the address before',
                            'a new browser during an attack') END
  FROM ranked r ORDER BY r.high DESC, r.at DESC;
END
$$;

COMMENT ON FUNCTION latch.suspect_sign_ins(timestamptz, timestamptz, text) IS
  'Right passwords from a new browser that may have been an intruder''s, high confidence first and then newest first. '
  'high: within a day, its address failed at other logins, or strangers elsewhere had made 3 or more guesses at this '
  'one. low: the same, but the login had used that address over a day before; or there is no evidence but that '
  'stuffing or a siege was under way. A login that fails and also succeeds at one address counts as mistyped, as does '
  'a single near miss of it. An exempt network is no evidence, nor is an address with over three times as many logins '
  'that succeed as fail. So an intruder who uses each address once is only low. It reads the attempt log from a day '
  'before since, and finds nothing past keep_attempts. A login may be anything a stranger typed.';
REVOKE ALL ON FUNCTION latch.suspect_sign_ins(timestamptz, timestamptz, text) FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.suspect_sign_ins(timestamptz, timestamptz, text)
TO latch_monitor, latch_support, latch_admin;
