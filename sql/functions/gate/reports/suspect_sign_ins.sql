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
  v_overdue CONSTANT timestamptz := now() - interval '15 minutes'; -- An owner has entered the code by then.
  v_attacks tstzmultirange := latch._times_under_attack(v_rules, since, v_until);
BEGIN
  RETURN QUERY
  WITH signed_in AS MATERIALIZED (
    SELECT latch._network_of(t.client_ip) AS network, t.login_key FROM latch.attempt_log t
    WHERE t.at >= since AND t.at < v_until AND t.policy = v_rules.name AND t.device_id = 0 AND t.cleared_at IS NOT NULL
  ), pairs AS (
    -- A login that failed and also succeeded at one address was mistyped by its owner, so only the rest count.
    SELECT latch._network_of(t.client_ip) AS network, t.login_key, bool_or(t.cleared_at IS NOT NULL) AS succeeded,
           count(*) AS attempts, min(t.at) AS first_at, max(t.at) AS last_at
    FROM latch.attempt_log t
    LEFT JOIN (SELECT DISTINCT s.network FROM signed_in s) n ON n.network = latch._network_of(t.client_ip)
    LEFT JOIN (SELECT DISTINCT s.login_key FROM signed_in s) l ON l.login_key = t.login_key
    WHERE t.at >= since - v_near AND t.at < v_until + v_near AND t.policy = v_rules.name AND t.device_id = 0
      -- Most of a flood shares neither an address nor a login with any sign-in, and is costly to group.
      AND (n.network IS NOT NULL OR l.login_key IS NOT NULL)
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
    SELECT t.at, t.login, t.login_key, t.client_ip, greatest(t.recovered_at, t.disowned_at) AS recovered_at,
           t.confirmation IS DISTINCT FROM 'asked' AS got_in, CASE
      WHEN t.at BETWEEN f.first_at - v_near AND f.last_at + v_near
           AND (f.logins > 1 OR NOT latch._is_typo_of(f.one_login, t.login_key))
        THEN format('the address failed at %s other login%s', f.logins, CASE WHEN f.logins > 1 THEN 's' END)
      -- Guessing does not find a mailed code, and a stale client does not guess.
      WHEN g.login_key IS NOT NULL AND t.confirmation IS DISTINCT FROM 'entered' AND v_guesses <= (
          SELECT sum(enough.guesses) FROM (
            SELECT source.guesses FROM (
              SELECT latch._network_of(guess.client_ip) AS network, count(*) AS guesses, min(guess.at) AS first_at
              FROM latch.attempt_log guess
              WHERE guess.login_key = t.login_key AND guess.at BETWEEN t.at - v_near AND t.at
                AND guess.policy = t.policy AND guess.cleared_at IS NULL AND guess.device_id = 0
              GROUP BY 1 OFFSET 0) source
            WHERE source.network <> latch._network_of(t.client_ip) AND NOT EXISTS (
              SELECT FROM latch._own_addresses own
              WHERE (own.login_key, own.policy, own.network) = (t.login_key, t.policy, source.network)
                AND own.at < source.first_at OFFSET 0)
            LIMIT v_guesses) enough)
        THEN 'it followed strangers'' guesses from other addresses' END AS evidence
    FROM latch.attempt_log t
    LEFT JOIN failing_addresses f ON f.network = latch._network_of(t.client_ip)
    LEFT JOIN guessed_logins g ON g.login_key = t.login_key
    WHERE t.at >= since AND t.at < v_until AND t.policy = v_rules.name AND t.device_id = 0 AND t.cleared_at IS NOT NULL
  ), explained AS (
    SELECT j.*, NOT j.got_in AND j.at < v_overdue AS abandoned, coalesce(j.evidence, CASE
      WHEN NOT j.got_in AND j.at < v_overdue AND j.at <@ v_attacks THEN 'its code was never entered, during an attack'
      END) AS sign
    FROM judged j
  ), ranked AS (
    -- An owner whose login is being guessed at still signs in, mostly from where they always have.
    SELECT e.*, e.sign IS NOT NULL AND (
      SELECT true FROM latch.attempt_log usual
      WHERE usual.login_key = e.login_key AND usual.at < e.at - v_near AND usual.policy = v_rules.name
        AND usual.cleared_at IS NOT NULL AND usual.confirmation IS DISTINCT FROM 'asked'
        AND usual.client_ip = e.client_ip AND usual.disowned_at IS NULL LIMIT 1) IS NULL AS high
    FROM explained e WHERE e.sign IS NOT NULL OR e.abandoned OR e.at <@ v_attacks
  ), resets AS (
    SELECT a.login, max(a.at) AS at FROM latch.admin_actions a
    WHERE a.action IN ('force_reset', 'reset_login') AND a.policy = v_rules.name AND a.at >= since GROUP BY a.login
  )
  SELECT r.at, r.login COLLATE "default", r.client_ip, CASE WHEN r.high THEN 'high' ELSE 'low' END,
         CASE WHEN r.high THEN r.sign
              WHEN r.sign IS NOT NULL THEN r.sign || ', but this login has used the address before'
              WHEN r.abandoned THEN 'its code was never entered'
              ELSE 'a new browser during an attack' END,
         r.got_in, greatest(reset.at, r.recovered_at),
         CASE WHEN reset.at IS NOT NULL OR r.recovered_at IS NOT NULL THEN NULL
              WHEN r.high AND r.got_in THEN 'take_back'
              WHEN r.high AND r.abandoned THEN 'force_reset'
              WHEN r.abandoned THEN 'send_reset' END
  FROM ranked r LEFT JOIN resets reset ON reset.login = r.login AND reset.at >= r.at
  ORDER BY r.high DESC, r.at DESC;
END
$$;

COMMENT ON FUNCTION latch.suspect_sign_ins(timestamptz, timestamptz, text) IS
  'Right passwords from a new browser that may have been an intruder''s, high confidence first and then newest first. '
  'high: within a day, its address failed at other logins, or strangers elsewhere had made 3 or more guesses at this '
  'one. low: the same, but the login had used that address over a day before; or there is no evidence but that '
  'stuffing or a siege was under way. A login that fails and also succeeds at one address counts as mistyped, as does '
  'a single near miss of it. An exempt network is no evidence, nor is an address with over three times as many logins '
  'that succeed as fail. So an intruder who gets in, and uses each address once, is only low. A password whose '
  'mailed code was not entered in 15 minutes is always listed, and is high during an attack. latch.suspect_result '
  'describes got_in, reset_at and advice. It reads the attempt log from a day '
  'before since, and finds nothing past keep_attempts. A login may be anything a stranger typed.';
REVOKE ALL ON FUNCTION latch.suspect_sign_ins(timestamptz, timestamptz, text) FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.suspect_sign_ins(timestamptz, timestamptz, text)
TO latch_monitor, latch_support, latch_admin;
