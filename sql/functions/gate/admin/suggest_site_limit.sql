CREATE OR REPLACE FUNCTION latch.suggest_site_limit(policy text DEFAULT 'login')
RETURNS integer
LANGUAGE plpgsql STABLE
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
SET jit = off
AS $$
BEGIN
  RETURN latch._site_limit_for(latch._policy_named(policy), now());
END
$$;

COMMENT ON FUNCTION latch.suggest_site_limit(text) IS
  'A site_limit for this policy: three times the strangers'' failures in the busiest ordinary window of the last 30 '
  'days, and at least 50. A window is not ordinary if its failures outnumber both its successes and five times the '
  'median window''s failures plus 10, or during slow stuffing. For 30 days after that, it is no lower than before. '
  'Null until the log reaches back 6 days.';
REVOKE ALL ON FUNCTION latch.suggest_site_limit(text) FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.suggest_site_limit(text) TO latch_monitor, latch_support, latch_admin;
