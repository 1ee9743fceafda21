CREATE OR REPLACE FUNCTION latch.likely_taken(
  since timestamptz, until timestamptz DEFAULT now(), policy text DEFAULT 'login')
RETURNS SETOF latch.suspect_result
LANGUAGE plpgsql STABLE
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
SET enable_nestloop = off -- Resets come in a burst that is newer than the statistics.
SET jit = off
AS $$
BEGIN
  RETURN QUERY
  WITH latest AS (
    SELECT DISTINCT ON (s.login) s.* FROM latch.suspect_sign_ins(since, until, likely_taken.policy) s
    WHERE s.confidence = 'high' ORDER BY s.login, s.at DESC
  )
  SELECT l.* FROM latest l WHERE NOT EXISTS (
    SELECT FROM latch.admin_log a
    WHERE a.action IN ('force_reset', 'reset_login') AND a.policy = likely_taken.policy
      AND a.login = l.login AND a.at >= l.at AND a.at >= since)
  ORDER BY l.at DESC;
END
$$;

COMMENT ON FUNCTION latch.likely_taken(timestamptz, timestamptz, text) IS
  'The latest suspect sign-in of high confidence of each login, newest first. A login that an operator has reset '
  'since is left out, because a second forced reset would void the owner''s new password.';
REVOKE ALL ON FUNCTION latch.likely_taken(timestamptz, timestamptz, text) FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.likely_taken(timestamptz, timestamptz, text)
TO latch_monitor, latch_support, latch_admin;
