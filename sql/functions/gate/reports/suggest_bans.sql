CREATE OR REPLACE FUNCTION latch.suggest_bans(since timestamptz, policy text DEFAULT 'login')
RETURNS SETOF latch.suggested_ban_result
LANGUAGE plpgsql STABLE ROWS 3
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
SET plan_cache_mode = force_custom_plan
SET work_mem = '64MB'
SET jit = off
AS $$
DECLARE
  v_rules latch.policies := latch._policy_named(policy);
  v_until timestamptz := latch._end_of_span(since, now());
  v_allowed CONSTANT cidr[] := ARRAY(SELECT a.network FROM latch.allowed_networks a);
BEGIN
  RETURN QUERY
  WITH stale AS MATERIALIZED (
    SELECT s.login, s.network FROM latch.stale_clients s
    WHERE s.policy = v_rules.name AND s.last_at >= since - v_rules.alert_window AND s.network IS NOT NULL
  ), failed AS (
    SELECT t.client_ip, NOT t.client_ip <<= ANY (v_allowed)
           AND (t.login_key, latch._network_of(t.client_ip)) NOT IN (SELECT s.login, s.network FROM stale s) AS bannable
    FROM latch.attempt_log t
    WHERE t.at >= since AND t.at < v_until AND t.policy = v_rules.name AND t.cleared_at IS NULL
      AND t.client_ip IS NOT NULL
    OFFSET 0 -- So that each failure is judged once, and not for each aggregate.
  ), wide AS (
    SELECT latch._wide_network_of(f.client_ip) AS within, count(*) FILTER (WHERE f.bannable) AS failures,
           inet_merge(min(f.client_ip) FILTER (WHERE f.bannable),
                      max(f.client_ip) FILTER (WHERE f.bannable)) AS network,
           sum(count(*)) OVER () AS all_failures
    FROM failed f GROUP BY 1
  ), narrowed AS MATERIALIZED (
    SELECT * FROM wide w WHERE w.failures >= greatest(20, w.all_failures / 10)
  ), signed_in AS MATERIALIZED (
    SELECT t.at, t.client_ip, t.repeats FROM latch.attempt_log t
    WHERE t.at >= since - interval '1 day' AND t.policy = v_rules.name AND t.cleared_at IS NOT NULL
      AND t.confirmation IS DISTINCT FROM 'asked'
  )
  SELECT n.network, n.failures, honest.succeeded
  FROM narrowed n, LATERAL (
    SELECT coalesce(sum(1 + t.repeats) FILTER (WHERE t.client_ip <<= n.network), 0) AS succeeded,
           count(*) FILTER (WHERE t.at < since AND t.client_ip <<= n.network) AS day_before,
           count(*) FILTER (WHERE t.at < since) AS all_day_before
    FROM signed_in t) honest
  -- An office or a CDN can carry an attack, and everyone else too.
  WHERE honest.succeeded * 10 <= n.failures AND honest.day_before * 10 <= honest.all_day_before
    AND NOT n.network && ANY (latch._special_networks() || v_rules.exempt_networks)
    AND NOT EXISTS (SELECT FROM latch.banned_networks b WHERE b.network >>= n.network)
  ORDER BY n.failures DESC, n.within LIMIT 3;
END
$$;

COMMENT ON FUNCTION latch.suggest_bans(timestamptz, text) IS
  'Up to three networks worth banning in an attack that began at since, worst first. Each carries a tenth of the '
  'failures, and at least 20, and is narrowed to the addresses that failed. A network is left out if it is private, '
  'exempt or banned, has over one success to ten failures, or made over a tenth of the sign-ins in the day before. '
  'succeeded counts from that day on. Against an attack from everywhere there is no row. Failures from an allowed '
  'network do not count, since no ban would stop them. Nor do a stale client''s.';
REVOKE ALL ON FUNCTION latch.suggest_bans(timestamptz, text) FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.suggest_bans(timestamptz, text) TO latch_monitor, latch_support, latch_admin;
