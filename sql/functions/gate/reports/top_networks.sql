CREATE OR REPLACE FUNCTION latch.top_networks(
  since timestamptz, until timestamptz DEFAULT now(), policy text DEFAULT 'login')
RETURNS SETOF latch.network_result
LANGUAGE plpgsql STABLE
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
SET plan_cache_mode = force_custom_plan
SET work_mem = '64MB'
SET jit = off
AS $$
DECLARE
  v_policy text COLLATE "C" := (latch._policy_named(policy)).name;
  v_until timestamptz := latch._end_of_span(since, until);
BEGIN
  RETURN QUERY
  SELECT latch._wide_network_of(t.client_ip),
         count(*) FILTER (WHERE t.cleared_at IS NULL),
         -- Hashes sort in half the time, and at 64 bits they hardly ever collide.
         count(DISTINCT hashtextextended(t.login_key, 0)) FILTER (WHERE t.cleared_at IS NULL),
         count(DISTINCT hashinetextended(t.client_ip, 0)) FILTER (WHERE t.cleared_at IS NULL),
         coalesce(sum(1 + t.repeats) FILTER (WHERE t.cleared_at IS NOT NULL
                                               AND t.confirmation IS DISTINCT FROM 'asked'), 0),
         inet_merge(min(t.client_ip) FILTER (WHERE t.cleared_at IS NULL),
                    max(t.client_ip) FILTER (WHERE t.cleared_at IS NULL))
  FROM latch.attempt_log t
  WHERE t.at >= since AND t.at < v_until AND t.policy = v_policy AND t.client_ip IS NOT NULL
  GROUP BY 1 HAVING bool_or(t.cleared_at IS NULL) ORDER BY 2 DESC, 1;
END
$$;

COMMENT ON FUNCTION latch.top_networks(timestamptz, timestamptz, text) IS
  'Each /16, or IPv6 /32, that had failures in the attempt log, worst first. logins and addresses count those that '
  'failed. Refused attempts that were logged are failures too. narrowest is the smallest network that holds every '
  'address that failed, and so the one to ban.';
REVOKE ALL ON FUNCTION latch.top_networks(timestamptz, timestamptz, text) FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.top_networks(timestamptz, timestamptz, text)
TO latch_monitor, latch_support, latch_admin;
