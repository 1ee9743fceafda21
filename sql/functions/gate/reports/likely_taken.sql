CREATE OR REPLACE FUNCTION latch.likely_taken(
  since timestamptz, until timestamptz DEFAULT now(), policy text DEFAULT 'login')
RETURNS SETOF latch.suspect_result
LANGUAGE plpgsql STABLE
SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '1s'
SET jit = off
AS $$
BEGIN
  RETURN QUERY
  SELECT earliest.* FROM (
    SELECT DISTINCT ON (s.login) s.* FROM latch.suspect_sign_ins(since, until, likely_taken.policy) s
    WHERE s.advice = 'take_back' ORDER BY s.login, s.at) earliest
  ORDER BY earliest.at DESC;
END
$$;

COMMENT ON FUNCTION latch.likely_taken(timestamptz, timestamptz, text) IS
  'Each login''s earliest sign-in whose advice is take_back, newest first. Its time is the one to undo since. A login '
  'that an operator has reset since, or its owner has recovered, is left out: a reset would void the new password.';
REVOKE ALL ON FUNCTION latch.likely_taken(timestamptz, timestamptz, text) FROM PUBLIC;
GRANT EXECUTE ON FUNCTION latch.likely_taken(timestamptz, timestamptz, text)
TO latch_monitor, latch_support, latch_admin;
